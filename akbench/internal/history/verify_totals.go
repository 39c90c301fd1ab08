package history

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// isScored is the SQL condition that the run r is a result.
const isScored = `r.is_result OR EXISTS (SELECT 1 FROM regrades g WHERE g.run_uid = r.uid)`

// selectTotals gives each experiment's running totals, and the same as its rows
// add up. What a run spent on its discarded tries and its judges is only in its record and
// regrades, so the row repeats for each of those. It is one statement, so that an experiment
// that is running is seen at one moment.
const selectTotals = `
	SELECT e.uid, e.planned, e.finished, e.passed, e.cost, e.tokens, e.unpriced, e.uncounted,
		(SELECT COUNT(*) FROM cells c WHERE c.experiment_uid = e.uid),
		COALESCE(s.finished, 0), COALESCE(s.passed, 0), COALESCE(s.cost, 0), COALESCE(s.tokens, 0), COALESCE(s.unpriced, 0), COALESCE(s.uncounted, 0),
		retried.document
	FROM experiments e
	LEFT JOIN (
		SELECT experiment_uid, COUNT(*) FILTER (WHERE scored) AS finished, COUNT(*) FILTER (WHERE verdict = 'passed') AS passed,
			SUM(cost) AS cost, CAST(SUM(tokens) AS BIGINT) AS tokens,
			COUNT(*) FILTER (WHERE scored AND cost IS NULL) AS unpriced, COUNT(*) FILTER (WHERE scored AND tokens IS NULL) AS uncounted
		FROM (
			SELECT experiment_uid, cost, tokens, (` + isScored + `) AS scored, COALESCE(
				(SELECT verdict FROM regrades g WHERE g.run_uid = r.uid ORDER BY number DESC LIMIT 1),
				CASE WHEN state = 'completed' THEN verdict END) AS verdict
			FROM runs r
		) graded GROUP BY experiment_uid
	) s ON s.experiment_uid = e.uid
	LEFT JOIN (
		SELECT r.experiment_uid, d.document FROM records d JOIN runs r ON r.uid = d.run_uid WHERE d.document LIKE '%"discarded":%'
			OR d.document LIKE '%"judgements":%'
		UNION ALL
		SELECT r.experiment_uid, g.document FROM regrades g JOIN runs r ON r.uid = g.run_uid WHERE g.document LIKE '%"judgements":%'
	) retried ON retried.experiment_uid = e.uid
	ORDER BY e.uid`

// A totalsCheck holds an experiment's totals as they are stored, and as its rows add up.
type totalsCheck struct {
	uid           string
	stored, added Progress
	retried       []byte // a record with overhead, or a regrade, which has its evaluation under the same key; or nil
}

func (r *totalsCheck) fields() []any {
	return slices.Concat([]any{&r.uid}, r.stored.totals(), r.added.totals(), []any{&r.retried})
}

// verifyTotals compares each experiment's running totals with its rows.
func (s verifier) verifyTotals(ctx context.Context) (mismatches []Mismatch, err error) {
	var all []totalsCheck
	for row, err := range stream(ctx, s.read(), (*totalsCheck).fields, selectTotals) {
		if err != nil {
			return nil, err
		}
		if len(all) == 0 || all[len(all)-1].uid != row.uid {
			all = append(all, row)
		}
		var run record.Run
		_ = json.Unmarshal(row.retried, &run) // Verify names a damaged record
		added := &all[len(all)-1].added
		added.Cost, added.Tokens = added.Cost+run.Overhead().CostUSD, added.Tokens+run.Overhead().Tokens
	}
	for _, r := range all {
		mismatches = append(mismatches, r.mismatches()...)
	}
	return mismatches, nil
}

func (r *totalsCheck) mismatches() (found []Mismatch) {
	// The same costs, added in another order, differ in the last digits.
	if math.Abs(r.stored.Cost-r.added.Cost) <= 1e-9*r.added.Cost {
		r.added.Cost = r.stored.Cost
	}
	stored, added := r.stored.totals(), r.added.totals()
	for i, column := range strings.Split(totalColumns, ", ") {
		if got, want := plain(stored[i]), plain(added[i]); got != want {
			found = append(found,
				planMismatch(r.uid, "experiments."+column, fmt.Sprintf("is %v, but its rows add up to %v", got, want)))
		}
	}
	return found
}
