package history

import (
	"context"
	"encoding/json"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// Regrade is a later grading of a run's stored diff.
type Regrade struct {
	At time.Time `json:"at"`
	// TaskDigest identifies the task, tests included, that did the grading.
	TaskDigest   string            `json:"task_digest"`
	GradingRules int               `json:"grading_rules"`
	Evaluation   record.Evaluation `json:"evaluation"`
}

// storedRegrade is a row of regrades. Its fields are nil where a join found none.
type storedRegrade struct {
	taskDigest, checksum *string
	verdict              *record.Verdict
	failure              *record.FailureKind
	score                *float64
	passed, total, rules *int
	text                 []byte
}

const regradeColumns = `g.task_digest, g.verdict, g.score, g.tests_passed, g.tests_total, g.grading_rules,
	g.failure, g.checksum, g.document`

func (r *storedRegrade) fields() []any {
	return []any{&r.taskDigest, &r.verdict, &r.score, &r.passed, &r.total, &r.rules, &r.failure, &r.checksum, &r.text}
}

func (r *storedRegrade) decode() (regrade Regrade, err error) {
	regrade.GradingRules = record.FirstGradingRules
	err = json.Unmarshal(r.text, &regrade)
	return regrade, err
}

// AddRegrade adds a grading to a run, which must be the latest of its cell. A
// run whose first grading broke thereby becomes the cell's result, unless the
// cell is being run again: that gives ErrTaken.
func (s *Runs) AddRegrade(ctx context.Context, run Run, regrade Regrade) error {
	text, err := json.Marshal(regrade)
	if err != nil {
		return err
	}
	return s.db.write(ctx, func(tx session) error {
		rescued := !run.State.Scored()
		if rescued {
			if err := markDone(ctx, tx, run); err != nil {
				return err
			}
		}
		e := regrade.Evaluation
		// The number makes two regrades at once collide, rather than count twice.
		err := tx.exec(ctx, `
			INSERT INTO regrades (run_uid, number, task_digest, verdict, score, tests_passed, tests_total, grading_rules,
				failure, document, checksum)
			VALUES `+placeholders(0, 11),
			run.UID, len(run.Regrades)+1, regrade.TaskDigest, e.Verdict, e.Score, e.Passed, e.Total, regrade.GradingRules,
			run.FailureBy(&e), string(text), manifest.Bytes(text))
		if err != nil {
			return err
		}
		return tx.exec(ctx, `
			UPDATE experiments SET passed = passed + $2, finished = finished + $3, unpriced = unpriced + $4, uncounted = uncounted + $5,
				cost = cost + $6, tokens = tokens + $7
			WHERE uid = $1`,
			run.ExperimentUID, count(e.Verdict == record.VerdictPassed)-count(run.Passed()), count(rescued),
			count(rescued && run.Observations.Cost.USD == nil), count(rescued && run.Observations.TokenUsage == nil),
			e.JudgesSpend().CostUSD, e.JudgesSpend().Tokens)
	})
}

// markDone makes a stored run the result of its cell, if it has one.
func markDone(ctx context.Context, tx session, run Run) error {
	var cell *int
	var attempt int
	if err := tx.row(ctx, `SELECT cell, attempt FROM runs WHERE uid = $1`, run.UID).Scan(&cell, &attempt); err != nil ||
		cell == nil {
		return err
	}
	marked, err := tx.changed(ctx, `
		UPDATE cells SET done = TRUE
		WHERE experiment_uid = $1 AND position = $2 AND attempts = $3 AND NOT done AND worker_id IS NULL`,
		run.ExperimentUID, *cell, attempt)
	if err == nil && !marked {
		return ErrTaken
	}
	return err
}
