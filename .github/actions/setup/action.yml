name: Set up
description: Go, Node, micromamba and the user namespaces that the sandbox needs.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: 1.26.x
        check-latest: true # a release carries the standard library, and so needs its fixes
        cache-dependency-path: "*/go.sum"
    - uses: actions/setup-node@v6
      with:
        node-version: 22
    - uses: mamba-org/setup-micromamba@v2
    - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      shell: bash
