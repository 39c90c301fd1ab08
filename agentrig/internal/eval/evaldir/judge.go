package evaldir

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/judge"
)

// LoadRubric returns the rubric of the repository at root, or the bundled one if it has none.
func LoadRubric(root string) (*judge.Rubric, error) {
	r := judge.NewRubric()
	if _, err := Axes.Load(root, r); err != nil {
		return nil, err
	}
	if err := r.Validate(); err != nil {
		return nil, Axes.Invalid(err)
	}
	return r, nil
}

// LoadCalibrationSet reads the calibration set of the repository at root, or the bundled one if it has none.
// It refuses one that proves nothing.
func LoadCalibrationSet(root string, r *judge.Rubric) ([]judge.CalibrationTrial, error) {
	set, err := judge.LoadCalibrationSet(filepath.Join(root, Calibration), r)
	if err == nil && len(set) == 0 {
		set, err = bundledCalibrationSet(r)
	}
	if err == nil && !judge.CanCalibrate(set) {
		return nil, exitcode.New("invalid_calibration",
			"%s needs at least %d labels, with two or more different scores", Calibration, judge.MinLabels).
			WithHint(`add labelled trials there; "agentrig eject calibration" writes out a starter set`)
	}
	return set, err
}

func bundledCalibrationSet(r *judge.Rubric) ([]judge.CalibrationTrial, error) {
	scratch, err := Unpack(Calibration)
	if err != nil {
		return nil, err
	}
	defer scratch.Close() //nolint:errcheck // a later run tries again
	return judge.LoadCalibrationSet(filepath.Join(scratch.Dir, Calibration), r)
}

// SaveCalibration stores the results of one run.
func SaveCalibration(root string, results []judge.CalibrationResult, now time.Time) error {
	for _, r := range results {
		r.Timestamp = state.Timestamp(now)
		if _, err := Store(root, CalibrationResults, Name(r.JudgeModel, r.InstanceID), now,
			r); err != nil {
			return err
		}
	}
	return nil
}

// CalibrationError returns an error if any judge falls short.
func CalibrationError(s judge.CalibrationStatus) error {
	for _, j := range s.Judges {
		if !j.OK {
			return exitcode.New("judge_not_calibrated",
				"the judge %s agrees with %.1f%% of %d labels; it needs %.0f%% of %d or more",
				j.Judge, 100*j.Agreement, j.Labels, 100*judge.MinAgreement, judge.MinLabels).
				WithHint(`correct wrong labels and run "agentrig eval --calibrate", or use another judge `+
					"and delete this one's files in %s", CalibrationResults)
		}
	}
	return nil
}

// LoadCalibrationStatus sums up the saved results of the repository at root.
func LoadCalibrationStatus(root string) (judge.CalibrationStatus, error) {
	all, skipped, err := ReadAll(root, CalibrationResults, func(r *judge.CalibrationResult) error {
		if r.SchemaVersion > judge.CalibrationVersion {
			return fmt.Errorf("version %d %w", r.SchemaVersion, ErrNewer)
		}
		return nil
	})
	status := judge.Summarise(all)
	status.Skipped = skipped
	return status, err
}
