package e2e

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// proofs holds, for each file that the docs show, a script that passes only if the file took effect.
// Where pages differ on a file, the key starts with the page's name.
var proofs = map[string]string{
	"context.md .agentrig/config.yml": "agentrig compile --dry-run --json | grep 'budgetBytes.: 24576'",
	".agents/rules/migrations.md":     "agentrig compile --diff | grep '^+globs: db/migrations/'",
	".agents/rules/types.md": "agentrig compile; agentrig explain src/app.ts | grep 'with the " +
		"file.*claude/rules/types.md'",
	".agentrig/agents/reviewer.yml": "agentrig compile; grep 'that someone else wrote' .claude/agents/reviewer.md",
	".agents/commands/fix.md":       "agentrig compile; test -s .claude/commands/fix.md",
	".mcp.json":                     "agentrig compile; grep 'env:DOCS_TOKEN' .cursor/mcp.json",
	".agentrig/guards.yml":          "agentrig compile; grep pem .cursorignore",
	"audit.md .agentrig/config.yml": "echo 'See `src/gone.ts`.' > docs/AGENTS.md; " +
		"agentrig eval --static | grep '1 silenced'",
	"safety.md .agentrig/config.yml": "echo company/ >>.gitignore; mkdir .agents/rules/company; " +
		"echo 'Sign off.' >.agents/rules/company/a.md; agentrig compile; grep 'Sign off' AGENTS.md",
	// The test of the recipes runs what these two name.
	".github/workflows/agents.yml": "grep 'rigkit/.github/actions/agentrig@' .github/workflows/agents.yml",
	".pre-commit-config.yaml":      "grep 'id: agentrig$' .pre-commit-config.yaml",
	".agentrig/eval/checks.json":   "agentrig eval --static | grep 'FAIL  *runbook'",

	".agentrig/eval/scenarios/add-discount/scenario.yml": "agentrig eval --rubric | grep 'add-discount.*rule on money'",
	".agentrig/eval/scenarios/add-discount/oracle.yml":   "agentrig eval --rubric",
}

func TestExamples(t *testing.T) {
	t.Parallel()
	agenttest.Claude.Require(t)
	agenttest.Codex.Require(t)
	clitest.Require(t, "python3")
	clitest.Examples{
		Tool:  "agentrig",
		Start: startPage,
		Edits: map[string]string{
			"go install ./agentrig": ":",
			// Packs come from a folder.
			"https://example.com/acme/":      "../",
			"git@example.com:acme/tools.git": "../agent-rules.git",
			// Each trial starts an agent, so there are fewer.
			"eval --compare\n":                   "eval --compare --n 1\n",
			"--compare --n 8":                    "--compare --n 1",
			"eval --variant short":               "eval --variant short --n 1",
			"eval --variant long":                "eval --variant long --n 1",
			"--calibrate --judge-provider codex": "--calibrate --judge-provider codex | grep 'agrees with'",
		},
		Load: func(t *testing.T, shell *clitest.Shell, title string) {
			proof := cmp.Or(proofs[filepath.Base(t.Name())+" "+title], proofs[title])
			if proof == "" {
				t.Fatalf("nothing shows that %s is loaded", title)
			}
			if folder, isScenario := strings.CutSuffix(title, "scenario.yml"); isScenario {
				shell.Write(t, folder+"prompt.md", "Add a discount.")
			}
			shell.Run(t, proof)
		},
	}.Run(t)
}

// startPage returns a small repository, and a model that does what each prompt asks.
func startPage(t *testing.T, page string) *clitest.Shell {
	shell, m := clitest.NewShell(t, "agentrig"), &model{}
	for _, file := range must.Value(txtar.ParseFile("testdata/examples.txtar")).Files {
		if prompt, isReply := strings.CutPrefix(file.Name, "on "); isReply {
			m.add(prompt, running(string(file.Data)))
		} else {
			shell.Write(t, file.Name, string(file.Data))
		}
	}
	for _, pair := range agenttest.NewServer(t, m.reply).Env(t, shell.Home) {
		if path, isPath := strings.CutPrefix(pair, "PATH="); isPath {
			pair = "PATH=" + filepath.Dir(clitest.Binary(t, "agentrig")) + ":" + path
		}
		shell.Env = append(shell.Env, pair)
	}
	shell.Env = append(shell.Env, "AGENTRIG_PROVIDER=claude", "GOPROXY=off")
	shell.Run(t, "git init -q; mkdir -p ../service ~/.local/share/bash-completion/completions")
	if page == "docs/reference/packs.md" || page == "docs/reference/commands.md" {
		shell.Run(t, `(git init -q ../agent-rules.git; cd ../agent-rules.git; mkdir -p skills/review
			echo Review. >skills/review/SKILL.md; git add .; git commit -qm one; git tag v2; git tag v3)`)
	}
	switch page {
	case "README.md", "docs/guide.md":
	case "docs/reference/personal.md":
		shell.Run(t, "mkdir -p ~/.claude; echo 'Be brief.' >~/.claude/CLAUDE.md")
	default:
		shell.Run(t, "agentrig init --skip-agent; agentrig eject calibration; "+
			"cd .agentrig/eval/calibration; rm -r spec review run/[bu]*")
	}
	return shell
}
