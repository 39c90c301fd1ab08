name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - run: .ci/run

  # The tests of containers skip unless they run as root.
  containers:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - run: sudo env "PATH=$PATH" CI=true scripts/test ./shared/sandbox/container/ ./akbench/e2e/

  race:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - run: scripts/test -race

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
          cache-dependency-path: "*/go.sum"
      # Homebrew's Node, as most Macs have, needs more of the sandbox than the one from setup-node.
      - run: brew install ripgrep node && brew link --overwrite node
      # The tests of shared/agent start each real client inside sandbox-exec.
      - run: scripts/test ./shared/sandbox/... ./shared/agent/...
        env:
          RIGKIT_DISPOSABLE_MACHINE: "1"

  vulnerabilities:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
          cache-dependency-path: "*/go.sum"
      - run: go install golang.org/x/vuln/cmd/govulncheck@latest
      - run: for module in shared rigmode agentrig akbench; do govulncheck -C "$module" ./...; done
