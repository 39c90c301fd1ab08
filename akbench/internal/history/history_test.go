package history_test

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

func TestMain(m *testing.M) {
	defer pgtest.CloseShared()
	m.Run()
}

const uid = "trial@1"

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if err == nil || exitcode.Describe(err).Code != code {
		t.Fatalf("got error %v, want code %s", err, code)
	}
}

// planned runs a test on each backend with twelve cells, whose variants alternate.
func planned(t *testing.T, test func(*testing.T, historytest.History)) {
	historytest.Each(t, func(t *testing.T, h historytest.History) {
		e, cells := historytest.Plan(uid, 3, 2, "a", "b")
		must.OK(t, h.Experiments.Register(t.Context(), e, cells))
		test(t, h)
	})
}

func states(t *testing.T, h historytest.History, filter history.Filter) (got []record.State) {
	for _, run := range must.Value(history.Collect(h.Runs.Summaries(t.Context(), filter))) {
		got = append(got, run.State)
	}
	return got
}

func TestExperimentRoundTrip(t *testing.T) {
	historytest.Each(t, func(t *testing.T, h historytest.History) {
		e, cells := historytest.Plan(uid, 130, 1, "b", "a")
		e.CreatedAt, e.Planned = time.UnixMilli(1e12), len(cells)
		must.OK(t, h.Experiments.Register(t.Context(), e, cells))
		other, otherCells := historytest.Plan(uid, 200, 1, "c")
		must.OK(t, h.Experiments.Register(t.Context(), other, otherCells))

		same(t, e, must.Value(h.Experiments.Get(t.Context(), "trial")))
		same(t, cells, must.Value(h.Cells.Missing(t.Context(), uid)))
		same(t, e.Tasks[7], must.Value(h.Experiments.Task(t.Context(), "task-0007")))
		_, err := h.Experiments.Get(t.Context(), "trail")
		wantCode(t, err, "unknown_experiment")
	})
}

func TestFaultIsKeptButIsNoResult(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		must.Value(h.Finish(t.Context(), uid, 0, historytest.Fault))
		same(t, []record.State{record.InfrastructureError}, states(t, h, history.Filter{}))
		same(t, 12, len(must.Value(h.Cells.Missing(t.Context(), uid))))

		must.Value(h.Finish(t.Context(), uid, 0))
		same(t, []record.State{record.Completed}, states(t, h, history.Filter{Experiment: uid}))
		same(t, []record.State{record.InfrastructureError, record.Completed}, states(t, h, history.Filter{All: true}))
		same(t, history.Progress{Planned: 12, Finished: 1, Passed: 1, Cost: 0.25, Tokens: 1000},
			must.Value(h.Experiments.Progress(t.Context(), uid)))

		_, err := h.Finish(t.Context(), uid, 0)
		wantError(t, err, history.ErrDone)
	})
}

func TestOneOfManyClaimsWins(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		var wins atomic.Int32
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				if _, err := h.Cells.Claim(t.Context(), uid, 3, "w"); err == nil {
					wins.Add(1)
				} else if !errors.Is(err, history.ErrTaken) {
					t.Error(err)
				}
			})
		}
		group.Wait()
		same(t, 1, wins.Load())
	})
}

func TestLateResultIsRefusedAndRepeatIsHarmless(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		old := must.Value(h.Cells.Claim(t.Context(), uid, 0, "frozen"))
		must.OK(t, h.Cells.Release(t.Context(), old))
		current := must.Value(h.Cells.Claim(t.Context(), uid, 0, "other"))
		late, timely := historytest.NewRun(old), historytest.NewRun(current)
		must.OK(t, errors.Join(h.Write(late), h.Write(timely)))

		_, err := h.Cells.Accept(t.Context(), old, &late.Run)
		wantError(t, err, history.ErrLeaseLost)
		for range 2 {
			same(t, 1, must.Value(h.Cells.Accept(t.Context(), current, &timely.Run)).Finished)
		}
	})
}

func TestHalts(t *testing.T) {
	unpriced := func(r *historytest.Run) { r.Observations.Cost = record.Cost{Reason: "no prices"} }
	for name, c := range map[string]struct {
		budget history.Settings
		change func(*historytest.Run)
		runs   int
		halt   history.Halt
	}{
		"cost": {
			history.Settings{Budget: experiment.Budget{MaxCost: 0.6}}, historytest.Fail, 3, history.OverBudget,
		},
		"tokens": {
			history.Settings{Budget: experiment.Budget{MaxTokens: 2000}}, historytest.Fail, 2, history.OverBudget,
		},
		"unknown cost": {history.Settings{Budget: experiment.Budget{MaxCost: 5}}, unpriced, 1, history.Paused},
		"faults of one arm": {history.Settings{}, func(r *historytest.Run) {
			if r.AgentID == "a" {
				historytest.Fault(r)
				r.Error = "a NUL \x00 and a stray byte \xff"
			}
		}, 2*history.FaultLimit - 1, history.Paused},
	} {
		t.Run(name, func(t *testing.T) {
			planned(t, func(t *testing.T, h historytest.History) {
				must.OK(t, h.Experiments.Start(t.Context(), uid, c.budget))
				for position := range c.runs {
					must.Value(h.Finish(t.Context(), uid, position, c.change))
				}
				_, err := h.Cells.Claim(t.Context(), uid, c.runs, "w")
				wantError(t, err, history.ErrHalted)
				same(t, c.halt, must.Value(h.Experiments.Progress(t.Context(), uid)).Halt)

				must.OK(t, h.Experiments.Start(t.Context(), uid, history.Settings{}))
				must.Value(h.Cells.Claim(t.Context(), uid, c.runs, "w"))
			})
		})
	}
}

