package history_test

import (
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func copyAll(t *testing.T, from, to historytest.History) history.Copied {
	return must.Value(from.Copy(t.Context(), to.Store, func(history.Copied) {}))
}

func other(t *testing.T, h historytest.History) historytest.History {
	if h.Location().Backend == history.SQLite {
		return historytest.Open(t, history.PostgreSQL)
	}
	return historytest.Open(t, history.SQLite)
}

func TestCopyIsCompleteAndRepeatable(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		ctx, target := t.Context(), other(t, h)
		must.Value(h.Finish(ctx, uid, 0, historytest.Fault))
		failed := must.Value(h.Finish(ctx, uid, 0, historytest.Fail))
		must.Value(h.Finish(ctx, uid, 1, historytest.Fault))
		same(t, history.Copied{Experiments: 1, Runs: 3}, copyAll(t, h, target))

		must.Value(h.Finish(ctx, uid, 1))
		must.OK(t, h.Runs.AddRegrade(ctx, must.Value(h.Runs.Get(ctx, failed.UID)),
			history.Regrade{At: time.Now(), Evaluation: record.Evaluation{Verdict: record.VerdictPassed}}))
		same(t, history.Copied{Experiments: 1, Runs: 1, Present: 3, Regrades: 1}, copyAll(t, h, target))
		same(t, history.Copied{Experiments: 1, Present: 4}, copyAll(t, h, target))
		same(t, history.Copied{Experiments: 1, Present: 4}, copyAll(t, target, h))

		all := history.Filter{All: true}
		same(t, must.Value(h.Experiments.Get(ctx, uid)), must.Value(target.Experiments.Get(ctx, uid)))
		same(t, must.Value(history.Collect(h.Runs.Records(ctx, all))), must.Value(history.Collect(target.Runs.Records(ctx, all))))
		same(t, nil, mismatches(t, target))
	})
}

func TestCopyLeavesOutDamageAndClashes(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		ctx, target := t.Context(), other(t, h)
		copyAll(t, h, target)
		theirs := must.Value(target.Finish(ctx, uid, 0, historytest.Fail))
		for position := range 3 {
			must.Value(h.Finish(ctx, uid, position))
		}
		must.Value(h.DB().Exec(`UPDATE runs SET cost = 0 WHERE cell = 1`))
		for agent, store := range map[string]historytest.History{"a": h, "b": target} {
			e, cells := historytest.Plan("twin@1", 1, 1, agent)
			must.OK(t, store.Experiments.Register(ctx, e, cells))
		}

		copied := copyAll(t, h, target)
		same(t, [2]int{1, 3}, [2]int{copied.Runs, len(copied.Skipped)})
		same(t, theirs.UID, must.Value(history.Collect(target.Runs.Summaries(ctx, history.Filter{})))[0].UID)
		same(t, nil, mismatches(t, target))
	})
}

func TestCopyLeavesOutAnEditedPlan(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		must.Value(h.DB().Exec(`UPDATE variants SET document = replace(document, '"label":"a"', '"label":"b"')`))
		copied := copyAll(t, h, other(t, h))
		same(t, [2]int{0, 1}, [2]int{copied.Experiments, len(copied.Skipped)})
	})
}
