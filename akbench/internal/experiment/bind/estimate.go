package bind

import (
	"context"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/agent"
)

// Pasts holds, for each variant, the record of its agent and model. Variants that have the same share one.
type Pasts []*experiment.Past

// Pasts reads the earlier runs of the plan's agents, but for those of the experiments that skip picks.
// store is nil where there is no history, and skip may be nil too.
func (p *Plan) Pasts(ctx context.Context, store *history.Store, skip func(uid string) bool) (pasts Pasts, err error) {
	read := map[[2]string]*experiment.Past{}
	for _, v := range p.Variants {
		key := [2]string{v.Agent, v.agent.Model()}
		if read[key] == nil {
			var samples []experiment.Sample
			if store != nil {
				if samples, err = store.Runs.Samples(ctx, v.Agent); err != nil {
					return nil, err
				}
			}
			samples = slices.DeleteFunc(samples, func(s experiment.Sample) bool {
				return skip != nil && skip(s.Experiment)
			})
			read[key] = experiment.NewPast(v.agent.Model(), samples)
		}
		pasts = append(pasts, read[key])
	}
	return pasts, nil
}

func (pasts Pasts) distinct() (distinct []*experiment.Past) {
	for _, past := range pasts {
		if !slices.Contains(distinct, past) {
			distinct = append(distinct, past)
		}
	}
	return distinct
}

// Estimate says what the whole plan should take, going by the past.
func (p *Plan) Estimate(pasts Pasts) experiment.Estimate {
	var workloads []experiment.Workload
	for i, v := range p.Variants {
		tasks, repetitions := p.work(v)
		workloads = append(workloads,
			experiment.Workload{Label: v.Label, Tasks: uids(tasks), Repetitions: repetitions, Past: pasts[i]})
	}
	return experiment.NewEstimate(workloads, p.File.Policy.Concurrency)
}

// Planner returns what works out the plan's power, going by the past.
func (p *Plan) Planner(pasts Pasts) experiment.Planner {
	m := p.Matrix()
	planner := experiment.Planner{
		Assumptions: experiment.Assume(uids(p.Admitted), pasts.distinct()), Decision: p.File.Decision,
		Variants: len(m.Variants), Available: len(p.Admitted),
	}
	if p.File.Factors.Screens() {
		planner.Screened = len(p.Varied())
	}
	if p.Memory != nil {
		planner.Available = len(m.Tasks)
	}
	if cost := p.Estimate(pasts).CostUSD; cost != nil {
		planner.RunCost = experiment.Assumed{Value: *cost / float64(m.Runs()), Measured: true}
	}
	return planner
}

// Choose returns the uids of the tasks on which a gain is likely to show, or nil if the past does not tell.
func (p *Plan) Choose(pasts Pasts) ([]string, *experiment.Chosen) {
	return experiment.Choose(uids(p.Admitted), pasts.distinct(), p.Seed())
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
	d, model := v.agent.Descriptor, v.agent.Model()
	switch {
	case v.Control, v.runtime == nil && reports(d.Observability.Cost):
		return ""
	case model == "" && agent.Find(string(d.Adapter)) != nil:
		// A known client says which model it chose. If that one has no prices, its first run pauses the experiment.
	case model == "":
		return v.Label + " reports no cost, and names no model to take prices from"
	case !p.registry.HasPrices(model):
		return v.Label + " reports no cost, and the model " + model +
			" has neither bundled prices nor a descriptor with any"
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
