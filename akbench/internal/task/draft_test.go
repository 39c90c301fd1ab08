package task_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func newDraft(t *testing.T) (task.Draft, *project.Project) {
	p, err := project.Open(project.Options{Root: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	file := &workspace.File{Mode: workspace.Regular, Data: []byte("text\n")}
	return task.Draft{
		Header:    descriptor.Header{ID: "sum-001", Version: "1.0"},
		Spec:      task.Spec{Category: "bug_fix", Difficulty: "easy", Evaluators: []string{"go_test_evaluator"}},
		Statement: "Fix the sum.",
		Source:    workspace.Diff{{Path: "sum.go", New: file}},
		Hidden:    workspace.Diff{{Path: "sum_test.go", New: file}},
	}, p
}

func TestADraftLoadsAsItWasWritten(t *testing.T) {
	d, p := newDraft(t)
	d.RequiredTests = []string{
		"yes", "1.10", "null", "a: b", "a #b", "- c", "t[ x-'y\"]", `back\slash\n`, "two\nlines", " edge ", "{report}",
		"*star", "&a", "? q", "é\t\x01", "<<", "---",
	}
	written, err := d.Write(p)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(d.RequiredTests, written.RequiredTests); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if source, ok := written.Seed(); !ok || source != written.Path(task.SourceDir) || written.UID() != "sum-001@1.0" {
		t.Errorf("%s has its source in %s", written.UID(), source)
	}

	d.Category = "security"
	if _, err := d.Write(p); !errors.Is(err, fs.ErrExist) {
		t.Errorf("writing the id again gave %v", err)
	}
}

func TestARefusedDraftLeavesNothing(t *testing.T) {
	link := func(target string) *workspace.File {
		return &workspace.File{Mode: workspace.Symlink, Data: []byte(target)}
	}
	for name, spoil := range map[string]func(*task.Draft){
		"id with a slash":   func(d *task.Draft) { d.ID = "../x" },
		"id with a space":   func(d *task.Draft) { d.ID = "a b" },
		"no id":             func(d *task.Draft) { d.ID = "" },
		"bad difficulty":    func(d *task.Draft) { d.Difficulty = "tough" },
		"path outside":      func(d *task.Draft) { d.Hidden[0].Path = "../task.yaml" },
		"link to the tests": func(d *task.Draft) { d.Source[0].New = link("../hidden_tests") },
		"absolute link":     func(d *task.Draft) { d.Source[0].New = link("/tmp") },
	} {
		d, p := newDraft(t)
		spoil(&d)
		_, err := d.Write(p)
		if left, _ := filepath.Glob(filepath.Join(p.Paths.Datasets, "*", "*")); err == nil || len(left) > 0 {
			t.Errorf("%s: error %v, left %v", name, err, left)
		}
	}
}
