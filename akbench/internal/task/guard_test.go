package task

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestOldDraftsAreGuardedByTheWholeSuite(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	for name, test := range map[string]struct {
		edit func(*Task)
		want bool
	}{
		"from uncommitted work": {func(*Task) {}, true},
		"from a folder":         {func(t *Task) { t.Repository.Source, t.Solution = "t/source", nil }, true},
		"switched off":          {func(t *Task) { t.WholeSuite = new(false) }, false},
		"imported":              {func(t *Task) { t.Provenance = &Provenance{Source: "elsewhere"} }, false},
		"on a branch":           {func(t *Task) { t.Repository.Ref = "main" }, false},
		"with no command":       {func(t *Task) { t.EvaluatorInputs = nil }, false},
	} {
		task := Task{Root: root, Dir: filepath.Join(root, "t"), Spec: Spec{
			Repository: Repository{Source: filepath.Join(root, "repo"), Ref: strings.Repeat("a", 40)},
			Solution:   &Solution{Patch: solutionFile}, Evaluators: []string{"go_test_evaluator"},
			EvaluatorInputs: map[string]EvaluatorInput{"go_test_evaluator": {Command: []string{"go", "test", "."}}},
		}}
		if test.edit(&task); task.GuardsWholeSuite() != test.want {
			t.Errorf("%s: want %t", name, test.want)
		}
	}
}
