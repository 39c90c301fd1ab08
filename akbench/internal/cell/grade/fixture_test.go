package grade_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestMain(m *testing.M) {
	if os.Setenv("AKBENCH_CACHE_DIR", filepath.Join(clitest.Root(), ".cache", "akbench")) != nil {
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// A fixture is one task in a project of its own.
type fixture struct {
	task     *task.Task
	store    *checkout.Store
	grader   *grade.Grader
	registry *descriptor.Registry
}

// newFixture makes a task of the given keys and a txtar archive, in which src/
// is the repository and task/ the task's folder.
func newFixture(t *testing.T, keys, archive string, programs ...string) *fixture {
	t.Helper()
	for _, program := range append(programs, "bwrap", "git") {
		clitest.Require(t, program)
	}
	root := t.TempDir()
	dir := filepath.Join(root, "datasets", "new_feature", "t")
	keys = strings.ReplaceAll("\n"+keys, "\n", "\n  ")
	for _, key := range []string{"repository: {source: src}", "category: new_feature", "difficulty: easy"} {
		if name, _, _ := strings.Cut(key, " "); !strings.Contains(keys, name) {
			keys += "\n  " + key
		}
	}
	for _, file := range txtar.Parse(
		[]byte("-- task/task.yaml --\nid: t\nversion: '1'\ntask:" + keys + "\n" + archive)).Files {
		path := filepath.Join(root, file.Name)
		if name, ok := strings.CutPrefix(file.Name, "task/"); ok {
			path = filepath.Join(dir, name)
		}
		must.OK(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, file.Data, 0o755)))
	}

	loaded, err := task.Load(root, dir)
	must.OK(t, err)
	registry, err := descriptor.Load(filepath.Join("..", "..", "project", "bundled", "files", "descriptors"))
	must.OK(t, err)
	box, err := host.New(t.Context(), root)
	must.OK(t, err)
	return &fixture{loaded, checkout.NewStore(box, filepath.Join(root, "data")), grade.New(box, registry), registry}
}

// grade grades what a shell script does to a workspace.
func (f *fixture) grade(t *testing.T, script string, options grade.Options) grade.Result {
	t.Helper()
	start, err := f.store.Prepare(t.Context(), f.task, false)
	must.OK(t, err)
	diff, err := start.DiffOf(func(dir string) error {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Stderr = dir, t.Output()
		return cmd.Run()
	})
	must.OK(t, err)
	result, err := f.grader.Grade(t.Context(), start, diff, options)
	must.OK(t, err)
	return result
}

// An attempt is a script and the verdict that its changes deserve.
type attempt struct {
	name, script string
	want         record.Verdict
}

func (f *fixture) expect(t *testing.T, attempts ...attempt) {
	t.Helper()
	for _, a := range attempts {
		if got := f.grade(t, a.script, grade.Options{}); got.Verdict != a.want {
			t.Errorf("%s: got %s, want %s: %s\n%s", a.name, got.Verdict, a.want, got.Details, got.Files["output.txt"])
		}
	}
}

const (
	passed     = record.VerdictPassed
	partial    = record.VerdictPartial
	failed     = record.VerdictFailed
	regression = record.VerdictRegression
)
