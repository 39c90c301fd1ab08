//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rigkit-dev/rigkit/akbench/internal/cli"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

// needs holds each mark that an example may bear, and the script that supplies
// what it names. Before its mark, a page has no agent, key or database.
var needs = map[string]string{
	"# Needs Codex.":                             ". ~/clients",
	"# Needs Claude Code and its key.":           ". ~/clients; . ~/keys",
	"# Needs Claude Code, Codex and their keys.": ". ~/clients; . ~/keys",
	"# Needs OpenCode, and Ollama with that model.": ". ~/clients; cp ~/runtimes/local.yaml " +
		"descriptors/runtimes",
	"# Needs OpenCode, Ollama with that model, and an Anthropic key.": ". ~/clients; cp ~/runtimes/* " +
		"descriptors/runtimes",
	"# Needs Claude Code, and a token in AWS_BEARER_TOKEN_BEDROCK.": ". ~/clients; . ~/keys; " +
		"export AWS_BEARER_TOKEN_BEDROCK=$ANTHROPIC_API_KEY ANTHROPIC_BEDROCK_BASE_URL=$ANTHROPIC_BASE_URL",
	"# Needs a folder of Harbor's tasks.":                     "cp -r ~/harbor ../skillsbench",
	"# Needs 90 tasks.":                                       ". ~/more-tasks",
	"# Needs a PostgreSQL database.":                          `export DATABASE="$(cat ~/database)"`,
	"# Needs a checkout of Aider-AI/polyglot-benchmark.":      "cp -r ~/polyglot ../polyglot-benchmark",
	"# Needs the instances, and a clone of their repository.": ". ~/swe-bench",
}

// TestExamples runs the pages' sh blocks, and loads their files. Only the README and the start
// of the guide meet the bundled tasks; elsewhere, quick ones stand in under the same ids.
func TestExamples(t *testing.T) {
	t.Parallel()
	const guideControls = "akbench experiment run controls --store   # 14 runs"
	edits := map[string]string{
		"go install ./akbench":           ":",
		guideControls:                    ". ~/stand-ins; akbench experiment run controls --store --only 14",
		"--only 10":                      "--only 2",
		"run sections --store":           "run sections --store --only 4",
		"local.yaml --store":             "local.yaml --store --only 1", // OpenCode is slow to start
		"history delete adhoc/reference": "history delete adhoc/reference --yes",
		"akbench worker --concurrency 4": "akbench worker --concurrency 4 >~/worker.log 2>&1 & echo $! >~/worker.pid",
		"postgres://akbench@db.example.com/akbench?sslmode=verify-full": "$DATABASE",
	}
	maps.Copy(edits, needs)
	clitest.Examples{
		Tool: "akbench",
		Skip: []string{
			"docs/reference/commands.md",      // TestEveryCommandPrintsOneDocument calls these
			"docs/reference/github-action.md", // TestTheActionGatesAPullRequest runs the action
		},
		Start: startPage,
		Edits: edits,
		Load:  loadExample,
	}.Run(t)
}

func startPage(t *testing.T, page string) *clitest.Shell {
	for _, program := range []string{"bwrap", "go", "make", "pytest"} {
		clitest.Require(t, program)
	}
	for _, client := range []agenttest.Client{agenttest.Claude, agenttest.Codex, agenttest.OpenCode} {
		client.Require(t)
	}
	shell := newReader(t, "agentrig", "rigmode")
	model := agenttest.NewServer(t, solveAnything())
	var clients, keys strings.Builder
	for _, pair := range model.Env(t, shell.Home) {
		switch name, value, _ := strings.Cut(pair, "="); {
		case name == "PATH":
			fmt.Fprintf(&clients, "export PATH=\"$PATH:%s\"\n", value)
		case strings.HasPrefix(name, "ANTHROPIC_"), strings.HasPrefix(name, "OPENAI_"):
			fmt.Fprintf(&keys, "export %s\n", pair)
		}
	}
	shell.Write(t, "~/clients", clients.String())
	shell.Write(t, "~/keys", keys.String())
	for file, id := range map[string]string{"local": "ollama-managed", "vendors": "anthropic"} {
		shell.Write(t, "~/runtimes/"+file+".yaml",
			fmt.Sprintf(`{id: %s, version: "1", runtime: {adapter: openai, base_url: %q}}`, id, model.URL))
	}
	marks := regexp.MustCompile(`# Needs .*`).FindAllString(strings.Join(clitest.ShellBlocks(t, "../"+page), ""), -1)
	for _, mark := range marks {
		if needs[mark] == "" {
			t.Errorf("nothing supplies %q", mark)
		}
	}
	if slices.Contains(marks, "# Needs a PostgreSQL database.") {
		shell.Write(t, "~/database", pgtest.URL(t))
		t.Cleanup(func() { stopWorker(shell) })
	}

	if strings.HasPrefix(page, "docs/reference/") {
		shell.Run(t, "akbench init; . ~/stand-ins")
	}
	shell.Run(t, fmt.Sprintf(`[ ! -e ~/before/%s ] || . ~/before/%[1]s`, filepath.Base(page)))
	return shell
}

