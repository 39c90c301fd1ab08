name: akbench
description: Compares a pull request's instructions, skills or harness with its base's, within a budget.

inputs:
  project:
    description: The folder of the akbench project that holds the tasks.
    required: true
  agent:
    description: The agent to run, as AGENT or AGENT:MODEL. Install it, and give this step its key.
    required: true
  max-cost:
    description: No run starts once this many US dollars are spent.
    required: true
  plugin:
    description: What to compare, as TYPE:PATH.
    default: "instructions:."
  within:
    description: The job passes only if success is shown to be at most this many points worse.
    default: "10"
  within-cost:
    description: If set, cost must also be shown to be at most this many percent higher.
  repetitions:
    description: Runs of each version on each task.
    default: "1"
  concurrency:
    description: Runs at a time.
    default: "2"
  base:
    description: The revision to compare with. By default, it is where the pull request leaves its base branch.
  artifact:
    description: The name under which the report is uploaded.
    default: akbench-report

outputs:
  result:
    description: passed, failed, or unchanged if the pull request leaves the plugin as it was.
    value: ${{ steps.compare.outputs.result }}

runs:
  using: composite
  steps:
    - name: Install akbench and its sandbox
      shell: bash
      # The job's own Go fetches the one that rigkit needs, so the tasks keep theirs.
      run: |
        sudo apt-get update -qq
        sudo apt-get install -y -qq bubblewrap
        sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
        cd "$GITHUB_ACTION_PATH/../.."
        CGO_ENABLED=0 GOTOOLCHAIN=auto go build -o "$RUNNER_TEMP/rigkit/" ./akbench ./agentrig ./rigmode
        echo "$RUNNER_TEMP/rigkit" >>"$GITHUB_PATH"

    - id: compare
      name: Compare the versions
      shell: bash
      # Inputs arrive as variables, so that none is ever read as a command.
      env:
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_PLUGIN: ${{ inputs.plugin }}
        INPUT_WITHIN: ${{ inputs.within }}
        INPUT_WITHIN_COST: ${{ inputs.within-cost }}
        INPUT_REPETITIONS: ${{ inputs.repetitions }}
        INPUT_CONCURRENCY: ${{ inputs.concurrency }}
        INPUT_BASE: ${{ inputs.base }}
      run: bash "$GITHUB_ACTION_PATH/compare.sh"

    - if: ${{ !cancelled() && steps.compare.outputs.report != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.compare.outputs.report }}
