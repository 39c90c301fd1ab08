package analysis

import (
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Gate turns chosen verdicts into a failure, for CI.
type Gate struct {
	verdicts, metrics []string
}

// NewGate returns a gate that fails on any of the verdicts. Unless given other
// metrics it looks at success alone: each further one adds false alarms.
func NewGate(verdicts, metricIDs []string) (Gate, error) {
	for _, v := range verdicts {
		if !slices.Contains([]stats.Verdict{stats.Worse, stats.Inconclusive, Unverified}, stats.Verdict(v)) {
			return Gate{}, exitcode.Usage("cannot fail on %q", v).
				WithHint("choose from worse, inconclusive and unverified")
		}
	}
	compared := []string{metrics.Success, metrics.Cost, metrics.Tokens, metrics.Time}
	for _, id := range metricIDs {
		if !slices.Contains(compared, id) {
			return Gate{}, exitcode.Usage("the metric %q gets no verdict", id).WithHint("choose from %s", and(compared))
		}
	}
	if len(metricIDs) == 0 {
		return Gate{verdicts, compared[:1]}, nil
	}
	if len(verdicts) == 0 {
		return Gate{}, exitcode.Usage("--metric chooses what --fail-on looks at").WithHint("add --fail-on worse")
	}
	return Gate{verdicts, metricIDs}, nil
}

// Check returns an error if r has a verdict to fail on. It fails too on a
// comparison that could not be made, or an outage would pass for good news.
func (g Gate) Check(r *Result) error {
	if len(g.verdicts) == 0 {
		return nil
	}
	if len(r.Comparisons) == 0 {
		return exitcode.New("nothing_to_compare", "%s has no variant besides its baseline", r.ExperimentUID).
			WithHint("give the experiment a factor")
	}
	for _, c := range r.Comparisons {
		switch {
		case !slices.Contains(g.metrics, c.Metric):
		case slices.Contains(g.verdicts, string(c.Verdict)):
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
		case c.mayBeWorse != "" && slices.Contains(g.verdicts, string(stats.Worse)):
			return exitcode.New("verdict_withheld", "the %s of %s may be worse than that of %s: %s", c.Subject(),
				c.Variant, c.Baseline, c.mayBeWorse).
				WithHint(`run any missing cells with "akbench experiment resume"; after faults, fix their cause and raise the experiment's version`)
		}
	}
	return nil
}
