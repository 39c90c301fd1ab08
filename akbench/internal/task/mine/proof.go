package mine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A proof names the tests that pass after the change in every round.
type proof struct {
	failToPass  []string // which never passed before it
	keepPassing []string // which did, if only at times
	// unsteady never passed before it, and both passed and failed after. Without them, half a fix could pass.
	unsteady []string
	// unguarded names the repository's other suites that cannot run.
	unguarded []string
	// hasUntriedSuites is set if the other suites have to wait for their own dependencies.
	hasUntriedSuites bool
}

// prove runs the draft's tests after and before its change, as grading will.
func (m *Miner) prove(ctx context.Context, draft task.Draft, cand *candidate) (proof, error) {
	dir, err := os.MkdirTemp("", "akbench-mine-")
	if err != nil {
		return proof{}, err
	}
	defer workspace.Discard(dir)
	// A long history has hundreds of lock files, and the search seldom comes back to one.
	m.store.DropInstalls(2 * cap(m.runFolders))
	scratch := *m.Project
	scratch.Paths.Datasets = filepath.Join(dir, "datasets")
	t, err := draft.Write(&scratch)
	if err != nil {
		return proof{}, err
	}
	start, err := m.store.Scratch(filepath.Join(dir, "starts")).Prepare(ctx, t, false)
	if err != nil {
		return proof{}, err
	}
	runs := <-m.runFolders
	defer func() { m.runFolders <- runs }()
	tests := prover{grade.New(m.Sandbox, m.Registry), start, grade.Options{Timeout: m.Timeout, Reuse: runs}}

	p, err := m.playRounds(ctx, tests, cand)
	if err != nil {
		return p, err
	}
	if tests.isGo() {
		p.dropSubtests()
	}
	start.KeepInstall()
	if p.hasUntriedSuites = cand.HasOtherInstalls(m.Tests); !p.hasUntriedSuites {
		p.unguarded, err = tests.UnguardedAmong(ctx, start, tests.options, m.isFirstTry)
	}
	return p, err
}

// playRounds runs the tests after and before the change, until a round rejects the candidate or all have agreed.
func (m *Miner) playRounds(ctx context.Context, tests prover, cand *candidate) (p proof, err error) {
	var before, after []*testrun.Result
	for round := range grade.Rounds {
		var solved *testrun.Result
		if round < grade.Rounds-1 {
			solved, err = tests.solved(ctx)
		} else {
			solved, err = tests.solvedAmongAll(ctx, after[round-1])
		}
		if err == nil && round == 0 {
			err = markFailures(cand.checkSolved(solved), solved)
		}
		if err != nil {
			return p, err
		}
		m.testsRun.Store(true)
		untouched, err := tests.untouched(ctx, solved, before)
		if err != nil {
			return p, err
		}
		before, after = append(before, untouched), append(after, solved)
		switch p = compare(before, after); {
		case len(p.unsteady) > 0:
			return p, reject(Flaky, "%s fails before the change, and at times after it", p.unsteady[0])
		case len(p.failToPass) == 0 && round == 0:
			return p, markFailures(reject(PassesBefore, "no test fails before the change and passes after it"), solved)
		case len(p.failToPass) == 0 || solved.Problem() != "" || !cand.newTestsPass(solved):
			return p, reject(Flaky, "round %d did not repeat the first", round+1)
		}
	}
	return p, nil
}

// A prover runs the tests of one prepared candidate.
type prover struct {
	*grade.Grader
	start   *checkout.Start
	options grade.Options
}

func (p prover) isGo() bool { return p.start.Task.Evaluators[0] == "go_test_evaluator" }

func (p prover) solved(ctx context.Context) (*testrun.Result, error) {
	return p.RunTests(ctx, p.start, p.start.Solution, p.options)
}

