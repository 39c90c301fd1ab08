# shellcheck shell=bash
# Every rigmode command. For each N: 12 modes, 5,000 attaches, 500 gates, a prompt of 10 kB, 200 saved prompts and 100 other settings.
# shellcheck source=scripts/lib/bench/story.sh
source "$(dirname "$0")/story.sh"
config=$HOME/.config/rigmode data=$HOME/.local/share/rigmode
git init -q repo
cd repo

timed 'init'
each $((12 * N)) "$config/modes/mode-@.md" "---
triggers: topic@, area @, review@, ship @ now
---
$(lines 16 '- Run the tests before you finish, and say which ones you ran.')"
mkdir -p "$data" ~/.claude
echo "{\"permissions\": {\"allow\": [$(lines $((100 * N)) '"Bash(make job@)",') \"Read\"]}}" >~/.claude/settings.json
record='"ts":"2026-01-01T00:00:00Z","agent":"claude-code","session_id":"5f0c2a52-7d1e-4b7a-9c33-@","modes":["mode-1"]'
lines $((5000 * N)) "{$record,\"cwd\":\"/home/dev/shop\",\"transcript_path\":\"/home/dev/.claude/projects/shop/@.jsonl\"}" >"$data/attach.jsonl"
lines $((500 * N)) "{$record,\"marker\":\"wrong\",\"note\":\"That is wrong, the retry must back off.\"}" >"$data/gates.jsonl"
lines $((150 * N)) 'The worker logged a timeout while it drained the queue of area @.' | tr '\n' ' ' >../prompt
echo "{\"session_id\": \"s\", \"cwd\": \"$PWD\", \"hook_event_name\": \"UserPromptSubmit\", \"prompt\": \"$(cat ../prompt)\"}" >../payload
mkdir -p ~/.claude/projects/shop
saved='"type":"user","uuid":"@","sessionId":"s","cwd":"/home/dev/shop","timestamp":"2026-01-01T00:00:00Z"'
lines $((200 * N)) "{$saved,\"message\":{\"role\":\"user\",\"content\":\"Please fix area @ of the shop.\"}}" >~/.claude/projects/shop/s.jsonl

timed 'hook install claude-code' --force
reads 'check' && printed "mode-$((12 * N))"
reads 'explain -' <../prompt && printed "mode-$((12 * N))"
reads 'log' && printed "9c33-$((5000 * N))"
reads 'log --json'
reads 'gate' && printed 'must back off'
reads 'stats' && printed "mode-1 .*$((5000 * N))"
reads 'replay --all-projects' && printed "of $((200 * N)) prompts"
reads 'attach claude-code' <../payload && printed 'Mode: mode-1'
timed 'hook uninstall claude-code'
reads 'completion bash'
