package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/testkit/inputtest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// Among other files, a folder is just a subfolder.
var inAFolder = []string{"folder"}

func TestEveryKindOfSource(t *testing.T) {
	t.Parallel()
	const compile = "compile --dry-run --diff --verbose"
	// These reach the agents as exact copies.
	copied := []string{"BOM", "CRLF", "UTF-16", "blank lines", "no last line break", "upper-case keys"}
	globs := []inputtest.Flood{
		inputtest.Repeat("many globs", "", "---\nglobs: ", "{a,b}", 9, strings.Repeat("x", 900)+"\n---\n"),
		inputtest.Repeat("too many globs", "limit", "---\nglobs: ", "{a,b}", 150, "\n---\n"),
		inputtest.Repeat("too long a glob", "limit", "---\nglobs: {", "a,", 200_000,
			"}"+strings.Repeat("x", 500_000)+"\n---\n"),
	}
	servers := func(name, want string, n int) inputtest.Flood {
		return inputtest.Repeat(name, want, `{"mcpServers": {`, `"s%d": {"command": "x"},`, n-1,
			`"z": {"command": "x"}}}`)
	}
	kinds := []inputtest.Kind{
		{
			Path: "AGENTS.md", Text: "# Café\n\nBe brief.\n", Command: compile, Skipped: copied,
			Floods: inputtest.Markdown(),
		},
		{Path: "web/AGENTS.md", Text: "Use pnpm.\n", Command: compile, Skipped: inAFolder},
		{
			Path: ".agents/rules/go.md", Text: "---\nglobs: *.go\ndescription: Go: how\n---\nNaïve.\n",
			Command: compile, Alias: "go.MD", Skipped: inAFolder, Floods: append(globs, inputtest.Markdown()...),
		},
		{
			Path: ".agents/commands/c.md", Text: "---\ndescription: Café: go\nargument-hint: [a] [b]\n---\nDo $1.\n",
			Command: compile, Alias: "c.MD", Skipped: inAFolder, Floods: inputtest.Markdown(),
		},
		{
			Path: ".agents/skills/s/SKILL.md", Text: "---\nname: s\ndescription: d\n---\nDo.\n", Command: compile,
			Skipped: append(copied, "folder"),
		},
		{
			Path: ".agentrig/config.yml", Text: "targets: [claude-code, codex]\n", Command: compile,
			Alias: "Config.yaml", Floods: inputtest.YAML(),
		},
		{
			Path: ".agentrig/guards.yml", Text: "deny:\n  - command: git push --force\n", Command: compile,
			Alias: "Guards.yaml", Floods: inputtest.YAML(),
		},
		{
			Path: ".agentrig/agents/r.yml", Text: "description: Reviews.\nmodel: sonnet\n", Command: compile,
			Alias: "r.YAML",
		},
		{Path: ".agentrig/agents/r.md", Text: "Review.\n", Command: compile, Alias: "R.md"},
		{
			Path: ".mcp.json", Text: `{"mcpServers": {"s": {"command": "s"}}}` + "\n", Command: compile,
			Refused: []string{"BOM", "UTF-16"},
			Floods: append(inputtest.JSON(), servers("many servers", "", 200),
				servers("too many servers", "limit", 15_000)),
		},
		{
			Path: ".agentrig/mcp.json", Text: `{"mcpServers": {"t": {"command": "t", "targets": ["codex"]}}}` + "\n",
			Command: compile, Floods: []inputtest.Flood{servers("too many servers", "limit", 15_000)},
		},
		{
			Path: ".agentrig/skills/t/SKILL.md", Text: "---\nname: t\ndescription: d\ntargets: [codex]\n---\nDo.\n",
			Command: compile, Skipped: append(copied, "folder"),
		},
	}
	inputtest.New(t, "agentrig", kinds).Try(t, kinds)
}

func TestEveryKindOfImportedFile(t *testing.T) {
	t.Parallel()
	const command = "import --dry-run --verbose"
	// A link to nothing holds nothing to import.
	empty := []string{"dangling link", "folder"}
	kinds := []inputtest.Kind{
		// The size before the import is that of the file as it was saved.
		{Path: "CLAUDE.md", Text: "Naïve is fine.\n", Command: command, Skipped: empty, Varies: `\d+ B +->`},
		{Path: ".cursor/rules/a.mdc", Text: "---\nglobs: *.go\n---\nGo.\n", Command: command, Skipped: empty},
		{Path: ".codex/config.toml", Text: "[mcp_servers.a]\ncommand = 'a'\n", Command: command, Skipped: append(empty,
			"upper-case keys"), Floods: inputtest.TOML()},
		{Path: ".cursor/mcp.json", Text: `{"mcpServers": {"b": {"command": "b"}}}` +
			"\n", Command: command, Skipped: empty},
	}
	inputtest.New(t, "agentrig", kinds).Try(t, kinds)
}

func TestEveryKindOfGeneratorFile(t *testing.T) {
	t.Parallel()
	const command = "import --dry-run --verbose"
	empty := []string{"dangling link", "folder"}
	kinds := []inputtest.Kind{
		{Path: "rulesync.jsonc", Text: `{"targets": ["cursor", "codexcli"]}` + "\n", Command: command, Skipped: empty},
		{
			Path: ".rulesync/rules/a.md", Text: "---\ntargets: [cursor]\nglobs: [\"*.go\"]\n---\nNaïve.\n",
			Command: command,
			Skipped: empty,
		},
		{Path: ".ruler/ruler.toml", Text: "default_agents = ['claude']\n", Command: command, Skipped: empty},
		{Path: ".ruler/style.md", Text: "Café.\n", Command: command, Skipped: empty},
	}
	inputtest.New(t, "agentrig", kinds).Try(t, kinds)
}

