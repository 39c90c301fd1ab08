package analysis_test

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
)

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

func TestAnArmThatRanOnAnotherModelGetsNoVerdict(t *testing.T) {
	for _, test := range []struct {
		agents string
		tasks  int
		want   string
	}{{"new", 12, "unverified"}, {"old", 7, "unverified"}, {"new", 6, "better"}, {"old new", 12, "better"}} {
		r := design{tasks: 12, play: func(r *run, task int) {
			if strings.Contains(test.agents, r.AgentID) && task < test.tasks {
				r.Observations.ModelFallback = "large for small"
			}
			if r.AgentID == "old" {
				historytest.Fail(r)
			}
		}}.result(t)
		if got := r.Comparisons[0].Verdict; string(got) != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
