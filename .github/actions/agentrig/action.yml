name: agentrig
description: Fail if the agents' files are out of date, or were edited by hand.
inputs:
  path:
    description: The folder that holds AGENTS.md.
    default: .
  strict:
    description: Whether to fail on agent files that were added by hand, too.
    default: "false"
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: 1.26.x
        cache: false # it looks for go.sum in the repository under test
    - name: Build agentrig
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH/../../.." -buildvcs=false -o "$RUNNER_TEMP/agentrig" ./agentrig
    - name: Check the agents' files
      shell: bash
      env:
        FOLDER: ${{ inputs.path }}
        STRICT: ${{ inputs.strict }}
      run: '"$RUNNER_TEMP/agentrig" compile --check --strict="$STRICT" -- "$FOLDER"'
