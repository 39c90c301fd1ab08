package history_test

import (
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestTheFirstSchemaGainsItsRunsRetries(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		first := func(r *historytest.Run) { r.GradingRules = record.FirstGradingRules }
		must.Value(h.Finish(t.Context(), uid, 0, first, func(r *historytest.Run) { r.Retries = 2 }))
		must.Value(h.Finish(t.Context(), uid, 1, first, func(r *historytest.Run) {
			r.AgentParameters, r.Error = map[string]any{"a": 1, "retries": 3}, ",\n  \"retries\": 1"
		}))
		h = reopenedFromFirstSchema(t, h)
		runs := must.Value(history.Collect(h.Runs.Summaries(t.Context(), history.Filter{})))
		same(t, []bool{true, false}, []bool{runs[0].Retried, runs[1].Retried})
		same(t, nil, mismatches(t, h))
	})
}

// reopenedFromFirstSchema undoes the later migrations, and has them run again.
func reopenedFromFirstSchema(t *testing.T, h historytest.History) historytest.History {
	must.Value(h.DB().Exec(`
			DROP INDEX flagged_records; DROP INDEX flagged_regrades; DROP INDEX runs_by_experiment_and_task;
			ALTER TABLE runs DROP COLUMN failure; ALTER TABLE regrades DROP COLUMN failure;
			ALTER TABLE runs DROP COLUMN retried; ALTER TABLE runs DROP COLUMN grading_rules;
			ALTER TABLE regrades DROP COLUMN grading_rules; DELETE FROM akbench_migrations WHERE version_id > 1`))

	store := must.Value(history.Open(t.Context(),
		history.Options{URL: h.Location().Address, ArtifactsDir: h.ArtifactsDir}))
	t.Cleanup(func() { must.OK(t, store.Close()) })
	return historytest.History{Store: store, ArtifactsDir: h.ArtifactsDir}
}
