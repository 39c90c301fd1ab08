# shellcheck shell=bash
# Every agentrig command. For each N: 500 source files, 20 Cursor rules, 5 skills, 2 MCP servers,
# 30 lines of instructions that name a file, and 20 saved results.
# shellcheck source=scripts/lib/bench/story.sh
source "$(dirname "$0")/story.sh"
export AGENTRIG_PROVIDER=claude
git init -q repo
cd repo
each $((500 * N)) 'src/area^/file@.ts' "$(lines 30 'export const total = (cents: number) => cents * 100;')"
echo '{"name": "shop", "scripts": {"test": "node --test", "build": "tsc"}}' >package.json
# shellcheck disable=SC2016 # the backquotes are Markdown
lines $((30 * N)) '- Part @ starts in `src/area0/file1.ts`; check it with `npm test`.' >CLAUDE.md
rule="---
description: Area @
globs: src/area@/**/*.ts
---
$(for topic in handlers queries views jobs tests errors; do echo "- Keep the $topic of area @ small, and name them after their job."; done)"
each $((20 * N)) '.cursor/rules/area-@.mdc' "$rule"
each $((5 * N)) '.claude/skills/job-@/SKILL.md' $'---\nname: job-@\ndescription: Use it to run job @.\n---\nStart job @, and wait.'
echo "{\"mcpServers\": {$(lines $((2 * N)) '"server@": {"command": "node", "args": ["--title=@"]}' | paste -sd,)}}" >.mcp.json
commit start

reads 'init --skip-agent --dry-run'
timed 'init --skip-agent --targets all'
test -f ".agents/rules/area-$((20 * N)).md"
commit harness
timed 'compile, no change'
reads 'compile --check'
reads 'compile --check --staged --strict'
sed -i 's/small/short/' .agents/rules/area-*.md
reads 'compile --diff, every rule changed' && printed "area $((20 * N)) short"
timed 'compile, every rule changed'
sed -i 's/short/brief/' .claude/rules/area-*.md
reads 'import --dry-run'
timed 'import, every rule edited'
grep -q brief ".agents/rules/area-$((20 * N)).md"
git init -q ../pack
each $((20 * N)) '../pack/.agents/rules/shared-@.md' "$rule"
each $((5 * N)) '../pack/.agents/commands/task-@.md' 'Do task @.'
(cd ../pack && commit rules)
timed 'pack add' ../pack
reads 'pack list' && printed "$((20 * N)) rules"
sed -i 's/small/tidy/' ../pack/.agents/rules/*.md
(cd ../pack && commit tidier)
timed 'pack update, every rule changed' && printed tidy
timed 'pack remove' pack
mkdir -p ../me/.claude ../me/.codex
cp -r ../pack/.agents ../me
HOME=$story/me timed 'compile --global'
test -f "../me/.claude/rules/shared-$((20 * N)).md"
reads 'explain src/area1/file20.ts' && printed area-1
reads 'update --diff'
timed 'update --skip-agent'
timed 'eject all'
echo 'model: [unclosed' >>.agentrig/agents/developer.yml
reads 'fix --dry-run'
timed 'fix' && printed developer.yml

for i in $(seq $((20 * N))); do
  echo "{\"scenario\": \"s$((i % (2 * N)))\", \"axes\": [{\"name\": \"correctness\", \"score\": 1}]}" >../scores
  agentrig eval --save ../scores --variant "v$((i % 3))" >/dev/null
done
timed 'eval --save' ../scores
reads 'eval --static' && printed 'Quality Probes'
reads 'eval --rubric'
reads 'eval --report' && printed s1
reads 'eval --compare --saved --baseline v0'
mkdir ../without-go && ln -s "$(command -v git)" ../without-go
PATH=$BIN:$story/without-go reads 'doctor --skip-agent, without Go'
timed 'doctor --skip-agent, has Go look up the latest version'
each $((20 * N)) "$HOME/.claude/projects/shop/@.jsonl" "{\"type\": \"assistant\", \"cwd\": \"$PWD\", \"message\": {\"id\": \"@\", \"usage\": {\"input_tokens\": 9}}}"
reads 'usage' && printed 'remove skill job-'
reads 'dashboard --no-tasks'
timed 'dashboard --no-tasks --html' ../page.html

# From here on, most of the time is Claude Code's own.
timed 'doctor, starts the agent'
act 'echo "A shop." >.agentrig/context.md'
timed 'init --yes, with the agent'
test -f .agentrig/context.md
act "mkdir -p .agentrig/eval/scenarios/answer && cd .agentrig/eval/scenarios/answer && mkdir fixture && touch fixture/README
echo 'id: answer' >scenario.yml; echo 'Answer.' >prompt.md; echo 'checks: [{type: cmd, axis: correctness, cmd: test -f answer}]' >oracle.yml"
timed 'eval --scaffold --scaffold-count 1'
rm -r .agentrig/eval/scenarios/answer/fixture .agentrig/eval/calibration/*/
echo "base_commit: $(git rev-parse HEAD)" >>.agentrig/eval/scenarios/answer/scenario.yml
act 'touch answer; sed -i s/100/1000/ src/area*/file*0.ts'
timed 'eval, one trial that changes a tenth of the files'
timed 'eval --compare --n 1'
axes=(correctness scope tests clarity memory)
for score in 0 1; do
  each 1 ".agentrig/eval/calibration/ours/$score.yml" "{id: trial-$score, prompt: p, transcript: '$(lines $((500 * N)) 'Step @.' | paste -sd' ')',
    ground_truth: [$(printf "{axis: %s, score: $score}," "${axes[@]}")]}"
done
act "echo '{\"axes\": [$(printf '{"name": "%s", "score": 1}\n' "${axes[@]}" | paste -sd,)]}' >judge.json"
status=1 timed 'eval --calibrate, two trials' && printed '50%' # as this judge always gives 1

lines $((5 * N)) '  - command: tool-@ --force' | sed '1i deny:' >.agentrig/guards.yml
agentrig compile >/dev/null
echo '{"tool_name": "Bash", "tool_input": {"command": "tool-1 --force"}}' >../payload
reads 'guard test ls'
reads 'guard hook claude-code before_tool' <../payload && printed deny

reads 'uninstall --dry-run'
timed 'uninstall --yes'
reads 'completion bash'
