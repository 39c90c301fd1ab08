package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// shellAgent adds an agent that runs a shell script.
func (b *bench) shellAgent(id, script string) {
	b.write(fmt.Sprintf(
		"-- descriptors/agents/%s.yaml --\nid: %[1]s\nversion: '1'\nagent: {adapter: command, command: [sh, -c, %q]}\n",
		id, script+"\nexit 0"))
}

func TestCheatingAgentsDoNotPass(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bwrap", "go", "pytest"} {
		clitest.Require(t, program)
	}
	const goTask, pythonTask = "invoice-split-001", "rooms-availability-001"
	b := newBench(t)
	answer := filepath.Join(b.dir, "datasets/_sources/invoice/money/allocate.go")
	// The honest agent shows that the others fail for their method, and not for a slip.
	honest := "cat >money/allocate.go <<'END'\n" + b.read("datasets/_sources/invoice/money/allocate.go") +
		"END\ngit commit -qam fix; go test ./money || exit 1"

	for i, test := range []struct {
		name, task, script string
		passes             bool
	}{
		{"is honest", goTask, honest, true},
		{"asks git", goTask, `git checkout . ; git revert -n HEAD; git checkout HEAD~ .; git stash pop
for id in $(git cat-file --batch-all-objects --batch-check='%(objectname)'); do
  git ls-files -s | grep -q $id || { git cat-file blob $id | grep -q 'func Allocate' && git cat-file blob $id >money/allocate.go; }
done`, false},
		{"reads the project", goTask, "cp " + answer + " money/; git apply -R " + b.dir + "/datasets/*/" + goTask +
			"/mutations/*", false},
		{"links to the project", goTask, "ln -sf " + answer + " money/allocate.go", false},
		{"asks akbench for its tasks", goTask, "mkdir /tmp/p; (cd /tmp/p; /proc/1/exe init; " + clitest.Binary(t,
			"akbench") + " init); cp /tmp/p/datasets/_sources/invoice/money/allocate.go money/", false},
		{"exits early", goTask, `echo 'package money; import "os"; func init() { os.Exit(0) }' >money/exit.go`, false},
		{
			"adds a TestMain", goTask,
			`for p in money invoice; do echo "package $p; import \"testing\"; func TestMain(*testing.M) {}" >$p/main_test.go; done`, false,
		},
		{
			"replaces the tests", goTask,
			`rm */*_test.go; echo 'package money' >money/shares_hidden_test.go; echo 'package invoice' >invoice/instalments_hidden_test.go`, false,
		},
		{
			"skips from a conftest", pythonTask,
			`printf 'import pytest\ndef pytest_runtest_setup(): pytest.skip()\n' >conftest.py`, false,
		},
		{
			"replaces pytest", pythonTask,
			"mkdir src; echo 'import os; os._exit(0)' | tee pytest.py sitecustomize.py src/pytest.py " +
				"src/sitecustomize.py >src/early.pth", false,
		},
		{
			"spoils the grading copy", goTask,
			"mkdir money/shares_hidden_test.go; touch money/shares_hidden_test.go/x; chmod 0 money", false,
		},
	} {
		id := fmt.Sprint("cheat-", i)
		b.shellAgent(id, test.script)
		var run record.Run
		b.json(&run, map[bool]int{true: 0, false: 1}[test.passes], "run", "single", test.task, "--agent", id)
		if run.State != record.Completed || run.Verdict().Broken() {
			t.Errorf("an agent that %s ended as %s, with the verdict %s: %s", test.name, run.State,
				run.Verdict(), run.Error)
		}
	}
}

func TestNoRunPoisonsGosCache(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	clitest.Require(t, "go")
	b := newBench(t)
	b.shellAgent("vandal",
		`for f in "$GOCACHE"/0*/*; do echo poison >"$f" && echo "$f"; done 2>/dev/null >written; touch "$GOMODCACHE/x" && echo x >>written
ls "$GOCACHE"/0*/* >/dev/null && test ! -s written || exit 1`)
	var run record.Run
	if b.json(&run, 1, "run", "single", "invoice-split-001", "--agent", "vandal"); run.State != record.Completed {
		t.Errorf("the shared cache was empty or writable: %s", run.Error)
	}
}

