name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Annotations
        uses: ./
        with:
          paths: fixtures/demo
          args: --fail-on never
      - name: SARIF
        id: sarif
        uses: ./
        with:
          paths: fixtures/compiled
          sarif-file: jobs-lint.sarif
      - run: test "$CODE" = 0 && test -s jobs-lint.sarif
        env:
          CODE: ${{ steps.sarif.outputs.exit-code }}
