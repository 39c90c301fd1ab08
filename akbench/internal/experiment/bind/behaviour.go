package bind

import (
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// resolveChecks gathers the behaviour checks that the experiment adds to every task.
func (p *Plan) resolveChecks() {
	const at experiment.Key = "evaluation.checks"
	for _, ref := range p.File.Evaluation.Checks {
		d, err := p.registry.Evaluators.Find(ref)
		if p.Failed(at, "evaluator_undeclared", err) {
			continue
		}
		if d.Kind != descriptor.BehaviourEvaluator || len(d.Checks) == 0 {
			p.Fail(at, "checks_missing", "name an evaluator that has kind: behaviour, and a list under checks",
				"the evaluator %s has no behaviour checks", d.ID)
		}
		p.pin(descriptor.KindEvaluator, d)
		p.checks = append(p.checks, d.Checks...)
	}
	if err := descriptor.DistinctChecks(p.checks); err != nil {
		p.Fail(at, "checks_ambiguous", "rename one of them", "%v", err)
	}
	var unattached []string
	for _, check := range p.checks {
		if !slices.ContainsFunc(p.Parts, func(part history.Part) bool { return part.Owns(check.Name) }) {
			unattached = append(unattached, check.Name)
		}
	}
	if len(p.Parts) > 0 && len(unattached) > 0 {
		p.Warn(at, "check_without_part", "name each PART or PART/WHAT, where PART is a factor such as "+p.Parts[0].Factor,
			"these checks are named for no part, so the table of parts lacks them: %s", output.Some(unattached, 3))
	}
}
