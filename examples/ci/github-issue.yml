# Copy to .github/workflows/. Verifies an issue when a maintainer gives it the label "verify".
name: Verify issue
on:
  issues:
    types: [labeled]
permissions:
  contents: read
  issues: write
  pull-requests: read # An epic's children may be pull requests.
concurrency: verify-${{ github.event.issue.number }}
jobs:
  verify:
    if: github.event.label.name == 'verify'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Commits are evidence.
          persist-credentials: false
      - run: cargo install --locked --git "$SOURCE" mdaccept
        env:
          SOURCE: ${{ vars.MDACCEPT_GIT_URL }}
      - run: mdaccept issue "$NUMBER" --strict
        env:
          NUMBER: ${{ github.event.issue.number }}
          GITHUB_TOKEN: ${{ github.token }}
