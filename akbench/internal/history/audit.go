package history

import (
	"context"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// An Audit is what a check of the history found.
type Audit struct {
	Checked int `json:"runs_checked"`
	// Run and Artifacts are given when one run was asked for.
	Run        string          `json:"run,omitempty"`
	Artifacts  []ArtifactCheck `json:"artifacts,omitempty"`
	Mismatches []Mismatch      `json:"mismatches"`
}

// Audit verifies one run or, if runUID is empty, every run and every plan.
func (s *Store) Audit(ctx context.Context, runUID string, onRun func(checked int)) (Audit, error) {
	a := Audit{Run: runUID}
	for run, err := range s.Verify(ctx, Filter{Run: runUID}) {
		if err != nil {
			return a, err
		}
		a.Checked++
		a.Mismatches = append(a.Mismatches, run.Mismatches...)
		if runUID != "" {
			a.Artifacts = run.Artifacts
		}
		onRun(a.Checked)
	}
	if runUID == "" {
		plans, err := s.VerifyPlans(ctx)
		a.Mismatches = append(a.Mismatches, plans...)
		return a, err
	}
	if a.Checked == 0 {
		return a, UnknownRun(runUID)
	}
	return a, nil
}

// Err is nil if all is as it was recorded.
func (a Audit) Err() error {
	if len(a.Mismatches) == 0 {
		return nil
	}
	return exitcode.New("history_mismatch", "the history does not match what was recorded, in %s",
		output.Count(len(a.Mismatches), "place")).
		WithHint(`restore those from a backup, or remove their experiment with "akbench history delete"`)
}
