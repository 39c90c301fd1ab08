package grade

import (
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// withoutObsolete takes from required the old tests that the work was meant to outdate, as one
// that pins a stub. Only a task that cannot show them needs this, and no hidden test is among them.
func (s *suite) withoutObsolete(required []string, run *testrun.Result, diff workspace.Diff) (kept, obsolete []string) {
	if t := s.start.Task; t.HasSolution() || len(t.RequiredTests) > 0 || len(s.hidden) == 0 {
		return required, nil
	}
	hidden, removed := s.declaredTests(), s.removedTests(diff)
	for _, name := range required {
		if run.Outcome(name).Status == record.TestMissing && s.isAmong(name, removed) && !s.isHidden(name, hidden) {
			obsolete = append(obsolete, name)
		} else {
			kept = append(kept, name)
		}
	}
	return kept, obsolete
}

// removedTests returns the names that diff takes out of the task's editable_tests.
func (s *suite) removedTests(diff workspace.Diff) (names []string) {
	for _, c := range diff {
		if name, _ := fromWorkDir(s.start, c.Path); glob.MatchesAny(s.start.Task.EditableTests, name) {
			kept := declaredIn(c.Path, c.New.Content())
			names = append(names, slices.DeleteFunc(declaredIn(c.Path, c.Old.Content()), func(name string) bool {
				return slices.Contains(kept, name)
			})...)
		}
	}
	return names
}
