package history

import "context"

// HasFlaggedRuns reports whether any run of an experiment was answered by another model, or touches
// the test runner. It searches for those keys, which records omit when empty, and decodes nothing.
func (s *Store) HasFlaggedRuns(ctx context.Context, experiment string) (flagged bool, err error) {
	const query = `SELECT EXISTS (SELECT 1 FROM runs r
		JOIN records d ON d.run_uid = r.uid
		LEFT JOIN regrades g ON g.run_uid = r.uid
		WHERE r.experiment_uid = $1 AND (d.document LIKE $2 OR d.document LIKE $3 OR g.document LIKE $3))`
	err = s.read().row(ctx, query, experiment, `%"model_fallback"%`, `%"touches_runner"%`).Scan(&flagged)
	return flagged, err
}
