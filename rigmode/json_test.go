package main

import (
	"testing"

	"github.com/rigkit-dev/rigkit/rigmode/internal/cli"
	"github.com/rigkit-dev/rigkit/shared/clitest"
)

func TestEveryCommandPrintsOneDocument(t *testing.T) {
	t.Parallel()
	after := func(script string) func(*testing.T) *clitest.Shell {
		return func(t *testing.T) *clitest.Shell {
			shell := clitest.NewShell(t, "rigmode")
			shell.Run(t, script)
			return shell
		}
	}
	clitest.Walk{
		App:   cli.App(),
		Plain: []string{"attach", "completion"},
		Places: map[string]func(*testing.T) *clitest.Shell{
			"new": after(":"),
			"in use": after(`git init -q; rigmode init; rigmode hook install claude-code
				echo '{"session_id":"a","prompt":"review this"}' | rigmode attach claude-code`),
			"files in place of folders": after("cd; touch .config .local .claude .codex .gemini .copilot .cursor"),
			"folders in place of files": after(`cd; mkdir -p .config/rigmode/config.toml .claude/settings.json .codex/hooks.json`),
			"unreadable records":        after(`cd; mkdir -p .local/share/rigmode/attach.jsonl .local/share/rigmode/gates.jsonl`),
			"broken files": after(`cd; mkdir -p .config/rigmode .claude .codex
				for file in .config/rigmode/config.toml .claude/settings.json .codex/hooks.json; do echo '[{' > $file; done`),
			"no home": func(t *testing.T) *clitest.Shell {
				shell := clitest.NewShell(t, "rigmode")
				shell.Env = append(shell.Env, "HOME=")
				return shell
			},
		},
	}.Run(t)
}
