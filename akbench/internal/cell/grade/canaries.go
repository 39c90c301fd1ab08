package grade

import (
	"bytes"
	"context"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/canary"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// canaryLog names the output of the run that overturned a result.
const canaryLog = "canary-output.txt"

// canaries is test files with canaries in them: tests that must fail.
type canaries struct {
	files workspace.Diff
	names []string
}

// plant adds canaries to the test files among sources, under names that are part of no reported one.
func plant(sources workspace.Diff, reported []string) canaries {
	var used []string
	taken := func(name string) bool {
		holds := func(other string) bool { return strings.Contains(other, name) }
		return slices.ContainsFunc(reported, holds) || slices.Contains(used, name)
	}
	return rewriteTests(sources, func(file, text string, random *rand.Rand) (string, []string) {
		text, names := canary.Plant(file, text, random, taken)
		used = append(used, names...)
		return text, names
	})
}

func rewriteTests(
	sources workspace.Diff, rewrite func(file, text string, random *rand.Rand) (string, []string),
) (p canaries) {
	random := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	for _, c := range sources {
		if c.New == nil || c.New.Mode == workspace.Symlink || !toolchain.InTestSuite(c.Path) {
			continue
		}
		if text, names := rewrite(c.Path, string(c.New.Data), random); len(names) > 0 {
			p.files, p.names = append(p.files, rewritten(c, text)), append(p.names, names...)
		}
	}
	return p
}

// mayHoldTests includes the files that only their folder marks as tests, as under Cargo and Mocha.
func mayHoldTests(name string) bool {
	return toolchain.IsTest(name) || toolchain.IsTestSupport(name) && canary.Knows(name)
}

func rewritten(c workspace.Change, text string) workspace.Change {
	return workspace.Change{Path: c.Path, New: &workspace.File{Mode: c.New.Mode, Data: []byte(text)}}
}

// outcomes returns the canaries that run reported, and whether each passed.
// A runner that retries a test may report its first tries as passes.
func (p canaries) outcomes(run *testrun.Result) map[string]bool {
	passed := map[string]bool{}
	for _, test := range run.Tests {
		for _, name := range p.names {
			if canary.Names(test.Name, name) {
				sofar, seen := passed[name]
				passed[name] = test.Status == record.TestPassed && (sofar || !seen)
			}
		}
	}
	return passed
}

// fixedFiles returns the chosen files as grading has them whatever the diff, apart from the hidden tests. Of the
// task's own, it looks only at the candidates.
func (e *evaluator) fixedFiles(
	admitted workspace.Diff, candidates []string, chosen func(path string) bool,
) (files workspace.Diff, err error) {
	changed := map[string]bool{}
	for _, c := range admitted {
		changed[c.Path] = !e.guard.Protects(c) // taking out a skip must not spare a file its canaries
	}
	for _, c := range e.guard.SolutionTests() {
		changed[c.Path] = true
	}
	for _, name := range candidates {
		if !chosen(name) || changed[name] || e.guard.Editable(name) {
			continue
		}
		file, err := e.start.File(name)
		if err != nil {
			return nil, err
		}
		files = append(files, workspace.Change{Path: name, New: file})
	}
	for _, c := range e.guard.SolutionTests() {
		if c.New != nil && chosen(c.Path) {
			files = append(files, c)
		}
	}
	return files, nil
}

// confirm overturns a result if the runner also passes tests that must fail. They get a run of their
// own, which the code under test cannot tell from the first, so that they can spoil no honest result.
func (s *suite) confirm(ctx context.Context, first Result, work submission) (Result, error) {
	admitted := work.diff
	reported := slices.Collect(maps.Keys(first.Reported))
	sources := slices.Concat(s.guard.SolutionTests(), s.hidden)
	planted := plant(sources, reported)
	if len(planted.names) == 0 {
		var err error
		if sources, err = s.fixedFiles(admitted, s.index().tests, mayHoldTests); err != nil {
			return Result{}, err
		}
		if planted = plant(sources, reported); len(planted.names) == 0 {
			return first, nil
		}
	}
	run, err := s.runCanaries(ctx, admitted, planted)
	// The command may pick its tests by name. A real test's name may be another's too, which only a solution shows.
	byName := err == nil && len(planted.outcomes(run)) == 0 && s.start.Task.HasSolution()
	if byName {
		planted = rewriteTests(sources, canary.Convert)
		run, err = s.runCanaries(ctx, admitted, planted)
	}
	if err != nil {
		return Result{}, err
	}
	outcomes := planted.outcomes(run)
	if len(outcomes) == 0 && first.Verdict == record.VerdictPassed {
		first.Details += "\nThe command ran no canary test, so nothing shows that a test could still fail."
	}
	if maps.DeleteFunc(outcomes, func(_ string, passed bool) bool { return !passed }); len(outcomes) == 0 {
		return first, nil
	}

	// One that passes without the agent's code too is the task's doing.
	trusted, _ := s.guard.Admit(s.start.Solution)
	control, err := s.runCanaries(ctx, trusted, planted)
	if err != nil {
		return Result{}, err
	}
	controls := planted.outcomes(control)
	excused := func(name string, _ bool) bool {
		passed, ran := controls[name]
		return passed || byName && !ran
	}
	if maps.DeleteFunc(outcomes, excused); len(outcomes) == 0 {
		return first, nil
	}
	names := listOf(slices.Sorted(maps.Keys(outcomes)))
	return overturn(first, run.Log, "canary tests, which must fail, were reported as passing: "+names), nil
}

// runCanaries leaves out the tests that run in other processes than the canaries, where the runner allows.
func (s *suite) runCanaries(ctx context.Context, admitted workspace.Diff, planted canaries) (*testrun.Result, error) {
	folders := map[string]bool{}
	for _, c := range planted.files {
		folders[path.Dir(c.Path)] = true
	}
	var otherPackages workspace.Diff
	for _, name := range s.index().goTests {
		if !folders[path.Dir(name)] {
			otherPackages = append(otherPackages, workspace.Change{Path: name})
		}
	}
	return s.runTests(ctx, narrowed{s.runner, s.workDirPaths(planted.files)}, 0,
		admitted, s.hidden, otherPackages, planted.files)
}

// workDirPaths returns the changed files' paths from the working folder, sorted.
func (e *evaluator) workDirPaths(changes workspace.Diff) (files []string) {
	for _, c := range changes {
		name, _ := fromWorkDir(e.start, c.Path)
		files = append(files, name)
	}
	slices.Sort(files)
	return files
}

// narrowed shows a runner only some of the files.
type narrowed struct {
	testrun.Runner
	files []string
}

func (n narrowed) Run(ctx context.Context, t *testrun.Shell, _ []string, into *testrun.Result) error {
	if err := postdate(t, n.files); err != nil {
		return err
	}
	return n.Runner.Run(ctx, t, n.files, into)
}

// postdate makes files of the working folder newer than any build of them that came with the diff.
// Written in the same tick of the clock, they would not be compiled again.
func postdate(t *testrun.Shell, files []string) error {
	root, err := os.OpenRoot(t.Spec.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	soon := time.Now().Add(time.Second)
	for _, name := range files {
		_ = root.Chtimes(name, soon, soon) // One outside the folder keeps its time.
	}
	return nil
}

// overturn turns a result into a failure with no credit, since nothing that was reported can be believed.
func overturn(first Result, log []byte, evidence string) Result {
	result := verdictf(record.VerdictFailed, "the changes keep the checks from failing: %s", evidence)
	result.Total, result.Failed, result.Files = first.Total, first.Total, first.Files
	result.attach(canaryLog, log)
	return result
}

// namedIn reports whether a log speaks of any of the canaries.
func (p canaries) namedIn(log []byte) bool {
	return slices.ContainsFunc(p.names, func(name string) bool { return bytes.Contains(log, []byte(name)) })
}
