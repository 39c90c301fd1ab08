package analysis_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/stats"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

type run = historytest.Run

// design is an experiment to make up. Every run passes unless play changes it.
type design struct {
	tasks, repetitions int
	agents             []string
	plan               func(*history.Experiment)
	play               func(r *run, task int)
	resume             func(r *run, task int) // plays the cells that are then missing
	only               int                    // cells to run; 0 for all
	options            analysis.Options
}

func (d design) result(t *testing.T) *analysis.Result {
	t.Helper()
	h := historytest.Open(t, history.SQLite)
	if d.agents == nil {
		d.agents = []string{"old", "new"}
	}
	e, cells := historytest.Plan("e@1", d.tasks, max(1, d.repetitions), d.agents...)
	if d.plan != nil {
		d.plan(e)
	}
	must.OK(t, h.Experiments.Register(t.Context(), e, cells))
	if d.only > 0 {
		cells = cells[:d.only]
	}
	finish := func(cells []experiment.Cell, play func(*run, int)) {
		for _, c := range cells {
			task, _ := strconv.Atoi(c.TaskUID[len("task-"):len("task-0000")])
			must.OK(t, h.Experiments.Start(t.Context(), e.UID, history.Settings{})) // faults in a row pause it
			must.Value(h.Finish(t.Context(), e.UID, c.Position, func(r *run) { play(r, task) }))
		}
	}
	finish(cells, d.play)
	if d.resume != nil {
		finish(must.Value(h.Cells.Missing(t.Context(), e.UID)), d.resume)
	}
	e, err := h.Experiments.Get(t.Context(), "e")
	must.OK(t, err)
	result, err := analysis.Load(t.Context(), h.Store, e, d.options)
	must.OK(t, err)
	return result
}

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func verdicts(r *analysis.Result) string {
	var all []string
	for _, c := range r.Comparisons {
		all = append(all, string(c.Verdict))
	}
	return strings.Join(all, " ")
}

func wantWarning(t *testing.T, r *analysis.Result, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(r.Warnings, "\n"), part) {
		t.Errorf("no warning holds %q: %q", part, r.Warnings)
	}
}

func oldFails(r *run, _ int) {
	if r.AgentID == "old" {
		historytest.Fail(r)
	}
}

func TestReferenceFixture(t *testing.T) {
	passes := map[string][]int{"new": {5, 4, 3, 5, 1, 2, 4, 3}, "old": {2, 2, 2, 5, 2, 0, 3, 0}}
	r := design{tasks: 8, repetitions: 5, options: analysis.Options{K: 3}, play: func(r *run, task int) {
		if r.Repetition > passes[r.AgentID][task] {
			historytest.Fail(r)
		}
	}}.result(t)

	a, c := r.Arms[1], r.Comparisons[0]
	check(t, "arm", []float64{a.Success.Mean, a.Success.Interval.Low, *a.PassAtK, *a.PassAllK, *a.CostPerSolve.Value},
		[]float64{0.675, 0.345484, 0.9375, 0.375, 40 * 0.25 / 27})
	check(t, "comparison", []float64{*c.Difference, c.Interval.Low, c.Interval.High, *c.P},
		[]float64{0.275, -0.100620, 0.540620, 0.0625})
	check(t, "answer", r.Answer,
		"It is inconclusive whether new is better or worse than old: +28 points in success over 8 tasks (95% "+
			"interval -10 to +54, p = 0.062).")
	check(t, "warnings", r.Warnings, nil)
}

func TestEachMetricHasItsOwnVerdict(t *testing.T) {
	d := design{tasks: 8, play: func(r *run, task int) {
		oldFails(r, task)
		if r.AgentID == "new" {
			r.Observations.Cost.USD, r.Timings.AgentSeconds = new(0.5), 10
		}
	}}
	r := d.result(t)
	check(t, "success, cost, tokens, time", verdicts(r), "better worse inconclusive better")
	check(t, "changes", []string{r.Comparisons[1].Change(), r.Comparisons[3].Change()}, []string{"+100%", "-80%"})
	check(t, "Holm over the three amounts", *r.Comparisons[1].P, 3*2.0/256)

	for _, c := range []struct{ verdict, metric, code string }{
		{"worse", metrics.Success, ""}, {"worse", metrics.Cost, "verdict_worse"},
		{"inconclusive", metrics.Tokens, "verdict_inconclusive"},
	} {
		gate, err := analysis.NewGate(analysis.GateOptions{FailOn: []string{c.verdict}, Metrics: []string{c.metric}})
		must.OK(t, err)
		code := ""
		if err := gate.Check(r); err != nil {
			code = exitcode.Describe(err).Code
		}
		check(t, c.metric, code, c.code)
	}

	d.options.Baseline = "new"
	check(t, "reversed", verdicts(d.result(t)), "worse better inconclusive worse")
}

