package experiment

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
)

// Estimate is what the whole plan should take, going by the history. A figure
// is nil unless every variant has a basis for it.
type Estimate struct {
	CostUSD *float64 `json:"cost_usd"`
	// Seconds is the time on the clock, at the file's concurrency.
	Seconds *float64 `json:"seconds"`
	// PastRuns is how many results the figures rest on.
	PastRuns int    `json:"past_runs"`
	Reason   string `json:"reason,omitempty"`
}

// Estimate prices each cell at the mean of its agent and model on its task, or
// else on any task.
func (p *Plan) Estimate(ctx context.Context, store *history.Store) (Estimate, error) {
	estimate := Estimate{CostUSD: new(0.0), Seconds: new(0.0)}
	pasts := map[[2]string]*past{}
	for _, v := range p.Variants {
		key := [2]string{v.Agent, v.agent.Model()}
		if pasts[key] == nil {
			samples, err := store.Runs.Samples(ctx, v.Agent)
			if err != nil {
				return Estimate{}, err
			}
			pasts[key] = pastOf(v.agent.Model(), samples)
			estimate.PastRuns += pasts[key].overall.Runs
		}
		if pasts[key].overall.Runs == 0 {
			return Estimate{
				Reason: "the history has no runs of " + v.Label + "; --only 10 --store would give it some",
			}, nil
		}
		if pasts[key].overall.Priced == 0 {
			estimate.CostUSD, estimate.Reason = nil, "the past runs of "+v.Label+" have no cost"
		}
		tasks, times := p.work(v)
		repetitions := float64(times)
		for _, t := range tasks {
			seconds, cost := pasts[key].mean(t.UID())
			*estimate.Seconds += seconds * repetitions / float64(p.File.Policy.Concurrency)
			if estimate.CostUSD != nil {
				*estimate.CostUSD += cost * repetitions
			}
		}
	}
	return estimate, nil
}

// past is the record of one agent with one model.
type past struct {
	overall history.Sample
	byTask  map[string]history.Sample
}

func pastOf(model string, samples []history.Sample) *past {
	add := func(a, b history.Sample) history.Sample {
		return history.Sample{
			Runs: a.Runs + b.Runs, Seconds: a.Seconds + b.Seconds, Priced: a.Priced + b.Priced, Cost: a.Cost + b.Cost,
		}
	}
	p := &past{byTask: map[string]history.Sample{}}
	for _, s := range samples {
		if s.Model == model {
			p.overall, p.byTask[s.TaskUID] = add(p.overall, s), add(p.byTask[s.TaskUID], s)
		}
	}
	return p
}

func (p *past) mean(taskUID string) (seconds, cost float64) {
	timed, priced := p.byTask[taskUID], p.byTask[taskUID]
	if timed.Runs == 0 {
		timed = p.overall
	}
	if priced.Priced == 0 {
		priced = p.overall
	}
	return timed.Seconds / float64(timed.Runs), priced.Cost / float64(priced.Priced)
}
