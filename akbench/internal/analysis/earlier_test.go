package analysis_test

import (
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/stats"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestAgainstAnEarlierRound(t *testing.T) {
	h := historytest.Open(t, history.SQLite)
	round := func(uid, agent string, runs int, changes ...func(*historytest.Run)) *history.Experiment {
		e, cells := historytest.Plan(uid, 7, 1, agent)
		must.OK(t, h.Experiments.Register(t.Context(), e, cells))
		for _, c := range cells[:runs] {
			must.Value(h.Finish(t.Context(), uid, c.Position, changes...))
		}
		return must.Value(h.Experiments.Get(t.Context(), uid))
	}
	first, cut := round("e@1", "small", 7), round("e@1#2", "small", 6, historytest.Fail)
	// The only variant is its own counterpart, whatever its label.
	renamed := round("e@2", "large", 7, historytest.Fail)
	for later, want := range map[*history.Experiment]stats.Verdict{renamed: stats.Worse, cut: stats.Inconclusive} {
		r := must.Value(analysis.LoadAgainst(t.Context(), h.Store, later, first, analysis.Options{}))
		if c := r.Comparisons[0]; c.Verdict != want || *c.Difference != -1 || *c.P > stats.Alpha {
			t.Errorf("%s, want %s: %s", later.UID, want, r.Answer)
		}
	}

	renamed.Chosen = &experiment.Chosen{By: []string{first.UID}}
	_, err := analysis.LoadAgainst(t.Context(), h.Store, renamed, first, analysis.Options{})
	if err == nil || exitcode.Describe(err).Code != "tasks_chosen" {
		t.Errorf("against the runs that chose its tasks: %v", err)
	}
}