func TestSeveralVariantsShareTheRisk(t *testing.T) {
	r := design{tasks: 6, agents: []string{"old", "a", "b"}, play: oldFails}.result(t)
	c := r.Of(metrics.Success)[0]
	check(t, "p before and after Holm", []float64{*c.UnadjustedP, *c.P}, []float64{0.03125, 0.0625})
	check(t, "note", c.Reason, "p is adjusted for 2 comparisons (0.031 alone); the interval is not")
	check(t, "answer", r.Answer, "Against the baseline old, success is inconclusive for each of the 2 other variants.")
}

func TestTheAnswerKeepsLabelsWithCommasApart(t *testing.T) {
	r := design{tasks: 10, agents: []string{"old", "a", "b", "c"}, plan: func(e *history.Experiment) {
		for i, label := range []string{"x=off, y=off", "x=on, y=off", "x=off, y=on", "x=on, y=on"} {
			e.Variants[i].Label = label
		}
	}, play: func(r *run, _ int) {
		if r.AgentID != "a" {
			historytest.Fail(r)
		}
	}}.result(t)
	check(t, "answer", r.Answer,
		`Against the baseline "x=off, y=off", success is better for "x=on, y=off"; inconclusive for 2 variants.`)
}

func TestTimeoutsFailAndFaultsAreMissing(t *testing.T) {
	r := design{tasks: 4, play: func(r *run, task int) {
		switch {
		case r.AgentID == "old":
		case task == 0:
			r.State, r.Evaluation, r.Observations.Cost = record.Timeout, nil, record.Cost{Reason: "it was stopped"}
		case task == 1:
			historytest.Fault(r)
		}
	}}.result(t)

	a := r.Arms[1]
	check(t, "planned, scored, passed, timeouts", []int{a.Planned, a.Scored, a.Passed, a.Timeouts}, []int{4, 3, 2, 1})
	check(t, "bounds", *a.IfMissing, stats.Interval{Low: 0.5, High: 0.75})
	check(t, "cost per solve", a.CostPerSolve, analysis.Figure{Reason: "unknown for 1 of 3 runs: it was stopped"})
	check(t, "paired tasks", r.Comparisons[0].Tasks, 3)
	wantWarning(t, r, "missing")
	wantWarning(t, r, "different tasks")
}

func TestAGateWithNothingToJudgeFails(t *testing.T) {
	r := design{tasks: 2, play: func(r *run, _ int) {
		if r.AgentID == "new" {
			historytest.Fault(r)
		}
	}}.result(t)
	gate, _ := analysis.NewGate(analysis.GateOptions{FailOn: []string{"worse"}})
	if gate.Check(r) == nil || r.Comparisons[0].Difference != nil {
		t.Errorf("an arm with no results passed the gate: %s", r.Answer)
	}
}

func TestAnEarlyLookNeedsMoreEvidence(t *testing.T) {
	r := design{tasks: 20, only: 12, play: oldFails}.result(t)
	check(t, "six wins", r.Comparisons[0].Verdict, stats.Inconclusive)
	wantWarning(t, r, "12 of 40")
	check(t, "eight wins", design{tasks: 20, only: 16, play: oldFails}.result(t).Comparisons[0].Verdict, stats.Better)
}

func TestAFreeModelIsCheaper(t *testing.T) {
	r := design{tasks: 8, play: func(r *run, _ int) {
		if r.AgentID == "new" {
			r.Observations.Cost.USD = new(0.0)
		}
	}}.result(t)
	check(t, "cost", []any{r.Comparisons[1].Verdict, r.Comparisons[1].Change()}, []any{stats.Better, "-100%"})
}

