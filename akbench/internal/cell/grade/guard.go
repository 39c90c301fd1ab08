package grade

import (
	"bytes"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A guard keeps a diff from changing what it is judged by.
type guard struct {
	start   *checkout.Start
	scripts []string // the repository's files that the evaluator's command runs
	// solved holds the paths that the solution changes.
	solved map[string]bool
	// tests holds the solution's changes to tests, which count as hidden tests.
	tests workspace.Diff
}

func newGuard(start *checkout.Start, command []string) (guard, error) {
	t := start.Task
	if err := glob.Check(slices.Concat(t.EditableTests, t.Protected)); err != nil {
		return guard{}, t.Errorf("%v", err).WithHint("write it like tests/**/*.py")
	}
	g := guard{start: start, scripts: scriptsOf(command, t.HasSolution()), solved: map[string]bool{}}
	for _, c := range start.Solution {
		if toolchain.IsTest(c.Path) && !g.editable(c.Path) {
			g.tests = append(g.tests, c)
		} else {
			g.solved[c.Path] = true
		}
	}
	return g, nil
}

// admit returns the changes to apply for diff, and the paths whose changes it left out.
func (g guard) admit(diff workspace.Diff) (admitted workspace.Diff, restored []string) {
	for _, c := range diff {
		if !g.protects(c) {
			admitted = append(admitted, c)
		} else if !slices.ContainsFunc(g.tests, func(test workspace.Change) bool { return test.Path == c.Path }) {
			restored = append(restored, c.Path)
		}
	}
	return append(admitted, g.tests...), restored
}

func (g guard) protects(c workspace.Change) bool {
	name, _ := fromWorkDir(g.start, c.Path)
	switch {
	case g.editable(c.Path):
		return false
	case task.MatchesAny(g.start.Task.Protected, name):
		return true
	case g.solved[c.Path]:
		return false
	}
	return toolchain.InTestSuite(c.Path) || toolchain.IsTestConfig(c.Path) ||
		slices.Contains(g.scripts, name) ||
		!bytes.Equal(toolchain.TestSettings(c.Path, c.Old.Content()), toolchain.TestSettings(c.Path, c.New.Content()))
}

// editable reports whether changing a test at this path is part of the task.
func (g guard) editable(fromTop string) bool {
	t := g.start.Task
	if len(t.EditableTests) == 0 && t.Category == "testing" {
		return toolchain.InTestSuite(fromTop) && !toolchain.IsTestConfig(fromTop)
	}
	name, _ := fromWorkDir(g.start, fromTop)
	return task.MatchesAny(t.EditableTests, name)
}
