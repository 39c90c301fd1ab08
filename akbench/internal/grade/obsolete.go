package grade

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/record"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// withoutObsolete takes from required the old tests that the work was meant to outdate, as one
// that pins a stub. Only a task that cannot show them needs this, and no hidden test is among them.
func (s *suite) withoutObsolete(required []string, run *TestRun, diff workspace.Diff) (kept, obsolete []string) {
	if t := s.start.Task; t.HasSolution() || len(t.RequiredTests) > 0 || len(s.hidden) == 0 {
		return required, nil
	}
	hidden, removed, modules := s.declaredTests(), s.removedTests(diff), s.updatedModules(diff)
	for _, name := range required {
		status := run.Outcome(name).Status
		inModule := func(module string) bool {
			return strings.HasPrefix(name, module+"::") || strings.HasPrefix(name, module+".")
		}
		outdated := status == record.TestMissing && s.isAmong(name, removed) || status == record.TestFailed && slices.ContainsFunc(modules, inModule)
		if outdated && !s.isHidden(name, hidden) {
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
		if name, _ := fromWorkDir(s.start, c.Path); matchesAny(s.start.Task.EditableTests, name) {
			kept := declaredIn(c.Path, c.New.Content())
			names = append(names, slices.DeleteFunc(declaredIn(c.Path, c.Old.Content()), func(name string) bool { return slices.Contains(kept, name) })...)
		}
	}
	return names
}

// updatedModules returns pytest's names for the files that the prompt names and diff changes.
// They are restored all the same, so a hidden test that runs one cannot be fooled.
func (s *suite) updatedModules(diff workspace.Diff) (modules []string) {
	t := s.start.Task
	if s.Kind != descriptor.PytestEvaluator || len(t.EditableTests) > 0 {
		return nil
	}
	endsPath := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
	}
	named := map[string]bool{}
	for word := range strings.FieldsFuncSeq(t.Prompt(), endsPath) {
		named[path.Clean(strings.TrimRight(word, "."))] = true
	}
	for _, c := range diff {
		name, _ := fromWorkDir(s.start, c.Path)
		if module, isPython := strings.CutSuffix(name, ".py"); isPython && named[name] && s.guard.protects(c) && !matchesAny(t.Protected, name) {
			modules = append(modules, strings.ReplaceAll(module, "/", "."))
		}
	}
	return modules
}
