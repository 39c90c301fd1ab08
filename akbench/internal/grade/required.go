package grade

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/record"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/testfile"
)

// required returns the tests that must pass, or else a broken measurement.
func (s *suite) required(ctx context.Context, run *TestRun) ([]string, Result, error) {
	switch t := s.start.Task; {
	case len(t.RequiredTests) > 0:
		return run.expand(t.RequiredTests), Result{}, nil
	case t.HasSolution():
		return s.requiredByReference(ctx)
	default:
		names, err := s.requiredWithoutReference(ctx, run)
		return names, Result{}, err
	}
}

// expand replaces each name that ends in * with the reported tests that begin
// so. If there are none it stays, and is missing.
func (r *TestRun) expand(names []string) (expanded []string) {
	for _, name := range names {
		before := len(expanded)
		if _, reported := r.byName[name]; !reported && strings.HasSuffix(name, "*") {
			for _, test := range r.Tests {
				if isNamedBy(test.Name, name) {
					expanded = append(expanded, test.Name)
				}
			}
		}
		if len(expanded) == before {
			expanded = append(expanded, name)
		}
	}
	return expanded
}

func isNamedBy(test, required string) bool {
	prefix, open := strings.CutSuffix(required, "*")
	return test == required || open && strings.HasPrefix(test, prefix)
}

func (s *suite) requiredByReference(ctx context.Context) ([]string, Result, error) {
	reference, err := s.reference(ctx)
	if err != nil {
		return nil, Result{}, err
	}
	passed, failed := reference.Names(record.TestPassed), reference.Names(record.TestFailed)
	switch {
	case reference.Ended.Exceeded != "":
		return nil, solutionOverLimit(reference.Ended), nil
	case len(passed) > 0 && len(passed) == len(reference.Tests) && len(reference.LoadErrors) == 0:
		return passed, Result{}, nil
	}

	// The tests that tell a solution from none may be those that do not work here.
	baseline, err := s.baseline(ctx)
	if err != nil {
		return nil, Result{}, err
	}
	tellsApart := slices.ContainsFunc(passed, func(name string) bool { return !baseline.Passed(name) })
	if tellsApart || len(passed) > 0 && s.start.Unmutated && reference.Trouble() == "" {
		return passed, Result{}, nil
	}
	why := reference.Trouble()
	if why == "" {
		why = "these do not pass: " + listOf(append(failed, reference.Names(record.TestSkipped)...))
	}
	return nil, verdictf(record.VerdictEvaluatorError, "the task's own solution does no better than the untouched task; %s", why), nil
}

// solutionOverLimit is the verdict when the solution passes a limit of the evaluation.
func solutionOverLimit(ended sandbox.Result) Result {
	verdict := record.VerdictEvaluatorError
	if ended.Exceeded == sandbox.TimeLimit {
		verdict = record.VerdictTimeout
	}
	return verdictf(verdict, "the evaluation of the solution itself %s", ended)
}

// requiredWithoutReference demands every hidden test, and every other that passed
// before. No run need have reported all hidden tests, so their files are read too.
func (s *suite) requiredWithoutReference(ctx context.Context, run *TestRun) ([]string, error) {
	baseline, err := s.baseline(ctx)
	if err != nil {
		return nil, err
	}
	passedBefore, err := s.passedBefore(ctx)
	if err != nil {
		return nil, err
	}
	declared := s.declaredTests()
	var required []string
	listed, reported := map[string]bool{}, map[string]bool{}
	for _, test := range slices.Concat(run.Tests, baseline.Tests) {
		if listed[test.Name] || !s.isHidden(test.Name, declared) && !passedBefore(test.Name) {
			continue
		}
		required, listed[test.Name] = append(required, test.Name), true
		for _, part := range s.nameParts(test.Name) {
			reported[part] = true
		}
	}
	for _, name := range declared {
		if !reported[name] {
			required = append(required, name+" (declared in the hidden tests)")
		}
	}
	if len(run.LoadErrors) > 0 {
		required = append(required, "every test file loads")
	}
	return required, nil
}

// isHidden errs towards true, which makes a test required.
func (s *suite) isHidden(name string, declared []string) bool {
	switch s.Kind {
	case descriptor.PytestEvaluator:
		return strings.HasPrefix(name, pytestHidden+".")
	case descriptor.GoTestEvaluator:
		return s.isAmong(name, declared)
	default:
		return true
	}
}

// isAmong reports whether a reported test is one of those declared.
func (s *suite) isAmong(name string, declared []string) bool {
	return slices.ContainsFunc(s.nameParts(name), func(part string) bool { return slices.Contains(declared, part) })
}

// nameParts splits a reported name into pieces, of which one is as the test was declared.
func (s *suite) nameParts(name string) []string {
	if s.Kind == descriptor.GoTestEvaluator {
		return strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '/' })
	}
	var parts []string
	for part := range strings.SplitSeq(strings.ReplaceAll(name, " > ", "::"), "::") {
		function, _, _ := strings.Cut(part, "[")
		unnumbered, _, _ := strings.Cut(part, " #")
		parts = append(parts, part, function, unnumbered)
	}
	return parts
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
	if pattern == nil || !testfile.IsTest(file) {
		return nil
	}
	for _, match := range pattern.FindAllSubmatch(text, -1) {
		if len(match[1]) > 0 {
			names = append(names, string(match[1]))
		}
	}
	return names
}
