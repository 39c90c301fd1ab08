package history_test

import (
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestFlaggedRunsAreFoundInTheirExperimentOnly(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		must.Value(h.Finish(t.Context(), uid, 0))
		same(t, false, must.Value(h.Runs.AnyFlagged(t.Context(), uid)))
		must.Value(h.Finish(t.Context(), uid, 1, func(r *historytest.Run) {
			r.Evaluation.TouchesRunner = []string{"a.py:1"}
		}))
		same(t, true, must.Value(h.Runs.AnyFlagged(t.Context(), uid)))
		same(t, false, must.Value(h.Runs.AnyFlagged(t.Context(), "other@1")))
	})
}
