package main

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/inputtest"
)

func TestEveryKindOfFile(t *testing.T) {
	t.Parallel()
	const (
		mode = "---\ntriggers: [café, review]\ncooldown: 2\ngroup: task\nopeners: look * over\n" +
			"patterns:\n  - 'pr #\\d+'\nexamples:\n  - ok, look it over\n---\nRead it all.\n"
		check = "check --json"
	)
	hook := func(agent string) string {
		return `{"hooks": {"UserPromptSubmit": [{"hooks": [` + "\n" +
			`{"type": "command", "command": "rigmode attach ` + agent + `"}]}]}}` + "\n"
	}
	manyHooks := inputtest.Repeat("too many hooks", "limit", `{"hooks": {"UserPromptSubmit": [`,
		`{"hooks": [{"command": "rigmode attach claude-code"}]},`, 20_000, "{}]}}")
	kinds := []inputtest.Kind{
		{
			Path: "home/.config/rigmode/config.toml",
			Text: "version = '1'\nmodes_dirs = ['~/my-modes']\n[gate]\nmarkers = ['naïve']\n", Command: check,
			Alias: "Config.toml", Floods: inputtest.TOML(),
		},
		{Path: "home/my-modes/mine.md", Text: mode, Command: check, Alias: "mine.MD", Skipped: []string{
			"folder",
		}, Floods: inputtest.Markdown()},
		{Path: ".agents/modes/ours.md", Text: mode, Command: check, Skipped: []string{"folder"}},
		// The agents' own files are judged as each agent judges them. A link to nothing is where install writes.
		{
			Path: "home/.claude/settings.json", Text: hook("claude-code"), Command: check,
			Refused: []string{"UTF-16"}, Skipped: []string{"dangling link", "Latin-1"},
			Floods: append(inputtest.JSON(), manyHooks),
		},
		{Path: "home/.codex/hooks.json", Text: hook("codex"), Command: check, Refused: []string{
			"UTF-16", "BOM",
		}, Skipped: []string{"dangling link", "Latin-1"}},
		{Path: "home/.codex/config.toml", Text: "[features]\nhooks = false\n", Command: check, Floods: inputtest.TOML()},
		{
			Path: "home/.gemini/settings.json",
			Text: strings.Replace(hook("gemini"), "UserPromptSubmit", "BeforeAgent", 1), Command: check,
			Refused: []string{"UTF-16", "BOM"}, Skipped: []string{"dangling link", "Latin-1"}, Floods: inputtest.JSON(),
		},
		{
			Path: "home/.copilot/hooks/rigmode.json", Command: check,
			Text: `{"version": 1, "hooks": {"userPromptSubmitted": [` + "\n" +
				`{"type": "command", "bash": "rigmode attach copilot"}]}}` + "\n",
			Refused: []string{"UTF-16", "BOM"}, Skipped: []string{"dangling link", "Latin-1"}, Floods: inputtest.JSON(),
		},
	}
	inputtest.New(t, "rigmode", kinds).Try(t, kinds)
}
