package history

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
)

// Samples returns what past results say about the time and cost of an agent's runs.
func (s *Runs) Samples(ctx context.Context, agentID string) ([]experiment.Sample, error) {
	type row struct {
		experiment.Sample
		variant Variant
	}
	rows, err := list(ctx, s.db.read(), func(r *row) []any {
		return []any{document{&r.variant}, &r.TaskUID, &r.Runs, &r.Seconds, &r.Priced, &r.Cost}
	}, `
		SELECT v.document, task_uid, runs, seconds, priced, cost FROM (
			SELECT experiment_uid, variant_uid, task_uid, COUNT(*) AS runs,
				CAST(SUM(finished_at - started_at) AS DOUBLE PRECISION) / 1000 AS seconds,
				COUNT(cost) AS priced, COALESCE(SUM(cost), 0) AS cost
			FROM runs WHERE agent_id = $1 AND is_result GROUP BY experiment_uid, variant_uid, task_uid
		) sums JOIN variants v ON v.experiment_uid = sums.experiment_uid AND v.uid = sums.variant_uid`,
		agentID)
	samples := make([]experiment.Sample, len(rows))
	for i, r := range rows {
		r.Model, _ = r.variant.AgentConfig["model"].(string)
		samples[i] = r.Sample
	}
	return samples, err
}
