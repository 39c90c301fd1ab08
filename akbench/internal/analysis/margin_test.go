package analysis_test

import (
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// gated returns a design's result under a gate, and the code of the gate's error, or "".
func (d design) gated(t *testing.T, options analysis.GateOptions) (*analysis.Result, string) {
	t.Helper()
	gate := must.Value(analysis.NewGate(options))
	d.options.Margins = gate.Margins
	r := d.result(t)
	if err := gate.Check(r); err != nil {
		return r, exitcode.Describe(err).Code
	}
	return r, ""
}

func newCosts(usd float64) func(*run, int) {
	return func(r *run, _ int) {
		if r.AgentID == "new" {
			r.Observations.Cost.USD = &usd
		}
	}
}

func TestAsGoodAndCheaper(t *testing.T) {
	r, code := design{tasks: 36, play: newCosts(0.205)}.gated(t, analysis.GateOptions{Within: new(10.0)})
	check(t, "gate", code, "")
	check(t, "answer", r.Answer, "new is as good as old within 10 points, and 18% cheaper: 0 points in success over "+
		"36 tasks (95% interval -10 to +10, p = 1.00).")
}

func TestWhatShutsAGateWithAMargin(t *testing.T) {
	const shut = "margin_not_shown"
	within := analysis.GateOptions{Within: new(40.0)} // which takes eight ties
	same := func(*run, int) {}
	for name, c := range map[string]struct {
		design
		options analysis.GateOptions
		code    string
	}{
		"enough ties":       {design{tasks: 8, play: same}, within, ""},
		"one tie too few":   {design{tasks: 7, repetitions: 3, play: same}, within, shut},
		"an unplanned look": {design{tasks: 9, only: 16, play: same}, within, shut},
		"two variants":      {design{tasks: 8, agents: []string{"old", "new", "newer"}, play: same}, within, shut},
		"faults that were retried": {design{tasks: 8, resume: same, play: func(r *run, task int) {
			if r.AgentID == "new" && task < 4 {
				historytest.Fault(r)
			}
		}}, within, shut},
		"a plugin that never loaded": {design{tasks: 8, play: func(r *run, _ int) {
			r.Plugins = []record.PluginEvidence{{ID: "guide", Enabled: r.AgentID == "new"}}
		}}, within, "verdict_unverified"},
		"a cost within its margin": {
			design{tasks: 6, play: newCosts(0.28)}, analysis.GateOptions{WithinCost: new(15.0)}, "",
		},
		"a cost beyond it": {
			design{tasks: 6, play: newCosts(0.3)},
			analysis.GateOptions{Within: new(15.0), Metrics: []string{metrics.Cost}}, shut,
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, code := c.gated(t, c.options)
			check(t, "code", code, c.code)
		})
	}
}

func TestAStopWaitsForSlowRunsAndLeavesOutLaterOnes(t *testing.T) {
	h, ctx := historytest.Open(t, history.SQLite), t.Context()
	e, cells := historytest.Plan("e@1", 60, 1, "old", "new")
	e.Decision.StopEarly = true
	must.OK(t, h.Experiments.Register(ctx, e, cells))
	stopper := must.Value(analysis.NewStopper(ctx, h.Store, e.UID, nil))
	finish := func(position int, change func(*run)) string {
		must.Value(h.Finish(ctx, e.UID, position, change))
		must.OK(t, stopper.Check(ctx))
		return must.Value(h.Experiments.Progress(ctx, e.UID)).Status()
	}
	graded := func(r *run) { oldFails(r, 0) }
	finish(0, func(r *run) { r.State, r.Evaluation = record.Cancelled, nil })
	for position := 1; position < 27; position++ {
		check(t, "status while the first cell is open", finish(position, graded), "incomplete")
	}
	check(t, "status", finish(0, graded), "stopped")

	r := must.Value(analysis.Load(ctx, h.Store, must.Value(h.Experiments.Get(ctx, e.UID)), analysis.Options{}))
	check(t, "runs", []int{r.Stop.Runs, r.Scored, r.Planned}, []int{24, 24, 120})
	check(t, "warnings", r.Warnings, []string{"The figures leave out 3 runs from after the stop."})
}
