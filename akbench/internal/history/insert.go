package history

import (
	"context"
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
func (s *Runs) stage(run *record.Run) (entry, error) {
	folder := os.DirFS(record.Dir(s.files.dir, run.UID))
	e := entry{run: run, open: func(name string) (io.ReadCloser, error) { return folder.Open(name) }, attempt: 1}
	var err error
	if e.text, err = fs.ReadFile(folder, record.File); err != nil {
		return e, err
	}
	return e, s.files.backend.settle(run)
}

// Record stores a standalone run from its folder under the artifacts directory.
// It files the run under its ExperimentUID, which must not be a planned experiment.
func (s *Runs) Record(ctx context.Context, run *record.Run, task Task) error {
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
	return s.db.write(ctx, func(tx session) error {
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
func (s *Runs) CheckStandalone(ctx context.Context, uid string) error {
	return checkStandalone(ctx, s.db.read(), uid)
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

func (s *Runs) has(ctx context.Context, uid string) (bool, error) {
	var found bool
	err := s.db.read().row(ctx, `SELECT COUNT(*) > 0 FROM runs WHERE uid = $1`, uid).Scan(&found)
	return found, err
}

func (s *Runs) insert(ctx context.Context, tx session, e entry) (Progress, error) {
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
	if err := s.files.backend.save(ctx, tx, e.run, e.open); err != nil {
		return Progress{}, err
	}
	// Last, because every worker of the experiment waits for this row.
	return tally(ctx, tx, row, e.run.Overhead())
}
