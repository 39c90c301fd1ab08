package grade

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Rounds is how often each state of a task is run to prove it.
const Rounds = 3

// Proof is the outcome of verifying a task.
type Proof string

// The outcomes of verifying a task. The first two are acceptable.
const (
	Verified         Proof = "verified"
	NoSolution       Proof = "no_mutation" // it fails untouched, and has nothing that should pass
	BaseBroken       Proof = "base_broken" // its solution does not pass
	NotDetectable    Proof = "not_detectable"
	Flaky            Proof = "flaky"
	TestError        Proof = "test_error"
	ToolchainMissing Proof = "toolchain_missing"
)

// A Verification says whether a task can tell a solution from none.
type Verification struct {
	Status     Proof    `json:"status"`
	Detail     string   `json:"detail"`
	FlakyTests []string `json:"flaky_tests"`
	// Untouched and Solution hold the verdict of each round.
	Untouched []record.Verdict `json:"untouched"`
	Solution  []record.Verdict `json:"solution"`
	// Unguarded names the repository's other suites that cannot run in whole, each with its reason, and the rubrics
	// that only a model could prove.
	Unguarded []string `json:"unguarded,omitempty"`
}

// OK reports whether the task is fit to be run.
func (v Verification) OK() bool { return v.Status == Verified || v.Status == NoSolution }

// Verify proves that the task fails untouched and passes with its solution, each
// Rounds times. The only errors are the context's and a missing sandbox.
func (g *Grader) Verify(ctx context.Context, store *checkout.Store, t *task.Task, options Options) (Verification, error) {
	var v Verification
	start, err := store.Prepare(ctx, t, false)
	if err == nil {
		err = v.prove(ctx, g, start, options)
	}
	if errors.Is(err, host.ErrUnavailable) {
		return v, err
	} else if err != nil {
		v.Status, v.Detail = TestError, fmt.Sprintf("%v (%s)", err, exitcode.Describe(err).Hint)
		if errors.Is(err, checkout.ErrMissingToolchain) || errors.Is(err, container.ErrNoEngine) {
			v.Status = ToolchainMissing
		}
	}
	return v, ctx.Err()
}

func (v *Verification) prove(ctx context.Context, g *Grader, start *checkout.Start, options Options) (err error) {
	if options.Reuse, err = os.MkdirTemp("", "akbench-verify-"); err != nil {
		return err
	}
	defer workspace.Discard(options.Reuse)
	var before, after []Result
	for range Rounds {
		if start.Task.HasSolution() {
			result, err := g.gradeState(ctx, start, solved, options)
			if err != nil {
				return err
			}
			after, v.Solution = append(after, result), append(v.Solution, result.Verdict)
		}
		result, err := g.gradeState(ctx, start, untouched, options)
		if err != nil {
			return err
		}
		before, v.Untouched = append(before, result), append(v.Untouched, result.Verdict)
		if result.Verdict == record.VerdictTimeout {
			break // Waiting twice more would tell nothing new.
		}
	}
	v.FlakyTests = flakyTests(start.Task, before, after)
	v.Status, v.Detail = conclude(v.FlakyTests, before, after)
	if !v.OK() {
		return nil
	}
	evaluators, err := g.evaluatorsFor(ctx, start, options)
	if err != nil {
		return err
	}
	v.Unguarded, err = g.Unguarded(ctx, start, options)
	v.Unguarded = append(v.Unguarded, unjudged(evaluators)...)
	return err
}

func conclude(flaky []string, before, after []Result) (Proof, string) {
	passed := func(r Result) bool { return r.Verdict == record.VerdictPassed }
	notPassed := func(r Result) bool { return !passed(r) }
	varies := func(results []Result) bool {
		return slices.ContainsFunc(results, passed) && slices.ContainsFunc(results, notPassed)
	}
	switch {
	case len(flaky) > 0:
		return Flaky, "these tests vary between runs: " + listOf(flaky)
	case varies(before) || varies(after):
		return Flaky, "the verdict varies between runs"
	case len(after) > 0 && notPassed(after[0]):
		return BaseBroken, fmt.Sprintf("the solution's verdict is %s: %s", after[0].Verdict, after[0].Details)
	case passed(before[0]):
		return NotDetectable, "the untouched task passes"
	}
	if i := slices.IndexFunc(before, func(r Result) bool { return r.Verdict.Broken() }); i >= 0 {
		return TestError, before[i].Details
	}
	if len(after) == 0 {
		return NoSolution, "it fails untouched; with no solution, nothing proves that it can be solved"
	}
	return Verified, fmt.Sprintf("it fails untouched and passes solved, %d times each", Rounds)
}

// flakyTests names the tests that pass in only some runs of one state, if they can be required.
func flakyTests(t *task.Task, states ...[]Result) []string {
	flaky := map[string]bool{}
	for _, rounds := range states {
		passes := map[string]int{}
		for _, result := range rounds {
			for name, status := range result.Reported {
				if status == record.TestPassed {
					passes[name]++
				}
			}
		}
		for name, n := range passes {
			named := func(required string) bool { return isNamedBy(name, required) }
			if n < len(rounds) && (len(t.RequiredTests) == 0 || slices.ContainsFunc(t.RequiredTests, named)) {
				flaky[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(flaky))
}
