package grade

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/behaviour"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// A checklist scores how the agent worked. It reads the whole diff, with the changes to tests.
type checklist struct{ *evaluator }

func newChecklist(_ context.Context, e *evaluator) (scorer, error) {
	if len(e.checks()) == 0 {
		return nil, e.lacks("checks")
	}
	return checklist{e}, nil
}

// checks returns the descriptor's checks, then the task's.
func (e *evaluator) checks() []descriptor.Check { return slices.Concat(e.Checks, e.input.Checks) }

func (c checklist) grade(_ context.Context, s submission) (Result, error) {
	work := behaviour.Work{Diff: s.diff, Subdir: subdir(c.start), Conduct: s.conduct}
	if s.role == untouched {
		work.Conduct = &behaviour.Conduct{}
	}
	outcomes, err := behaviour.Judge(c.checks(), work)
	if err != nil {
		return verdictf(record.VerdictEvaluatorError, "%v", err), nil
	}
	verdict, decided, followed := record.VerdictPassed, false, 0
	var remarks strings.Builder
	for _, o := range outcomes {
		decided = decided || o.Applied && !o.Advisory
		switch {
		case o.Followed:
			followed++
		case !o.Applied:
			fmt.Fprintf(&remarks, "\n%s does not apply: %s", o.Name, o.Detail)
		case o.Advisory:
			fmt.Fprintf(&remarks, "\n%s (advisory) was not followed: %s", o.Name, o.Detail)
		default:
			verdict = record.VerdictFailed
			fmt.Fprintf(&remarks, "\n%s was not followed: %s", o.Name, o.Detail)
		}
	}
	if !decided {
		verdict = record.VerdictPartial
	}
	result := verdictf(verdict, "%d of %s followed%s", followed, output.Count(len(outcomes), "check"), &remarks)
	result.Checks, result.abstains = outcomes, !decided
	return result, nil
}

// advise judges checks that only advise. If it cannot, they do not apply, and the verdict stands.
func advise(checks []descriptor.Check, start *checkout.Start, s submission) []record.CheckOutcome {
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].Advisory = true
	}
	work := behaviour.Work{Diff: s.diff, Subdir: subdir(start), Conduct: s.conduct}
	outcomes, err := behaviour.Judge(checks, work)
	if err != nil { // the trajectory cannot be read
		work.Conduct = nil
		outcomes, _ = behaviour.Judge(checks, work) // without a run, nothing can fail
	}
	return outcomes
}

// checkNames refuses checks that no evaluator would judge, or whose outcomes could not be told apart.
func checkNames(evaluators []*evaluator, added []descriptor.Check) error {
	all := slices.Clone(added)
	for _, e := range evaluators {
		if len(e.checks()) > 0 && e.Kind != descriptor.BehaviourEvaluator {
			return e.start.Task.Errorf("%s reads no checks", e.ID).WithHint("move them to behaviour_evaluator")
		}
		all = append(all, e.checks()...)
		if err := descriptor.DistinctChecks(all); err != nil {
			return e.start.Task.Errorf("%v", err).WithHint("rename one of them")
		}
	}
	return nil
}
