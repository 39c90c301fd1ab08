package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Gate turns chosen verdicts, and margins that are not shown, into a failure, for CI.
type Gate struct {
	verdicts, metrics []string
	// Margins must be among the [Options] of a result that the gate checks.
	Margins Margins
}

// GateOptions are what a user asks of a gate.
type GateOptions struct {
	// FailOn holds verdicts.
	FailOn []string
	// Within is a margin: in points for success, and in percent for the other metrics.
	Within *float64
	// Metrics are those that FailOn and Within apply to. Without any it is success alone,
	// since each further one adds false alarms.
	Metrics []string
	// WithinCost is a margin for cost, in percent.
	WithinCost *float64
}

// NewGate returns a gate that fails unless the results are as the options ask.
func NewGate(options GateOptions) (Gate, error) {
	for _, v := range options.FailOn {
		if !slices.Contains([]stats.Verdict{stats.Worse, stats.Inconclusive, Unverified}, stats.Verdict(v)) {
			return Gate{}, exitcode.Usage("cannot fail on %q", v).
				WithHint("choose from worse, inconclusive and unverified")
		}
	}
	compared := []string{metrics.Success, metrics.Cost, metrics.Tokens, metrics.Time}
	for _, id := range options.Metrics {
		if !slices.Contains(compared, id) {
			return Gate{}, exitcode.Usage("the metric %q gets no verdict", id).WithHint("choose from %s", and(compared))
		}
	}
	g := Gate{options.FailOn, options.Metrics, Margins{}}
	if len(g.metrics) == 0 {
		g.metrics = compared[:1]
	} else if len(g.verdicts) == 0 && options.Within == nil {
		return Gate{}, exitcode.Usage("--metric chooses what --fail-on and --within look at").
			WithHint("add --fail-on worse, or --within 10")
	}
	for _, id := range g.metrics {
		if err := g.allow(id, options.Within); err != nil {
			return Gate{}, err
		}
	}
	return g, g.allow(metrics.Cost, options.WithinCost)
}

func (g Gate) allow(metric string, margin *float64) error {
	if margin == nil {
		return nil
	}
	if !(*margin >= 0) || math.IsInf(*margin, 0) || metric == metrics.Success && *margin >= 100 {
		return exitcode.Usage("%g is no margin", *margin).
			WithHint("give points of success from 0 to under 100, or a percentage of cost, such as 10")
	}
	g.Margins[metric] = *margin / 100
	return nil
}

// Set reports whether the gate can fail at all.
func (g Gate) Set() bool { return len(g.verdicts)+len(g.Margins) > 0 }

// Admit refuses a margin for tasks that earlier runs chose. Those leave out most
// tasks that always passed, which is where a regression shows.
func (g Gate) Admit(uid string, chosen *experiment.Chosen) error {
	if chosen == nil || len(g.Margins) == 0 {
		return nil
	}
	return exitcode.New("tasks_chosen",
		"the tasks of %s were chosen to find a gain, so they cannot rule out a loss", uid).
		WithHint(`write an experiment on all tasks, with "akbench experiment new --margin 10"`)
}

// Check returns an error if r has a verdict to fail on, or does not show a margin. It fails
// too on a comparison that could not be made, or an outage would pass for good news.
func (g Gate) Check(r *Result) error {
	if !g.Set() {
		return nil
	}
	if err := g.Admit(r.ExperimentUID, r.Chosen); err != nil {
		return err
	}
	if len(r.Comparisons) == 0 {
		return exitcode.New("nothing_to_compare", "%s has no variant besides its baseline", r.ExperimentUID).
			WithHint("give the experiment a factor")
	}
	for _, c := range r.Comparisons {
		var failOn []string
		if slices.Contains(g.metrics, c.Metric) {
			failOn = g.verdicts
		}
		_, hasMargin := g.Margins[c.Metric]
		switch {
		case len(failOn) == 0 && !hasMargin:
		case slices.Contains(failOn, string(c.Verdict)):
			return exitcode.New("verdict_"+string(c.Verdict), "the verdict on the %s of %s against %s is %s",
				c.Subject(), c.Variant, c.Baseline, c.Verdict).
				WithHint(`see the runs behind it with "akbench report experiment %s"`, r.ExperimentUID)
		case c.Verdict == Unverified:
			return exitcode.New("verdict_unverified", "there is no verdict on the %s of %s against %s: %s", c.Subject(),
				c.Variant, c.Baseline, c.Reason).
				WithHint(`see the warnings, and the runs with "akbench report experiment %s"`, r.ExperimentUID)
		case c.P == nil:
			return exitcode.New("nothing_to_compare", "the %s of %s cannot be compared: %s", c.Subject(),
				c.Variant, c.Reason).
				WithHint(`run the missing cells with "akbench experiment resume", or choose another --metric`)
		case hasMargin && !c.Margin.Shown:
			return exitcode.New("margin_not_shown", "in the %s of %s against %s, %s", c.Subject(), c.Variant, c.Baseline,
				c.marginClause()).WithHint("%s", r.marginHint(c))
		case c.mayBeWorse != "" && slices.Contains(failOn, string(stats.Worse)):
			return exitcode.New("verdict_withheld", "the %s of %s may be worse than that of %s: %s", c.Subject(),
				c.Variant, c.Baseline, c.mayBeWorse).
				WithHint(`run any missing cells with "akbench experiment resume"; after faults, fix their cause and raise the experiment's version`)
		}
	}
	return nil
}

// likeDesign is a design whose tasks differ between the arms as much as the effect's did.
func (e Effect) likeDesign(comparisons int) stats.Design {
	design := stats.Design{Repeats: 1, Comparisons: comparisons}
	for _, gain := range e.gains {
		design.Noise += gain * gain / float64(len(e.gains))
	}
	return design
}

// marginHint says what it would take to show a comparison's margin.
func (r *Result) marginHint(c Comparison) string {
	harm, size := -*cmp.Or(c.Difference, new(0.0)), c.Margin.Size
	if c.Relative {
		harm = -harm
	}
	switch {
	case harm >= size:
		return fmt.Sprintf(`see the runs behind it with "akbench report experiment %s"`, r.ExperimentUID)
	case r.Status == string(history.OverBudget):
		return fmt.Sprintf(`the budget ran out first; raise it with "akbench experiment resume %s --max-cost USD"`,
			r.ExperimentUID)
	case r.Status != "complete" && (r.Stop == nil || !c.marginOutOfReach(float64(r.Scored)/float64(r.Planned))):
		return fmt.Sprintf(`more runs may show it: give the same margin to "akbench experiment resume %s"`,
			r.ExperimentUID)
	case !c.Relative && size > 0:
		if tasks := c.likeDesign(len(r.Of(c.Metric))).TasksToProve(size); tasks > c.Tasks {
			return fmt.Sprintf(
				`if the arms are equal, it takes about %d tasks like these %d; "akbench dataset mine" makes more`,
				tasks, c.Tasks)
		}
	}
	return "add tasks, or allow a wider margin"
}