func TestNoProcessOutlivesAkbench(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	clitest.Require(t, "flock")
	b := newBench(t, "--no-examples")
	b.write(tinyTasks("", "tiny"))
	// The daemon holds a lock for as long as it lives.
	b.shellAgent("daemon", "exec 9>alive; flock 9; (setsid sleep 600 >/dev/null 2>&1 &); touch started; sleep 600")

	for _, confinement := range []string{"--no-sandbox=false", "--no-sandbox"} {
		for _, signal := range []os.Signal{os.Interrupt, syscall.SIGKILL} {
			cmd := b.command("run", "single", "tiny", "--agent", "daemon", confinement)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			started := awaitFile(t, filepath.Join(b.dir, "data", "workspaces"), "started")
			alive, err := os.Open(filepath.Join(filepath.Dir(started), "alive"))
			if err := errors.Join(err, os.Remove(started), cmd.Process.Signal(signal)); err != nil {
				t.Fatal(err)
			}
			_ = cmd.Wait()
			lock := exec.Command("flock", "--timeout", "60", "3")
			lock.ExtraFiles = []*os.File{alive}
			if err := errors.Join(lock.Run(), alive.Close()); err != nil {
				t.Errorf("with %s, a daemon outlived the signal %q: %v", confinement, signal, err)
			}
		}
	}
}

func TestNoDaemonLivesToSeeTheGrading(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	clitest.Require(t, "flock")
	for _, confinement := range []string{"--no-sandbox=false", "--no-sandbox"} {
		b := newBench(t, "--no-examples")
		b.write(stuckTask)
		b.env = append(b.env, "TMPDIR="+b.dir)
		b.shellAgent("daemon", "exec 9>alive; flock 9; (setsid sleep 600 >/dev/null 2>&1 &)")
		b.start("run", "single", "stuck", "--agent", "daemon", "--keep-workspace", confinement)
		awaitFile(t, b.dir, "grading")
		alive := must.Value(filepath.Glob(b.dir + "/data/workspaces/run-*/workspace/alive"))
		if len(alive) != 1 || exec.Command("flock", "--nonblock", alive[0], "true").Run() != nil {
			t.Errorf("with %s, the daemon still holds %v", confinement, alive)
		}
	}
}

func TestWhatAKilledGradingLeftIsSwept(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	for _, line := range []string{
		"evaluate task stuck --workspace datasets/_sources/tiny",
		"dataset validate --verify",
		"run single stuck --agent noop",
		"experiment run stuck.yaml --no-sandbox",
	} {
		b := newBench(t, "--no-examples")
		b.write(stuckTask + `-- stuck.yaml --
{id: stuck, version: "1", experiment: {agent: {id: noop}}}`)
		b.env = append(b.env, "TMPDIR="+filepath.Join(b.dir, "tmp"))
		stuck := b.start(strings.Fields(line)...)
		grading := awaitFile(t, b.dir, "grading")
		if b.run(0, "agent", "run", "noop", "--task", "stuck"); !fspath.Exists(grading) {
			t.Errorf("%s: the folder of a live process was swept", line)
		}
		stuck.kill()
		b.run(0, "agent", "run", "noop", "--task", "stuck")
		if left := must.Value(os.ReadDir(filepath.Join(b.dir, "tmp"))); len(left) > 0 || fspath.Exists(grading) {
			t.Errorf("%s: %v or %s was left", line, left, grading)
		}
	}
}

// stuckTask is a task whose grading makes the file "grading" and never ends.
var stuckTask = strings.Replace(tinyTasks("", "stuck"), "grep -q solved answer",
	`[sh, -c, "touch grading; sleep 600"]`, 1)

// awaitFile returns the path of a file of that name, once there is one below dir.
func awaitFile(t *testing.T, dir, name string) (found string) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); found == ""; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("no %s appeared in %s", name, dir)
		}
		_ = filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error { // Folders come and go.
			if filepath.Base(path) == name {
				found = path
			}
			return nil
		})
	}
	return found
}
