package e2e

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// read returns a file of the project.
func (b *bench) read(name ...string) string {
	b.t.Helper()
	data, err := os.ReadFile(filepath.Join(b.dir, filepath.Join(name...)))
	if err != nil {
		b.t.Fatal(err)
	}
	return string(data)
}

// useModel points every real client at a scripted model.
func (b *bench) useModel(script agenttest.Script) *agenttest.Server {
	model := agenttest.NewServer(b.t, script)
	b.env = append(model.Env(b.t, b.t.TempDir()), lastingCache())
	return model
}

func TestClaudeCodeIsGradedOnABundledTask(t *testing.T) {
	t.Parallel()
	agenttest.Claude.Require(t)
	clitest.Require(t, "bwrap")
	const task, file = "invoice-split-001", "money/allocate.go"
	b := newBench(t)
	fix := agenttest.Steps(agenttest.Write(file, b.read("datasets/_sources/invoice", file)), agenttest.Say("Fixed."))
	boast := agenttest.Steps(agenttest.Say("Fixed."))

	for _, test := range []struct {
		name, agent string
		script      agenttest.Script
		passes      bool
	}{
		{"a model that fixes it", "claude-code", fix, true},
		{"a model that only says so", "claude-code", boast, false},
		{"the solution", "reference", boast, true},
		{"no change", "noop", fix, false},
	} {
		model := b.useModel(test.script)
		status := map[bool]int{true: 0, false: 1}[test.passes]
		var printed record.Run
		b.json(&printed, status, "run", "single", task, "--agent", test.agent, "--store")
		if printed.State != record.Completed || printed.Passed() != test.passes || printed.Sandbox != "bubblewrap" {
			t.Fatalf("%s: state %s, verdict %s, sandbox %s", test.name, printed.State, printed.Verdict(), printed.Sandbox)
		}
		if calls := len(model.Requests()); printed.Control != (calls == 0) {
			t.Errorf("%s: control is %t after %d model calls", test.name, printed.Control, calls)
		} else if usage := printed.Observations.TokenUsage; calls > 0 &&
			usage.Output != int64(calls)*agenttest.OutputTokens {
			t.Errorf("%s: %+v after %d model calls", test.name, usage, calls)
		}
		if shown := b.run(0, "history", "show", printed.UID, "--json"); !strings.Contains(shown,
			`"verdict": "`+string(printed.Verdict())+`"`) {
			t.Errorf("%s: the history has %s", test.name, shown)
		}
	}
	b.run(0, "history", "verify")
}

func TestAnInterruptedRunIsStoredAsCancelled(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.write(tinyTasks("", "a") + `-- descriptors/agents/slow.yaml --
{id: slow, version: 1, agent: {adapter: command, command: [sh, -c, "echo half > answer; echo at-work; sleep 600"]}}`)
	cmd := b.command("run", "single", "a", "--agent", "slow", "--store", "--verbose", "--json")
	var stdout strings.Builder
	cmd.Stdout = &stdout
	stderr, err := cmd.StderrPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.Contains(lines.Text(), "at-work") {
			_ = cmd.Process.Signal(os.Interrupt)
		}
	}
	_ = cmd.Wait()
	run, err := record.Parse([]byte(stdout.String()))
	if err != nil || cmd.ProcessState.ExitCode() != 130 || run.State != record.Cancelled {
		t.Fatalf("%v, %v\n%s", err, cmd.ProcessState, &stdout)
	}
	if diff := b.read("data/artifacts/runs", run.UID, record.DiffFile); !strings.Contains(diff, "+half") {
		t.Errorf("the diff is\n%s", diff)
	}
	b.run(0, "history", "verify", run.UID)
}

// tinyTasks returns an archive of quick tasks, each solved by a file named
// answer that holds "solved". Their source is the given archive.
func tinyTasks(source string, ids ...string) string {
	archive := &txtar.Archive{Files: []txtar.File{{Name: "datasets/_sources/tiny/answer", Data: []byte("none\n")}}}
	for _, file := range txtar.Parse([]byte(source)).Files {
		archive.Files = append(archive.Files, txtar.File{Name: "datasets/_sources/tiny/" + file.Name, Data: file.Data})
	}
	for _, id := range ids {
		archive.Files = append(archive.Files,
			txtar.File{Name: "datasets/new_feature/" + id + "/task.yaml", Data: []byte(`id: ` + id + `
version: "1"
description: Implement the answer for task-` + id + `.
task:
  category: new_feature
  difficulty: easy
  repository: {source: datasets/_sources/tiny}
  evaluator: command_evaluator
  evaluator_inputs: {command_evaluator: {command: grep -q solved answer}}
`)})
	}
	return string(txtar.Format(archive))
}
