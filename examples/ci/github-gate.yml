# Copy to .github/workflows/, and set the variable MDACCEPT_GIT_URL. Findings are annotated on their lines, and the step
# gets a summary. A maintainer lets a weakening through with the label `allow-weakening`.
name: Acceptance gate
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The gate needs the merge base.
          persist-credentials: false
      - run: cargo install --locked --git "$SOURCE" mdaccept
        env:
          SOURCE: ${{ vars.MDACCEPT_GIT_URL }}
      - run: mdaccept gate --since "origin/$GITHUB_BASE_REF" --prove ${ALLOW:+--allow-weakening}
        env:
          ALLOW: ${{ contains(github.event.pull_request.labels.*.name, 'allow-weakening') && 'yes' || '' }}
