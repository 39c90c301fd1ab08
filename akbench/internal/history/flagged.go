package history

import "context"

// AnyFlagged reports whether any run of an experiment was answered by another model, touches the test runner
// or has behaviour checks. Records omit those keys when empty.
// The conditions are those of two partial indexes, so no record is read.
func (s *Runs) AnyFlagged(ctx context.Context, experiment string) (flagged bool, err error) {
	const query = `SELECT EXISTS (SELECT 1 FROM runs WHERE experiment_uid = $1 AND uid IN (
		SELECT run_uid FROM records WHERE document LIKE '%"model_fallback"%' OR document LIKE '%"touches_runner"%'
			OR document LIKE '%"checks"%'
		UNION ALL SELECT run_uid FROM regrades WHERE document LIKE '%"touches_runner"%'
			OR document LIKE '%"checks"%'))`
	err = s.db.read().row(ctx, query, experiment).Scan(&flagged)
	return flagged, err
}