// newReader returns an empty folder in a home that holds testdata/docs/home.txtar.
func newReader(t *testing.T, otherTools ...string) *clitest.Shell {
	shell := clitest.NewShell(t, append(otherTools, "akbench")...)
	home := must.Value(txtar.FS(must.Value(txtar.ParseFile("testdata/docs/home.txtar"))))
	must.OK(t, os.CopyFS(shell.Home, home))
	path := strings.TrimSpace(shell.Run(t, "chmod +x ~/bin/*; mkdir ~/project; echo ~/bin:$PATH"))
	shell.Dir = filepath.Join(shell.Home, "project")
	shell.Env = append(shell.Env, lastingCache(), "REAL_AKBENCH="+clitest.Binary(t, "akbench"),
		"PATH="+path+":"+filepath.Dir(clitest.Require(t, "go"))+":"+filepath.Dir(clitest.Require(t, "node")))
	return shell
}

// solveAnything is a model that solves a stand-in task or invoice-split-001, and uses Claude Code's memory.
func solveAnything() agenttest.Script {
	invoice := must.Value(txtar.ParseFile("../internal/project/bundled/files/datasets/invoice.txtar")).Files
	solved := invoice[slices.IndexFunc(invoice, func(f txtar.File) bool {
		return strings.HasSuffix(f.Name, "money/allocate.go")
	})]
	memory := regexp.MustCompile("/[^` ]*/.claude/memory/")
	return func(r agenttest.Request) agenttest.Step {
		script := "echo solved >answer; [ ! -d money ] || cat >money/allocate.go <<'END'\n" +
			string(solved.Data) + "END\n"
		if r.Count("Keep changes small") > 0 && r.Count("before you finish") == 0 {
			script = "true\n" // so the guide's edit helps
		}
		if folder := memory.FindString(r.Text); folder != "" {
			script += "echo The answer is always the word solved. >" + folder + "MEMORY.md"
		}
		return agenttest.Steps(agenttest.Shell(script), agenttest.Say("Make the greeting show up."))(r)
	}
}

func stopWorker(shell *clitest.Shell) {
	text, _ := os.ReadFile(filepath.Join(shell.Home, "worker.pid")) // only one page starts a worker
	if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have failed
	}
}

func loadExample(t *testing.T, shell *clitest.Shell, title string) {
	check, want := "akbench descriptor validate && akbench descriptor list --json", title
	switch {
	case strings.HasPrefix(title, "configs/experiments/"):
		check = "akbench experiment validate " + title
	case strings.HasPrefix(title, "datasets/"):
		check, want = "akbench dataset validate --verify "+filepath.Base(filepath.Dir(title)), "1 of 1 task valid"
	}
	if said := shell.Run(t, check); !strings.Contains(said, want) {
		t.Errorf("%s was not loaded:\n%s", title, said)
	}
}

func TestEveryCommandPrintsOneDocument(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	// Each place is a copy of this project, whose runtimes are a server of ours.
	used := newReader(t)
	used.Run(t, `akbench init; . ~/stand-ins; akbench experiment run controls --store; rm descriptors/runtimes/*`)
	used.Write(t, "descriptors/runtimes/down.yaml", fmt.Sprintf(`
- {id: ollama, version: "1", runtime: {adapter: ollama, base_url: %q, supported_lifecycles: [external]}}
- {id: llama-cpp, version: "1", runtime: {adapter: llama_cpp, base_url: %[1]q, supported_lifecycles: [external]}}`,
		brokenServer(t)))
	after := func(script string) func(*testing.T) *clitest.Shell {
		return func(t *testing.T) *clitest.Shell {
			shell := clitest.NewShell(t, "akbench")
			shell.Env = append(shell.Env, "USED="+used.Dir)
			shell.Run(t, script)
			return shell
		}
	}
	clitest.Walk{
		App:   cli.App(),
		Plain: []string{"completion"},
		Places: map[string]func(*testing.T) *clitest.Shell{
			"no project": after(":"),
			"in use":     after(`cp -r "$USED"/* .`),
			"damaged": after(`cp -r "$USED"/* .; rm -r data/*
				for file in data/akbench.sqlite data/workspaces reports/exports configs/experiments/controls.yaml datasets/*/invoice-split-001/task.yaml; do echo '[{' >$file; done`),
		},
		Skip: func(args []string) bool { return strings.Contains(strings.Join(args, " "), "db.example.com") },
	}.Run(t)
}
