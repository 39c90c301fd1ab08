package history_test

import (
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestFailuresHaveTheirKindsAlsoInAnUpgradedHistory(t *testing.T) {
	historytest.Each(t, func(t *testing.T, h historytest.History) {
		kinds := append(record.FailureKinds(), "")
		e, cells := historytest.Plan(uid, len(kinds), 1, "a", "b")
		must.OK(t, h.Experiments.Register(t.Context(), e, cells))
		first := func(r *historytest.Run) { r.GradingRules = record.FirstGradingRules }
		for i, kind := range kinds {
			// In the arm b, only a later grading shows the kind.
			failed := must.Value(h.Finish(t.Context(), uid, 2*i, first, historytest.FailAs(kind)))
			passed := must.Value(h.Finish(t.Context(), uid, 2*i+1, first, historytest.FailAs(kind),
				func(r *historytest.Run) {
					if r.Evaluation != nil {
						r.Evaluation = &record.Evaluation{Verdict: record.VerdictPassed}
					}
				}))
			if failed.Evaluation != nil {
				must.OK(t, h.Runs.AddRegrade(t.Context(), history.Run{Run: passed},
					history.Regrade{GradingRules: record.FirstGradingRules, Evaluation: *failed.Evaluation}))
			}
		}

		for _, upgraded := range []bool{false, true} {
			if upgraded {
				h = reopenedFromFirstSchema(t, h)
			}
			for i, run := range must.Value(history.Collect(h.Runs.Summaries(t.Context(), history.Filter{}))) {
				same(t, kinds[i/2], run.Failure)
			}
			for _, kind := range record.FailureKinds() {
				filter := history.Filter{Failure: kind, Variants: []string{"v-b"}}
				runs := must.Value(history.Collect(h.Runs.Records(t.Context(), filter)))
				if len(runs) != 1 || runs[0].Failure() != kind || runs[0].VariantUID != "v-b" {
					t.Errorf("%s: %+v", kind, runs)
				}
			}
			same(t, nil, mismatches(t, h))
		}
	})
}
