# shellcheck shell=bash
# Every akbench command. For each N: 10 tasks, 30 stored runs, 5 plugins and experiment files, 2 commits to mine,
# and, in the task named large, 300 files, of which the agent changes 30.
# shellcheck source=scripts/lib/bench/story.sh
source "$(dirname "$0")/story.sh"

# grow COUNT makes commits that each add a value, and the test of it.
grow() {
  for i in $(seq "$1"); do
    each 1 "src/value$i.sh" "value=$i"
    each 1 "tests/value${i}_test.sh" "test -s src/value$i.sh"
    commit "Add the stored value number $i to the shop's price table"
  done
}
# shellcheck disable=SC2016 # akbench's shell expands it
runner='if sh {tests}; then r=; else r="<failure/>"; fi; echo "<testsuite><testcase name=\"value\">$r</testcase></testsuite>" >{report}'
git init -q large
git init -q long
cd large
each $((300 * N)) 'src/area^/file@.txt' "$(lines 40 'Each line is about as long as a line of code is, give or take a word.')"
commit start
grow 1
cd ../long
each 20 'src/file@.txt' text
commit start
grow $((2 * N))
patch() { git show --format= HEAD -- "$1" | awk '{ printf "%s\\n", $0 }'; }
for i in $(seq $((2 * N))); do
  printf '{"instance_id": "shop-%s", "base_commit": "%s", "problem_statement": "Add it.", "FAIL_TO_PASS": ["value"], "patch": "%s", "test_patch": "%s"}\n' \
    "$i" "$(git rev-parse HEAD~)" "$(patch src)" "$(patch tests)"
done >../instances.jsonl
cd ..
exercise=polyglot/python/exercises/practice/sum-@
each $((10 * N)) "$exercise/.meta/config.json" '{"files": {"solution": ["sum.py"], "test": ["sum_test.py"], "example": [".meta/example.py"]}}'
each $((10 * N)) "$exercise/.meta/example.py" 'def total(): return @'
each $((10 * N)) "$exercise/.docs/instructions.md" 'Return the total, which is @.'
each $((10 * N)) "$exercise/sum.py" 'def total(): pass'
each $((10 * N)) "$exercise/sum_test.py" $'from sum import total\ndef test_total(): assert total() == @'
each $((10 * N)) harbor/task-@/task.toml 'version = "1.0"'
each $((10 * N)) harbor/task-@/instruction.md 'Write @ to the answer.'
each $((10 * N)) harbor/task-@/environment/Dockerfile 'FROM debian:12'
each $((10 * N)) harbor/task-@/tests/test.sh 'grep -c @ answer >/logs/verifier/reward.txt'

mkdir drafts bench judged improved
cd drafts
timed 'init'
reads 'doctor, with the examples'
reads 'experiment validate, with the examples'
timed 'dataset import polyglot' ../polyglot && printed "$((10 * N)) tasks"
timed 'dataset import harbor' ../harbor && printed "$((10 * N)) tasks"
timed 'dataset import swe-bench' ../instances.jsonl --repo ../long --test-command "$runner" && printed "$((2 * N)) tasks"
timed 'dataset mine' ../long --limit 0 --test-command "$runner" && printed "$((2 * N)) tasks"

# project COUNT makes one in the current folder, with that many trivial tasks.
project() {
  akbench init --no-examples >/dev/null
  each 1 datasets/_sources/tiny/answer none
  each "$1" datasets/new_feature/task-@/task.yaml '{id: task-@, version: "1", description: Write the answer., task: {category: new_feature, difficulty: easy,
  repository: {source: datasets/_sources/tiny}, evaluator: command_evaluator, evaluator_inputs: {command_evaluator: {command: grep -q solved answer}}}}'
}

cd ../judged
project 1
each 1 ./judge.sh "echo '{\"axes\": [{\"name\": \"cause\", \"score\": '\$(grep -c lock transcript.md)'}]}'"
each 1 descriptors/agents/judge.yaml '{id: judge, version: "1", agent: {adapter: command, command: [sh, judge.sh]}}'
each 1 descriptors/evaluators/command_evaluator.yaml '{id: command_evaluator, version: "1",
  evaluator: {kind: rubric, judge: {agent: judge}, criteria: [{name: cause, description: 1 if it names the lock.}]}}'
sed -i 's/, evaluator_inputs: .*/}}/' datasets/new_feature/task-1/task.yaml
each $((5 * N)) trials/right-@.yaml '{id: right-@, prompt: Why, transcript: A lock is missing., ground_truth: [{axis: cause, score: 1}]}'
each $((5 * N)) trials/wrong-@.yaml '{id: wrong-@, prompt: Why, transcript: It is rounding., ground_truth: [{axis: cause, score: 0}]}'
timed 'evaluate judge task-1' --trials trials && printed "100% of $((10 * N)) labels"

