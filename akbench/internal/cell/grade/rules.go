package grade

import (
	"cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

// unchangedSince holds the version of the grading rules since which a kind of evaluator has judged as it does now.
// A kind that is not listed is taken to change with every version, as those that run code have.
var unchangedSince = map[descriptor.EvaluatorKind]int{
	descriptor.DiffEvaluator:      record.FirstGradingRules,
	descriptor.BehaviourEvaluator: 3,
}

// combiningUnchangedSince is the same for how the results of several evaluators make one.
const combiningUnchangedSince = 2

// UnchangedSince returns the earliest version of the grading rules that judges any work on t as the present one does.
func (g *Grader) UnchangedSince(t *task.Task, options Options) (int, error) {
	refs := options.Evaluators
	if len(refs) == 0 {
		refs = t.Evaluators
	}
	since := record.FirstGradingRules
	if len(refs) > 1 {
		since = combiningUnchangedSince
	}
	for _, ref := range refs {
		d, err := g.registry.Evaluators.Find(ref)
		if err != nil {
			return 0, err
		}
		since = max(since, cmp.Or(unchangedSince[d.Kind], record.GradingRules))
	}
	return since, nil
}
