package main

import (
	"testing"

	"github.com/rigkit-dev/rigkit/rigmode/internal/cli"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestEveryCommandPrintsOneDocument(t *testing.T) {
	t.Parallel()
	clitest.Walk{
		App:   cli.App(),
		Plain: []string{"attach", "completion"},
		Places: clitest.PlacesAfter("rigmode", map[string]string{
			"new": ":",
			"in use": `git init -q; rigmode init; rigmode hook install claude-code
				echo '{"session_id":"a","prompt":"review this"}' | rigmode attach claude-code`,
			"files in place of folders": "cd; touch .config .local .claude .codex .gemini .copilot .cursor",
			"folders in place of files": `cd; mkdir -p .config/rigmode/config.toml .claude/settings.json .codex/hooks.json`,
			"unreadable records":        `cd; mkdir -p .local/share/rigmode/attach.jsonl .local/share/rigmode/gates.jsonl`,
			"broken files": `cd; mkdir -p .config/rigmode .claude .codex
				for file in .config/rigmode/config.toml .claude/settings.json .codex/hooks.json; do echo '[{' > $file; done`,
			"no home": "unset HOME",
		}),
	}.Run(t)
}
