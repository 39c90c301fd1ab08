package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// entry is a run on its way into the history.
type entry struct {
	run     *record.Run
	text    []byte // of run_record.json
	open    opener
	cell    *int
	attempt int
}

// stage reads a finished run's folder and makes it durable, before any row points to it.
func (s *Store) stage(run *record.Run) (entry, error) {
	folder := os.DirFS(record.Dir(s.artifactsDir, run.UID))
	e := entry{run: run, open: func(name string) (io.ReadCloser, error) { return folder.Open(name) }, attempt: 1}
	var err error
	if e.text, err = fs.ReadFile(folder, record.File); err != nil {
		return e, err
	}
	return e, s.files.settle(run)
}

// Record stores a standalone run from its folder under the artifacts directory.
// It files the run under its ExperimentUID, which must not be a planned experiment.
func (s *Store) Record(ctx context.Context, run *record.Run, task Task) error {
	e, err := s.stage(run)
	if err != nil {
		return err
	}
	label := run.AgentID
	if run.RequestedModel != "" {
		label += ":" + run.RequestedModel
	}
	file := &Experiment{
		Overview: Overview{UID: run.ExperimentUID, Title: "Standalone runs", Type: Standalone, CreatedAt: run.StartedAt},
		Tasks:    []Task{task},
		Variants: []Variant{{
			UID: run.VariantUID, Label: label, Agent: run.AgentID, AgentConfig: run.AgentParameters,
			Control: run.Control, ConfigHash: run.Manifest.ConfigHash,
		}},
	}
	return s.write(ctx, func(tx session) error {
		if err := checkStandalone(ctx, tx, file.UID); err != nil {
			return err
		}
		if _, err := addExperiment(ctx, tx, file, 0); err != nil {
			return err
		}
		if err := addMembers(ctx, tx, file); err != nil {
			return err
		}
		_, err := s.insert(ctx, tx, e)
		return err
	})
}

// CheckStandalone returns the error with which Record would refuse to file a
// run under uid, so that a caller can learn it before paying for the run.
func (s *Store) CheckStandalone(ctx context.Context, uid string) error {
	return checkStandalone(ctx, s.read(), uid)
}

func checkStandalone(ctx context.Context, q session, uid string) error {
	planned, err := list(ctx, q, scalar[string], `SELECT uid FROM experiments WHERE type <> $1`, Standalone)
	// Under its bare id, the run would be found in the experiment's place.
	if slices.ContainsFunc(planned, func(other string) bool {
		return other == uid || strings.HasPrefix(other, uid+"@")
	}) {
		return exitcode.New("experiment_planned", "%s is a planned experiment, and a standalone run would bias it", uid).
			WithHint("file the run under another name")
	}
	return err
}

// Accept stores the run that holds a lease, from its folder under the artifacts
// directory, and ends the lease. A scored run becomes the cell's one result.
// Accept halts the experiment if the run used up its budget or its patience
// with faults. It waits out an outage, and may be repeated after an error.
func (s *Store) Accept(ctx context.Context, lease Lease, run *record.Run) (Progress, error) {
	e, err := s.stage(run)
	if err != nil {
		return Progress{}, err
	}
	e.cell = &lease.Position
	var p Progress
	err = s.Persist(ctx, func(ctx context.Context) (err error) {
		p, err = s.accept(ctx, lease, e)
		return err
	})
	return p, err
}

func (s *Store) accept(ctx context.Context, lease Lease, e entry) (p Progress, err error) {
	run := e.run
	err = s.write(ctx, func(tx session) error {
		err := tx.row(ctx, `
			UPDATE cells SET done = $4, attempts = attempts + 1, run_uid = NULL, worker_id = NULL
			WHERE experiment_uid = $1 AND position = $2 AND run_uid = $3 AND NOT done RETURNING attempts`,
			lease.ExperimentUID, lease.Position, run.UID, run.State.Scored()).Scan(&e.attempt)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrLeaseLost
		} else if err != nil {
			return err
		}
		if p, err = s.insert(ctx, tx, e); err != nil {
			return err
		}
		return haltIfDue(ctx, tx, &p, run)
	})
	if errors.Is(err, ErrLeaseLost) {
		// An earlier try may have committed without our hearing of it.
		if stored, err := s.hasRun(ctx, run.UID); err != nil {
			return p, err
		} else if stored {
			return s.Progress(ctx, lease.ExperimentUID)
		}
	}
	return p, err
}

func (s *Store) hasRun(ctx context.Context, uid string) (bool, error) {
	var found bool
	err := s.read().row(ctx, `SELECT COUNT(*) > 0 FROM runs WHERE uid = $1`, uid).Scan(&found)
	return found, err
}

func (s *Store) insert(ctx context.Context, tx session, e entry) (Progress, error) {
	row := summarize(e.run)
	values := append(row.fields(), e.cell, e.attempt, row.State.Scored(), manifest.Bytes(e.text))
	err := tx.exec(ctx, `INSERT INTO runs (`+summaryColumns+`, cell, attempt, is_result, record_checksum) VALUES `+
		placeholders(0, len(values)), values...)
	if err != nil {
		return Progress{}, err
	}
	if err := tx.exec(ctx, `INSERT INTO records (run_uid, document) VALUES ($1, $2)`, row.UID,
		string(e.text)); err != nil {
		return Progress{}, err
	}
	if err := s.files.save(ctx, tx, e.run, e.open); err != nil {
		return Progress{}, err
	}
	// Last, because every worker of the experiment waits for this row.
	return tally(ctx, tx, row, e.run.Discarded)
}

// haltIfDue halts the experiment if run was the one too many, and updates p to match.
func haltIfDue(ctx context.Context, tx session, p *Progress, run *record.Run) error {
	faults, err := countFaults(ctx, tx, run)
	if err != nil || p.Halt != "" {
		return err
	}
	usedModel := run.State == record.Completed && !run.Control
	switch {
	case p.overspent() != "":
		p.Halt, p.HaltReason = OverBudget, p.overspent()
	case usedModel && p.MaxCost > 0 && run.Observations.Cost.USD == nil:
		p.Halt, p.HaltReason = Paused, fmt.Sprintf("%s has no cost, so the budget cannot be kept: %s", run.UID,
			run.Observations.Cost.Reason)
	case usedModel && p.MaxTokens > 0 && run.Observations.TokenUsage == nil:
		p.Halt, p.HaltReason = Paused, fmt.Sprintf("%s has no token count, so the budget cannot be kept", run.UID)
	case faults >= FaultLimit:
		// PostgreSQL's text cannot hold a NUL, and an agent's error may.
		last := strings.ToValidUTF8(strings.ReplaceAll(run.Error, "\x00", ""), "")
		p.Halt, p.HaltReason = Paused, fmt.Sprintf("%d runs of %s in a row ended without a result; the last: %s",
			faults, run.AgentID, last)
	default:
		return nil
	}
	return halt(ctx, tx, run.ExperimentUID, p.Halt, p.HaltReason)
}

// countFaults returns how many runs in a row of run's variant have now ended without a result.
func countFaults(ctx context.Context, tx session, run *record.Run) (faults int, err error) {
	const variant = ` WHERE experiment_uid = $1 AND uid = $2`
	switch {
	case run.State.Scored():
		err = tx.exec(ctx, `UPDATE variants SET faults = 0`+variant+` AND faults > 0`, run.ExperimentUID, run.VariantUID)
	case run.State != record.Cancelled:
		err = tx.row(ctx, `UPDATE variants SET faults = faults + 1`+variant+` RETURNING faults`, run.ExperimentUID,
			run.VariantUID).Scan(&faults)
	}
	return faults, err
}
