package main

import (
	"os"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/rigmode/internal/cli"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestDocs(t *testing.T) {
	clitest.Reference(t, cli.App(), "docs/reference/commands.md")
	clitest.Docs(t, cli.App())
}

// TestReadme follows the README as a new user does, up to the first mode that reaches a model.
func TestReadme(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	if err := os.RemoveAll(u.home + "/.config"); err != nil {
		t.Fatal(err)
	}
	blocks := clitest.ShellBlocks(t, "README.md")
	u.command("sh", "-ec", strings.Replace(blocks[0], "go install ./rigmode\n", "", 1))
	if copies := u.ask(agenttest.Claude, agenttest.Session{Prompt: "review this change"}).
		Count("# Mode: review"); copies != 1 {
		t.Errorf("the starter mode arrived %d times", copies)
	}
}

// savedPrompts gives the reader a past, as Claude Code would have saved it.
const savedPrompts = `dir=~/.claude/projects/$(pwd -P | tr -c 'a-zA-Z0-9\n' -); mkdir -p "$dir"; n=0
for text in 'can you add a discount field?' "that's not it, use cents" 'the checkout test fails' 'commit this' \
	'add a migration for the field' 'ok, commit this and push'; do
	n=$((n + 1))
	printf '{"type":"user","uuid":"%s","sessionId":"s","cwd":"%s","timestamp":"2026-03-02T12:00:0%sZ",' $n "$(pwd -P)" $n
	printf '"message":{"role":"user","content":"%s"}}\n' "$text"
done > "$dir/s.jsonl"`

func TestExamples(t *testing.T) {
	t.Parallel()
	clitest.Examples{
		Tool: "rigmode",
		Start: func(t *testing.T, page string) *clitest.Shell {
			shell := clitest.NewShell(t, "rigmode")
			shell.Run(t, "git init -q; mkdir -p modes ~/dotfiles/modes ~/.local/share/bash-completion/completions")
			if strings.HasPrefix(page, "docs/reference/") {
				shell.Run(t, "rigmode init; rigmode hook install claude-code")
			}
			shell.Run(t, savedPrompts)
			return shell
		},
		Edits: map[string]string{"go install ./rigmode": ":"},
		Load: func(t *testing.T, shell *clitest.Shell, title string) {
			want := "migrate.md"
			if strings.HasSuffix(title, ".toml") {
				want = "that's not it"
			}
			if report := shell.Run(t, "rigmode check --json"); !strings.Contains(report, want) ||
				!strings.Contains(report, `"findings": []`) {
				t.Errorf("%s did not load cleanly:\n%s", title, report)
			}
		},
	}.Run(t)
}
