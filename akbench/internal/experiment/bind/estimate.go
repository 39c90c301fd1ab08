package bind

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
)

// Estimate says what the whole plan should take, going by the history.
func (p *Plan) Estimate(ctx context.Context, store *history.Store) (experiment.Estimate, error) {
	var workloads []experiment.Workload
	pasts := map[[2]string]*experiment.Past{}
	for _, v := range p.Variants {
		key := [2]string{v.Agent, v.agent.Model()}
		if pasts[key] == nil {
			samples, err := store.Runs.Samples(ctx, v.Agent)
			if err != nil {
				return experiment.Estimate{}, err
			}
			pasts[key] = experiment.NewPast(v.agent.Model(), samples)
		}
		tasks, repetitions := p.work(v)
		workloads = append(workloads,
			experiment.Workload{Label: v.Label, Tasks: uids(tasks), Repetitions: repetitions, Past: pasts[key]})
	}
	return experiment.NewEstimate(workloads, p.File.Policy.Concurrency), nil
}

// Ceiling returns the agents' time, in seconds, if every run took its whole limit.
func (p *Plan) Ceiling() (total float64) {
	for _, v := range p.Variants {
		tasks, repetitions := p.work(v)
		for _, t := range tasks {
			total += float64(repetitions) * p.timeout(t).Seconds()
		}
	}
	return total
}

// CostUnknown explains why a variant's cost could not be known, or returns "".
func (p *Plan) CostUnknown(v *Variant) string {
	model := p.registry.Model(v.agent.Model())
	switch {
	case v.Control, v.runtime == nil && reports(v.agent.Descriptor.Observability.Cost):
		return ""
	case v.agent.Model() == "":
		return v.Label + " reports no cost, and names no model to take prices from"
	case model == nil || model.Prices == nil:
		return v.Label + " reports no cost, and the model " + v.agent.Model() + " has no descriptor with prices"
	}
	return p.TokensUnknown(v)
}

// TokensUnknown explains why a variant's tokens could not be counted, or returns "".
func (p *Plan) TokensUnknown(v *Variant) string {
	if v.Control || v.runtime != nil || reports(v.agent.Descriptor.Observability.TokenUsage) {
		return ""
	}
	return v.Label + " reports no token counts, and there is no runtime whose meter could count them"
}

func reports(s descriptor.Support) bool { return s == "supported" || s == "partial" }
