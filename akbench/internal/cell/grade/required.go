package grade

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// requirements returns the tests that must pass, or else a broken measurement.
func (s *suite) requirements(ctx context.Context, run *testrun.Result) (need requirements, err error) {
	if s.whole != nil {
		// For every diff: if only the passes were lost, the failures would stand alone.
		if need.broken, err = s.whole.check(ctx); err != nil || need.broken.Verdict != "" {
			return need, err
		}
	}
	switch t := s.start.Task; {
	case len(t.RequiredTests) > 0:
		if need.required, err = s.expand(ctx, t.RequiredTests, run); err == nil {
			need.flaky, err = s.overlooked(ctx, need.required, run)
			need.required = slices.Concat(need.required, need.flaky)
		}
	case t.HasSolution():
		return s.requirementsOfSolution(ctx, run)
	default:
		return s.requirementsWithoutSolution(ctx, run)
	}
	return need, err
}

// expand replaces each name that ends in * with the tests that begin so. If there
// are none it stays, and is missing.
func (s *suite) expand(ctx context.Context, names []string, run *testrun.Result) (expanded []string, err error) {
	isOpen := func(name string) bool { return strings.HasSuffix(name, "*") && !run.Reported(name) }
	if !slices.ContainsFunc(names, isOpen) {
		return names, nil
	}
	// A diff could keep some of them from being reported, which the solution does not.
	reference, err := s.solved.first(ctx)
	if err != nil {
		return nil, err
	}
	known := namesIn(run, reference)
	for _, name := range names {
		var matches []string
		if isOpen(name) {
			matches = where(known, func(test string) bool { return isNamedBy(test, name) })
		}
		if expanded = append(expanded, matches...); len(matches) == 0 {
			expanded = append(expanded, name)
		}
	}
	return expanded, nil
}

// overlooked returns the tests that run fails, that a mined task's commit fixes, and that the task does
// not list since they failed by chance while it was mined. One that its author took out stays in fail_to_pass.
func (s *suite) overlooked(ctx context.Context, required []string, run *testrun.Result) ([]string, error) {
	p := s.start.Task.Provenance
	if p == nil || len(p.FailToPass) == 0 {
		return nil, nil
	}
	listed := slices.Concat(required, p.FailToPass)
	unlisted := where(run.Names(record.TestFailed), func(name string) bool {
		// A Go subtest is listed through its parent.
		return !slices.ContainsFunc(listed, func(test string) bool {
			return name == test || strings.HasPrefix(name, test+"/")
		})
	})
	solvable, _, err := s.solved.split(ctx, unlisted, patience)
	if err != nil {
		return nil, err
	}
	_, fixed, err := s.untouched.split(ctx, solvable, Rounds)
	return fixed, err
}

func isNamedBy(test, required string) bool {
	prefix, open := strings.CutSuffix(required, "*")
	return test == required || open && strings.HasPrefix(test, prefix)
}

// requirementsWithoutSolution demands every hidden test, and every other that passed
// before. No run need have reported all hidden tests, so their files are read too.
func (s *suite) requirementsWithoutSolution(ctx context.Context, run *testrun.Result) (requirements, error) {
	baseline, err := s.untouched.first(ctx)
	if err != nil {
		return requirements{}, err
	}
	passedBefore, err := s.passedBefore(ctx)
	if err != nil {
		return requirements{}, err
	}
	declared := s.declaredTests()
	var required, doubtful []string
	for _, name := range namesIn(run, baseline) {
		switch {
		case s.isHidden(name, declared) || passedBefore(name):
			required = append(required, name)
		case !run.Passed(name) && baseline.Outcome(name).Status == record.TestFailed:
			doubtful = append(doubtful, name)
		}
	}
	// An old test may have failed untouched by chance.
	unlucky, _, err := s.untouched.split(ctx, doubtful, Rounds)
	if err != nil {
		return requirements{}, err
	}
	required = append(required, unlucky...)
	for _, name := range s.unreported(declared, required) {
		required = append(required, name+" (declared in the hidden tests)")
	}
	if len(run.LoadErrors) > 0 {
		required = append(required, "every test file loads")
	}
	return requirements{required: required, flaky: unlucky}, nil
}

// unreported returns the declared tests that are not among the reported names.
func (s *suite) unreported(declared, names []string) []string {
	reported := map[string]bool{}
	for _, name := range names {
		for _, part := range s.runner.NameParts(name) {
			reported[part] = true
		}
	}
	return where(declared, func(name string) bool { return !reported[name] })
}

// isHidden errs towards true, which makes a test required.
func (s *suite) isHidden(name string, declared []string) bool {
	return s.Kind == descriptor.JUnitEvaluator || s.isDeclaredHidden(name, declared)
}

// isDeclaredHidden errs towards false: not every way to declare a test is known.
func (s *suite) isDeclaredHidden(name string, declared []string) bool {
	if folder := s.runner.HiddenFolder(); folder != "" {
		return strings.HasPrefix(name, folder+".")
	}
	return s.isAmong(name, declared)
}

// isAmong reports whether a reported test is one of those declared.
func (s *suite) isAmong(name string, declared []string) bool {
	return slices.ContainsFunc(s.runner.NameParts(name), func(part string) bool {
		return slices.Contains(declared, part)
	})
}

// declarations match the start of a test, by file extension. Group 1 is its name.
var declarations = sync.OnceValue(func() map[string]*regexp.Regexp {
	javascript := regexp.MustCompile(`(?m)^(?:  |\t)?(?:test|it)\(['"]([\w ,.:()-]+)['"],`)
	return map[string]*regexp.Regexp{
		".go": regexp.MustCompile(`(?m)^func (Test\w*)\(\w+ \*testing\.T\)`),
		".py": regexp.MustCompile(`(?m)^(?: *@.*fixture.*\n.*|(?:    )?(?:async )?def (test\w*)\()`),
		".js": javascript, ".mjs": javascript, ".cjs": javascript, ".ts": javascript,
	}
})

// declaredTests returns the names that plainly stand in the hidden tests' files.
func (s *suite) declaredTests() (names []string) {
	for _, c := range s.hidden {
		names = append(names, declaredIn(c.Path, c.New.Data)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func declaredIn(file string, text []byte) (names []string) {
	pattern := declarations()[path.Ext(file)]
	if pattern == nil || !toolchain.IsTest(file) {
		return nil
	}
	for _, match := range pattern.FindAllSubmatch(text, -1) {
		if len(match[1]) > 0 {
			names = append(names, string(match[1]))
		}
	}
	return names
}