func TestRegradeAddsAndNeverRewrites(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		failed := must.Value(h.Finish(t.Context(), uid, 0, historytest.Fail))
		broken := must.Value(h.Finish(t.Context(), uid, 1, func(r *historytest.Run) {
			r.State, r.Evaluation = record.EvaluationError, &record.Evaluation{Verdict: record.VerdictEvaluatorError}
		}))
		for _, verdict := range []record.Verdict{record.VerdictPartial, record.VerdictPassed} {
			for _, r := range []*record.Run{failed, broken} {
				must.OK(t, h.Runs.AddRegrade(t.Context(), must.Value(h.Runs.Get(t.Context(), r.UID)),
					history.Regrade{Evaluation: record.Evaluation{Verdict: verdict}}))
			}
		}

		run := must.Value(h.Runs.Get(t.Context(), failed.UID))
		same(t, [3]any{true, record.VerdictFailed, 2},
			[3]any{run.Passed(), run.FirstEvaluation.Verdict, len(run.Regrades)})
		summaries := must.Value(history.Collect(h.Runs.Summaries(t.Context(), history.Filter{})))
		same(t, [3]any{2, true, true}, [3]any{len(summaries), summaries[0].Passed(), summaries[1].Passed()})
		same(t, history.Progress{Planned: 12, Finished: 2, Passed: 2, Cost: 0.5, Tokens: 2000},
			must.Value(h.Experiments.Progress(t.Context(), uid)))
		same(t, 10, len(must.Value(h.Cells.Missing(t.Context(), uid))))
		same(t, nil, mismatches(t, h))
	})
}

func TestArtifactsComeBackWhole(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		files := map[string]string{
			"empty": "", "exact": strings.Repeat("\x00", 1<<20), "long": strings.Repeat("abc", 1<<20),
		}
		run := must.Value(h.Finish(t.Context(), uid, 0, func(r *historytest.Run) { r.Files = files }))
		for name, want := range files {
			if got := must.Value(h.Files.Read(t.Context(), run, name)); string(got) != want {
				t.Errorf("%s: got %d bytes, want %d", name, len(got), len(want))
			}
		}
		for _, name := range []string{"absent", "../" + run.UID + "/long"} {
			_, err := h.Files.Open(t.Context(), run, name)
			wantError(t, err, fs.ErrNotExist)
		}
	})
}

func TestStandaloneRuns(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		store := func(name string) error {
			run := historytest.NewRun(history.Lease{
				ExperimentUID: name, RunUID: record.NewUID(),
				Cell: experiment.Cell{TaskUID: "t@1", VariantUID: "v-a"},
			})
			must.OK(t, h.Write(run))
			return h.Runs.Record(t.Context(), &run.Run, history.Task{UID: "t@1", Digest: run.Manifest.Task.Digest})
		}
		must.OK(t, errors.Join(store("adhoc/a"), store("adhoc/a")))
		same(t, 2, len(states(t, h, history.Filter{Experiment: "adhoc/a"})))
		same(t, nil, mismatches(t, h))
		wantCode(t, store(uid), "experiment_planned")
		wantCode(t, store("trial"), "experiment_planned")
	})
}

func TestDelete(t *testing.T) {
	planned(t, func(t *testing.T, h historytest.History) {
		other, cells := historytest.Plan("other@1", 1, 1, "a")
		must.OK(t, h.Experiments.Register(t.Context(), other, cells))
		kept, gone := must.Value(h.Finish(t.Context(), other.UID, 0)), must.Value(h.Finish(t.Context(), uid, 0))

		must.Value(h.Workers.Beat(t.Context(), history.Worker{ID: "w"}))
		must.Value(h.Cells.Claim(t.Context(), uid, 1, "w"))
		_, err := h.Experiments.Delete(t.Context(), uid)
		wantCode(t, err, "experiment_running")

		must.OK(t, h.Workers.Leave(t.Context(), "w"))
		same(t, 1, must.Value(h.Experiments.Delete(t.Context(), uid)))
		_, err = h.Files.Open(t.Context(), gone, record.File)
		wantError(t, err, os.ErrNotExist)
		_, err = h.Runs.Get(t.Context(), gone.UID)
		wantCode(t, err, "unknown_run")
		must.Value(h.Runs.Get(t.Context(), kept.UID))
		same(t, nil, mismatches(t, h))
	})
}
