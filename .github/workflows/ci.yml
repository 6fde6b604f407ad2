name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Let the tests put an API server into a network namespace
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # The runner has conda, with which this installs the programs that the tests need.
      - run: .ci/run

  audit:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo install --locked cargo-audit
      - run: cargo audit
