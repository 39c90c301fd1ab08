package experiment

import (
	"fmt"

	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// The limits of an experiment.
const (
	MaxVariants    = 1000
	MaxRuns        = 1_000_000
	MaxRepetitions = 1000
	MaxConcurrency = 64 // on one machine
)

// Budget limits what an experiment may spend, however often it is resumed. Zero is no limit.
type Budget struct {
	MaxCost   float64 `json:"max_cost_usd,omitempty"`
	MaxTokens int64   `json:"max_tokens,omitempty"`
}

// Overspent explains how this much spending uses the budget up, or returns "".
func (b Budget) Overspent(cost float64, tokens int64) string {
	switch {
	case b.MaxCost > 0 && cost >= b.MaxCost:
		return fmt.Sprintf("$%.4g of the $%.4g budget is spent", cost, b.MaxCost)
	case b.MaxTokens > 0 && tokens >= b.MaxTokens:
		return fmt.Sprintf("%d of the budget of %d tokens are used", tokens, b.MaxTokens)
	}
	return ""
}

// CheckSize notes a plan that is past the limits, or too small to show anything. The counts
// include the tasks and variants that only the matrix's first cells have.
func (d *Design) CheckSize(m Matrix, taskCount, variantCount int) {
	limits := d.File.Limits
	for _, limit := range []struct {
		noun      string
		size, max int
	}{
		{"task", taskCount, limits.MaxTasks},
		{"variant", variantCount, limits.MaxVariants},
		{"run", m.Runs(), limits.MaxRuns},
	} {
		if name := "max_" + limit.noun + "s"; limit.max > 0 && limit.size > limit.max {
			d.Fail(Key("limits."+name), "limit_"+limit.noun+"s", "narrow the experiment, or raise limits."+name,
				"the plan has %s, and %s is %d", output.Count(limit.size, limit.noun), name, limit.max)
		}
	}
	if m.Runs() > MaxRuns {
		d.Fail("execution_policy.repetitions", "limit_runs", "split the experiment",
			"the plan has %d runs, and akbench takes up to %d", m.Runs(), MaxRuns)
	}
	d.CheckMargin(d.File.Decision.Margin/100, m)
	tasks, variants := m.Tasks, m.Variants
	if others := len(variants) - 1; others > 0 && len(tasks) > 0 && len(tasks) < stats.FewestTasks(others) {
		d.Warn("dataset", "design_too_small", "add tasks; more repetitions cannot make up for them",
			"with %s, no difference can reach significance: comparing %d variants takes at least %d",
			output.Count(len(tasks), "task"), len(variants), stats.FewestTasks(others))
	}
}
