# Copy to .github/workflows/. Failures are annotated on their Markdown lines, and the step gets a summary.
name: Acceptance
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo test --no-fail-fast
        env:
          MDACCEPT_JUNIT: ${{ github.workspace }}/reports/junit.xml
          MDACCEPT_HTML: ${{ github.workspace }}/reports/acceptance.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: acceptance
          path: reports/