// solvedAmongAll runs the whole suite. Where that repeats an earlier run of the task's own tests, it stands for one.
func (p prover) solvedAmongAll(ctx context.Context, earlier *testrun.Result) (*testrun.Result, error) {
	whole, problem, err := p.RunWholeSuite(ctx, p.start, p.options)
	switch {
	case err != nil:
		return nil, err
	case problem != "":
		return nil, reject(SuiteFails, "%s", problem)
	case whole == nil || slices.ContainsFunc(earlier.Tests, func(test record.TestOutcome) bool {
		return whole.Outcome(test.Name).Status != test.Status
	}):
		return p.solved(ctx)
	}
	return earlier, nil
}

// untouched does not wait much longer than the solved run took, since the fault may be a hang.
func (p prover) untouched(ctx context.Context, solved *testrun.Result, earlier []*testrun.Result) (*testrun.Result, error) {
	if len(earlier) > 0 && p.isGo() && len(earlier[0].Tests) == 0 && len(earlier[0].LoadErrors) > 0 {
		return earlier[0], nil // What does not compile never will.
	}
	p.options.Timeout = min(p.options.Timeout, max(10*solved.Ended.Duration, time.Minute))
	return p.RunTests(ctx, p.start, nil, p.options)
}

// markFailures makes a rejection an errTestsFail, if a build could change what the run with the solution reported.
func markFailures(rejection error, solved *testrun.Result) error {
	if rejection == nil || solved.Ended.Exceeded != "" || solved.Ended.OK() {
		return rejection
	}
	return fmt.Errorf("%w%.0w", rejection, errTestsFail)
}

// checkSolved also demands the commit's own tests. Without them, making the
// others compile would be the whole task.
func (c *candidate) checkSolved(run *testrun.Result) error {
	switch failed := run.Names(record.TestFailed); {
	case run.Problem() != "":
		return reject(SolutionFails, "%s", run.Problem())
	case len(failed) > 0 && (!c.newTestsPass(run) || len(run.Names(record.TestPassed)) == 0):
		return reject(SolutionFails, "%s fails: %s", failed[0], run.Outcome(failed[0]).Message)
	}
	return nil
}

// ownName matches the last part of a test's name, without its parameters.
var ownName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.((?:Test|Example|Fuzz)\w*)$|::([^:\[]+)(?:\[.*)?$|^([^:]+)$`)
})

// newTestsPass reports whether no test that the commit adds has failed.
func (c *candidate) newTestsPass(run *testrun.Result) bool {
	return !slices.ContainsFunc(run.Names(record.TestFailed), func(name string) bool {
		// Vitest joins a test's name to those of the groups around it.
		match := ownName().FindStringSubmatch(name[strings.LastIndex(" > "+name, " > "):])
		return match != nil && isNewIn(c.tests, strings.Join(match[1:], ""))
	})
}

func compare(before, after []*testrun.Result) (p proof) {
	var passed []string
	for _, run := range after {
		passed = append(passed, run.Names(record.TestPassed)...)
	}
	slices.Sort(passed)
	for _, name := range slices.Compact(passed) {
		failed := func(run *testrun.Result) bool { return run.Outcome(name).Status == record.TestFailed }
		switch steady, fixed := grade.CountPasses(after, name) == len(after), grade.CountPasses(before, name) == 0; {
		case steady && fixed:
			p.failToPass = append(p.failToPass, name)
		case steady:
			p.keepPassing = append(p.keepPassing, name)
		case fixed && slices.ContainsFunc(after, failed):
			p.unsteady = append(p.unsteady, name)
		}
	}
	return p
}

// dropSubtests leaves out the Go subtests that a required test implies. There can be thousands.
func (p *proof) dropSubtests() {
	required := map[string]bool{}
	for _, name := range slices.Concat(p.failToPass, p.keepPassing) {
		required[name] = true
	}
	implied := func(name string) bool {
		for i, r := range name {
			if r == '/' && required[name[:i]] {
				return true
			}
		}
		return false
	}
	// A subtest that was fixed stays if its parent passed all along.
	if kept := slices.DeleteFunc(slices.Clone(p.failToPass), implied); len(kept) > 0 {
		p.failToPass = kept
	}
	p.keepPassing = slices.DeleteFunc(p.keepPassing, implied)
}