func TestEveryKindOfEvalFile(t *testing.T) {
	t.Parallel()
	const scenario, rubric = ".agentrig/eval/scenarios/s/", "eval --rubric --json"
	const trials, labelled = ".agentrig/eval/calibration/run/", "id: café\nprompt: Fix it.\nground_truth:\n  - axis: " +
		"correctness\n    score: 1\n"
	template := func(name string) string {
		return string(must.Value(os.ReadFile("internal/install/templates/.agentrig/eval/" + name)))
	}
	pattern := func(name, want, unit string, n int) inputtest.Flood {
		return inputtest.Repeat(name, want, "checks: [{type: file_contains, axis: a, path: a, pattern: '", unit, n, "'}]")
	}
	kinds := []inputtest.Kind{
		{Path: scenario +
			"scenario.yml", Text: "id: s\nbase_commit: HEAD\nscope: epic\n", Command: rubric, Alias: "Scenario.yaml"},
		{Path: scenario + "prompt.md", Text: "Fix it.\n", Command: rubric, Alias: "Prompt.md"},
		{Path: scenario + "judge_brief.md", Text: "A naïve fix fails.\n", Command: rubric, Unseen: true},
		{
			Path: trials + "a.yml", Text: labelled, Command: "eval --calibrate", Alias: "a.YAML", Skipped: inAFolder,
			Floods: inputtest.YAML(),
		},
		{
			Path: "scores.json", Text: `{"scenario": "café", "axes": [{"name": "correctness", "score": 1}]}` + "\n",
			Command: "eval --save scores.json", Varies: "Saved .*", Floods: inputtest.JSON(),
		},
		{
			Path: scenario + "oracle.yml", Text: "checks:\n  - type: cmd\n    axis: correctness\n    cmd: make\n",
			Command: rubric, Alias: "oracle.yaml",
			Floods: []inputtest.Flood{
				pattern("a deep pattern", "", "(", 4096), pattern("too long a pattern", "4096", "(a)", 300_000),
				inputtest.Repeat("too many globs", "limit", "checks: [{type: diff_files, axis: a, allowed: '",
					"{,}", 99, "'}]"),
			},
		},
		{Path: ".agentrig/eval/axes.json", Text: strings.Replace(template("axes.json"), `"scope"`, `"reach"`,
			1), Command: rubric, Alias: "Axes.json", Floods: inputtest.JSON()},
		{
			Path: ".agentrig/eval/checks.json",
			Text: `{"checks": [{"id": "c", "type": "state-machine-dag", "path": ".agentrig/harness/state-machine.yml"}]}` + "\n", Command: "eval --static --json",
		},
		{
			Path:    ".agentrig/harness/state-machine.yml",
			Text:    "states: [{name: a}, {name: b}]\ntransitions:\n  - {from: a, to: b, trigger: human}\n",
			Command: "eval --static --json", Alias: "state-machine.yaml",
		},
	}
	p := inputtest.New(t, "agentrig", kinds)
	p.Write(t, trials+"b.yml", labelled) // The repeated id shows that both were read, and no judge starts.
	p.Try(t, kinds)
}

func TestNamesInAnyLetterCase(t *testing.T) {
	t.Parallel()
	const scenario = ".agentrig/eval/scenarios/s/"
	p := inputtest.New(t, "agentrig", []inputtest.Kind{
		{Path: scenario + "prompt.md", Text: "Fix it."}, {Path: ".agentrig/config.yml", Text: "targets: codex"},
	})
	run := func(spell func(string) string) string {
		p.Write(t, scenario+"scenario.yml", "id: s\nbase_commit: HEAD\n"+spell("type: run\njudge_axes: [tests]"))
		p.Write(t, scenario+"oracle.yml", spell("checks: [{type: cmd, axis: correctness, ")+"cmd: make}]")
		p.Write(t, ".mcp.json",
			spell(`{"mcpServers": `)+`{"s": {`+spell(`"type": "http", "url": `)+`"https://example.invalid"}}}`)
		var kept strings.Builder
		for line := range strings.Lines(p.Run(t, "rubric", "eval --rubric") +
			p.Run(t, "compile", "compile --dry-run --diff")) {
			if !strings.Contains(line, "claude-code") { // which reads .mcp.json itself, and does mind
				kept.WriteString(line)
			}
		}
		return kept.String()
	}
	if diff := cmp.Diff(run(func(text string) string { return text }), run(strings.ToUpper)); diff != "" {
		t.Error(diff)
	}
	p.Write(t, "agents.md", "Be brief.")
	if got := p.Run(t, "agents.md", "compile --dry-run"); !strings.Contains(got,
		"agents.md: not read, because agents look for AGENTS.md") {
		t.Error(got)
	}
}

func TestLinksThatMultiplyAFolderAreRefused(t *testing.T) {
	t.Parallel()
	p := inputtest.New(t, "agentrig", nil)
	for level := range 30 {
		dir := filepath.Join(p.Dir, ".agents", "rules", fmt.Sprint(level))
		next := fmt.Sprint("../", level+1)
		must.OK(t, os.MkdirAll(dir, 0o777), os.Symlink(next, filepath.Join(dir, "a")),
			os.Symlink(next, filepath.Join(dir, "b")))
	}
	if got := p.Run(t, "links", "compile"); !strings.Contains(got, "past the limit") {
		t.Errorf("%.500s", got)
	}
}
