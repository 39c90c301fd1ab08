package record

import "github.com/rigkit-dev/rigkit/shared/exitcode"

// ErrNotPassed is a sound measurement that found the task unsolved.
const ErrNotPassed exitcode.Kind = "not_passed"

// Err is nil for a pass.
func (v Verdict) Err() error {
	switch {
	case v == VerdictPassed:
		return nil
	case v.Broken():
		return exitcode.New("measurement_broke", "the grading ended as %s", v).
			WithHint(`check the task with "akbench dataset validate --verify"`)
	default:
		return ErrNotPassed.New("the verdict is %s", v).WithHint("read the evaluation's details")
	}
}

// Err is nil for a run that completed.
func (s State) Err() error {
	switch s {
	case Completed:
		return nil
	case Cancelled:
		return exitcode.New("interrupted", "the run was cancelled").WithHint("run the command again").
			WithStatus(exitcode.Interrupted)
	default:
		return exitcode.New("run_not_completed", "the run ended as %s", s).
			WithHint("read the record and the logs in the run's folder")
	}
}
