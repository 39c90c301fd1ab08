package history

import (
	"context"
	"fmt"
	"iter"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Runs holds the runs' records and their later gradings.
type Runs struct {
	db    *database
	files *Files
}

// Run is a stored run as it now stands: its State, Evaluation and GradingRules are those of
// the latest grading.
type Run struct {
	*record.Run
	// FirstEvaluation and Regrades are set once the run has been regraded.
	FirstEvaluation *record.Evaluation `json:"first_evaluation,omitempty"`
	Regrades        []Regrade          `json:"regrades,omitempty"`
}

// Get returns one run.
func (s *Runs) Get(ctx context.Context, uid string) (Run, error) {
	if uid != "" {
		for run, err := range s.Records(ctx, Filter{Run: uid, All: true}) {
			return run, err
		}
	}
	return Run{}, UnknownRun(uid)
}

// UnknownRun returns the error for a uid that the history lacks.
func UnknownRun(uid string) error {
	return exitcode.New("unknown_run", "the history has no run %q", uid).
		WithHint(`list the runs with "akbench history runs"`)
}

// Records streams whole runs, in the order of Summaries.
func (s *Runs) Records(ctx context.Context, filter Filter) iter.Seq2[Run, error] {
	return concurrent.MapInOrder(s.rows(ctx, filter), (*storedRun).decode)
}

// storedRun is all that the tables hold of a run, unchecked.
type storedRun struct {
	Summary
	cell     *int
	attempt  int
	isResult bool
	checksum string
	text     []byte
	regrades []storedRegrade
}

func (r *storedRun) decode() (Run, error) {
	rec, err := record.Parse(r.text)
	if err != nil {
		return Run{}, fmt.Errorf("%s: %w", r.UID, err)
	}
	run := Run{Run: rec}
	for _, stored := range r.regrades {
		regrade, err := stored.decode()
		if err != nil {
			return Run{}, fmt.Errorf("%s: %w", r.UID, err)
		}
		run.Regrades = append(run.Regrades, regrade)
	}
	if n := len(run.Regrades); n > 0 {
		run.FirstEvaluation, run.Evaluation = run.Evaluation, &run.Regrades[n-1].Evaluation
		run.GradingRules = run.Regrades[n-1].GradingRules
		run.State, run.FailureClass, run.Error = record.Completed, "", ""
	}
	return run, nil
}

// rows streams runs with their regrades, which the join gives in adjacent rows.
func (s *Runs) rows(ctx context.Context, filter Filter) iter.Seq2[*storedRun, error] {
	type row struct {
		storedRun
		regrade storedRegrade
	}
	fields := func(r *row) []any {
		return append(append(r.fields(), &r.cell, &r.attempt, &r.isResult, &r.checksum, &r.text), r.regrade.fields()...)
	}
	where, args := filter.where()
	query := `SELECT r.*, d.document, ` + regradeColumns + `
		FROM (SELECT ` + summaryColumns + `, cell, attempt, is_result, record_checksum FROM runs) r
		LEFT JOIN records d ON d.run_uid = r.uid
		LEFT JOIN regrades g ON g.run_uid = r.uid` + where + filter.order() + `, g.number`
	return func(yield func(*storedRun, error) bool) {
		var current *storedRun
		for r, err := range stream(ctx, s.db.read(), fields, query, args...) {
			if err != nil {
				yield(nil, err)
				return
			}
			if current == nil || current.UID != r.UID {
				if current != nil && !yield(current, nil) {
					return
				}
				current = &r.storedRun
			}
			if r.regrade.text != nil {
				current.regrades = append(current.regrades, r.regrade)
			}
		}
		if current != nil {
			yield(current, nil)
		}
	}
}
