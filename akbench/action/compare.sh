#!/usr/bin/env bash
# Compares the checked-out commit's version of a plugin with its base's, and writes the job's summary.
set -euo pipefail

# finish RESULT SENTENCE ends the job, with the sentence above whatever was exported.
finish() {
  echo "result=$1" >>"$GITHUB_OUTPUT"
  printf '%s\n\n' "$2" | tee -a "$GITHUB_STEP_SUMMARY"
  if compgen -G "$report/*.md" >/dev/null; then
    cat "$report"/*.md >>"$GITHUB_STEP_SUMMARY"
    echo "report=$report" >>"$GITHUB_OUTPUT"
  fi
  [[ $1 != failed ]]
  exit
}

report=$(mktemp -d "$RUNNER_TEMP/akbench.XXXXXX")
id=pull-request-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT
export AKBENCH_HOME=$INPUT_PROJECT

# The log quotes agents and tests, whose lines must not pass for the runner's own commands.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
trap 'echo "::$token::"' EXIT

# GitHub does not enforce required inputs, and to akbench a budget of 0 is no limit.
[[ $INPUT_PROJECT && $INPUT_AGENT && $INPUT_MAX_COST =~ ^[0-9.]*[1-9][0-9.]*$ ]] ||
  finish failed "akbench needs a project, an agent, and a max-cost above 0."
base=$(git merge-base --end-of-options "${INPUT_BASE:-origin/${GITHUB_BASE_REF:-}}" HEAD) ||
  finish failed "akbench cannot find the base. Check out with fetch-depth: 0, and outside a pull request, set base."

if ! written=$(akbench experiment new "$id" --json --agent="$INPUT_AGENT" --margin="$INPUT_WITHIN" \
  --compare="$INPUT_PLUGIN#${base:0:12}" --compare="$INPUT_PLUGIN#HEAD" \
  --repetitions="$INPUT_REPETITIONS" --concurrency="$INPUT_CONCURRENCY"); then
  [[ $written =~ \"code\":\ *\"versions_identical\" ]] &&
    finish unchanged "The plugin is the same as in the base, so akbench ran nothing."
  echo "$written"
  finish failed "akbench could not plan the comparison. The log says why."
fi
akbench experiment plan "$id"

status=0
akbench experiment run "$id" --store --max-cost="$INPUT_MAX_COST" --within="$INPUT_WITHIN" \
  ${INPUT_WITHIN_COST:+"--within-cost=$INPUT_WITHIN_COST"} || status=$?
akbench export experiment "$id" --format markdown --format html --output "$report" ||
  finish failed "akbench has no results to show. The log says why."
((status == 0)) || finish failed "**The gate failed.** The log says why, and what would settle it."
finish passed "**The gate passed.**"
