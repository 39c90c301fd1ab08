package analysis_test

import "testing"

func TestAPassThatTouchesTheRunnerIsFlagged(t *testing.T) {
	r := design{tasks: 2, play: func(r *run, task int) {
		if r.AgentID == "new" && task == 1 {
			r.Evaluation.TouchesRunner = []string{"calc.py:3"}
		}
	}}.result(t)
	wantWarning(t, r, "In 1 of the 2 runs of new, a diff that touches the test runner passed.")
}

func TestAFallbackIsFlaggedWithoutARuntime(t *testing.T) {
	r := design{tasks: 2, play: func(r *run, task int) {
		if r.AgentID == "new" && task == 1 {
			r.Observations.ModelFallback = "small for large"
		}
	}}.result(t)
	wantWarning(t, r, "another model answered")
}
