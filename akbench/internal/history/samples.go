package history

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// Samples returns what past results say about the success, time and cost of an agent's runs.
func (s *Runs) Samples(ctx context.Context, agentID string) ([]experiment.Sample, error) {
	type row struct {
		experiment.Sample
		variant Variant
	}
	rows, err := list(ctx, s.db.read(), func(r *row) []any {
		return []any{
			document{&r.variant}, &r.Experiment, &r.TaskUID, &r.Runs, &r.Passed, &r.Seconds, &r.Priced, &r.Cost,
			&r.CostSquares,
		}
	}, `
		SELECT v.document, v.experiment_uid, task_uid, runs, passed, seconds, priced, cost, squares FROM (
			SELECT experiment_uid, variant_uid, task_uid, COUNT(*) AS runs,
				COUNT(*) FILTER (WHERE COALESCE(
					(SELECT g.verdict FROM regrades g WHERE g.run_uid = runs.uid ORDER BY g.number DESC LIMIT 1),
					CASE WHEN state = $2 THEN verdict END) = $3) AS passed,
				CAST(SUM(finished_at - started_at) AS DOUBLE PRECISION) / 1000 AS seconds,
				COUNT(cost) AS priced, COALESCE(SUM(cost), 0) AS cost, COALESCE(SUM(cost * cost), 0) AS squares
			FROM runs WHERE agent_id = $1 AND is_result GROUP BY experiment_uid, variant_uid, task_uid
		) sums JOIN variants v ON v.experiment_uid = sums.experiment_uid AND v.uid = sums.variant_uid`,
		agentID, record.Completed, record.VerdictPassed)
	samples := make([]experiment.Sample, len(rows))
	for i, r := range rows {
		r.Model, _ = r.variant.AgentConfig["model"].(string)
		samples[i] = r.Sample
	}
	return samples, err
}