cd ../improved
project $((60 * N))
each 1 ../rules/AGENTS.md "$(lines 3 "## Area @"$'\n'"$(lines $((10 * N)) '- Keep its handlers small, and test each of their error paths.')")"
timed 'experiment new parts --agent claude-code --ablate instructions:../rules/AGENTS.md'
timed 'improve instructions:../rules/AGENTS.md --dry-run' --agent claude-code --margin 20 --max-cost 5000 && printed sealed

cd ../bench
project $((10 * N))
timed 'dataset new large --commit HEAD' --repo ../large --test-command "$runner"
each 1 descriptors/agents/solver.yaml "{id: solver, version: '1', agent: {adapter: command, command: [sh, -c,
  'echo solved >answer; if test -d src; then echo 1 >src/value1.sh; sed -i s/word/letter/ src/area*/file*0.txt; fi']}}"
each $((5 * N)) descriptors/plugins/notes-@.yaml '{id: notes-@, version: "1", plugin: {type: instructions, path: notes.md}}'
lines $((30 * N)) '- Keep the handlers of area @ small, and test each of their error paths.' >notes.md
each 1 descriptors/runtimes/scripted.yaml "{id: scripted, version: '1', runtime: {adapter: openai, base_url: '$OPENAI_BASE_URL'}}"
each 1 descriptors/plugins/diary.yaml '{id: diary, version: "1", plugin: {type: memory, memory: {folder: ~/diary}}}'
each 1 descriptors/agents/diarist.yaml '{id: diarist, version: "1", agent: {adapter: command, command: [sh, -c, "mkdir -p ~/diary; date >>~/diary/log"]}}'
each $((5 * N)) configs/experiments/memory-@.yaml "{id: memory-@, version: '1', experiment: {type: knowledge_replay, agent: {id: diarist},
  knowledge: {plugin: diary, learning: {tasks: [task-1]}, scenarios: [{id: again, type: exact_replay, task: task-1}]}}}"

timed 'dataset prepare large'
timed 'dataset validate --verify large'
timed 'agent run solver --task large'
timed 'run single large --agent solver --store'
run=$(akbench history runs | grep -oE 'run-[0-9a-f-]+')
echo 1 >"data/workspaces/task-workspace/src/value1.sh"
timed 'evaluate task large' --workspace data/workspaces/task-workspace
timed 'plugin verify notes-1 --agent claude-code, starts the agent' --task large
timed 'experiment new e' --agent noop --agent solver --task 'task-*' --repetitions 1 --full
reads 'experiment plan e' && printed "$((20 * N)) = "
timed 'experiment run e --store, half of the cells' --only $((10 * N))
timed 'experiment cancel e'
timed 'experiment resume e, the other half'
timed 'experiment regrade e --all'
akbench experiment new again --agent solver --task 'task-*' --repetitions 1 >/dev/null
akbench experiment run again --store --no-sandbox >/dev/null 2>&1
akbench experiment run memory-1 --store >/dev/null 2>&1

reads 'version'
reads 'doctor'
reads 'config show'
reads 'config validate'
reads 'descriptor list'
reads 'descriptor show solver'
reads 'descriptor validate'
reads 'category list'
reads 'dataset list' && printed "task-$((10 * N))"
reads 'dataset show large'
reads 'dataset validate'
reads 'dataset review' && printed suspect
reads 'agent list'
reads 'agent inspect solver'
reads 'runtime list'
reads 'runtime health scripted'
reads 'runtime models scripted' && printed scripted-model
reads 'runtime config scripted'
reads 'runtime state scripted'
reads 'plugin list'
reads 'plugin status'
reads 'experiment list'
reads 'experiment validate'
reads 'experiment compare e' && printed better
reads 'knowledge plan'
reads 'knowledge readiness memory-1'
reads 'metrics catalog'
reads 'metrics run, of every record' data/artifacts/runs/*/run_record.json
reads 'history experiments'
reads 'history runs'
reads 'history show' "$run"
reads 'history metrics e'
reads 'history verify' && printed "$((30 * N + 4)) runs checked"
reads 'completion bash'

timed 'report all'
timed 'report experiment e'
timed 'report task large'
timed 'export experiment e'
timed 'export experiment adhoc/solver --include-artifacts'
timed 'history copy, to PostgreSQL' --to "$DATABASE"
timed 'history delete e --yes'

export AKBENCH__DATABASE__URL=$DATABASE
akbench experiment new shared --agent solver --task 'task-*' --repetitions 1 >/dev/null
timed 'experiment run shared --store --distributed --detach'
until='akbench experiment resume shared' timed 'worker --concurrency 2, until those cells are done' && printed "after $((10 * N)) runs"