func TestControlsAreNamedAndNotTimed(t *testing.T) {
	r := design{tasks: 8, plan: func(e *history.Experiment) {
		e.Variants[0].Control = true
	}, play: func(r *run, task int) {
		if oldFails(r, task); r.AgentID == "old" {
			r.Timings.AgentSeconds = 0.001
		}
	}}.result(t)
	check(t, "verdicts", verdicts(r), "better inconclusive inconclusive inconclusive")
	if !strings.HasPrefix(r.Answer, "new is better than old (control): +100 points") {
		t.Errorf("answer: %s", r.Answer)
	}
}

func TestPluginEvidenceDecidesWhetherThereIsAVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		loadedIn string
		want     stats.Verdict
	}{
		"loaded where on":  {"new", stats.Better},
		"never loaded":     {"", analysis.Unverified},
		"loaded where off": {"old new", analysis.Unverified},
	} {
		r := design{tasks: 6, play: func(r *run, task int) {
			oldFails(r, task)
			p := record.PluginEvidence{
				ID: "guide", Enabled: r.AgentID == "new", Loaded: record.Evidence{Answer: record.No},
			}
			if strings.Contains(c.loadedIn, r.AgentID) {
				p.Loaded.Answer = record.Yes
			}
			// A broken plugin that both arms share does not bear on their difference.
			r.Plugins = []record.PluginEvidence{p, {ID: "shared", Enabled: true}}
		}}.result(t)
		check(t, name, r.Comparisons[0].Verdict, c.want)
	}
}

func TestLiftByScenarioType(t *testing.T) {
	r := design{
		tasks: 9, agents: []string{"fresh", "replay", "learning"},
		plan: func(e *history.Experiment) {
			for i, v := range e.Variants {
				e.Variants[i].Values = map[string]any{"memory": v.Agent}
			}
		},
		play: func(r *run, task int) {
			r.Memory = &record.Memory{Arm: record.MemoryArm(r.AgentID), ScenarioType: "exact_replay"}
			if task >= 7 {
				r.Memory.ScenarioType = "negative_transfer"
			}
			if (r.AgentID == "replay") == (task >= 7) {
				historytest.Fail(r)
			}
		},
	}.result(t)
	var got []string
	for _, l := range r.Lifts {
		got = append(got, l.ScenarioType+" "+l.Change()+" "+string(l.Verdict))
	}
	check(t, "lifts", got, []string{"exact_replay +100 points better", "negative_transfer -100 points inconclusive"})
	check(t, "variants set against fresh", len(r.Of(metrics.Success)), 1)
}

func TestMemoryThatWasNeverSeenGetsNoVerdict(t *testing.T) {
	for seen, want := range map[string]string{"never": "unverified", "loaded": "better", "recalled": "better"} {
		r := design{
			tasks: 7, agents: []string{"fresh", "replay"},
			plan: func(e *history.Experiment) {
				for i, v := range e.Variants {
					e.Variants[i].Values = map[string]any{"memory": v.Agent}
				}
			},
			play: func(r *run, _ int) {
				r.Memory = &record.Memory{
					Arm: record.MemoryArm(r.AgentID), ScenarioType: "exact_replay", Plugin: "notes",
					Hit: new(seen == "recalled"),
				}
				r.Plugins = []record.PluginEvidence{{ID: "notes", Enabled: true}, {ID: "shared", Enabled: true}}
				if seen == "loaded" {
					r.Plugins[0].Loaded.Answer = record.Yes
				}
				if r.AgentID == "fresh" {
					historytest.Fail(r)
				}
			},
		}.result(t)
		check(t, seen, []string{string(r.Comparisons[0].Verdict), string(r.Lifts[0].Verdict)}, []string{want, want})
	}
}

func TestAFallbackToAnotherModelIsFlagged(t *testing.T) {
	r := design{tasks: 2, play: func(r *run, task int) {
		if r.RuntimeID = "local"; r.AgentID == "new" && task == 1 {
			r.Observations.ModelFallback = "small for large"
		}
	}}.result(t)
	wantWarning(t, r, "In 1 of the 2 runs of new, another model answered (small for large).")
}

func TestDifferingVersionsAndMissingSandboxesAreFlagged(t *testing.T) {
	r := design{tasks: 2, plan: func(e *history.Experiment) { e.Variants[1].Agent = "old" }, play: func(r *run, _ int) {
		if r.AgentID == "new" {
			r.AgentVersion, r.Sandbox = "2.0", record.NoSandbox
		}
	}}.result(t)
	wantWarning(t, r, "different versions of old: old on 1.0; new on 2.0")
	wantWarning(t, r, "2 runs had no sandbox")
}
