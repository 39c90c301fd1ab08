package bind

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

// planner returns a function that plans the body of an experiment in a project
// with the descriptors of testdata/project.txtar and ten tasks, of which two are hard.
func planner(t testing.TB) func(body string) (*Plan, error) {
	t.Helper()
	fail := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	archive, err := txtar.ParseFile("testdata/project.txtar")
	fail(err)
	for i := range 10 {
		extra := map[bool]string{true: "hard, timeout_seconds: 90", false: "easy"}[i < 2]
		archive.Files = append(archive.Files,
			txtar.File{Name: fmt.Sprintf("datasets/misc/task-%04d/task.yaml", i), Data: fmt.Appendf(nil,
				`{id: task-%04d, version: "1", description: Do it., task: {category: misc, difficulty: %s, repository: {source: notes}, evaluator: check}}`, i, extra)})
	}
	files, err := txtar.FS(archive)
	fail(err)
	root := filepath.Join(t.TempDir(), "project")
	fail(os.CopyFS(root, files))
	proj, err := project.Open(project.Options{Root: root})
	fail(err)
	registry, err := descriptor.Load(proj.Paths.Descriptors)
	fail(err)
	tasks, err := task.LoadAll(proj.Root, proj.Paths.Datasets)
	fail(err)
	return func(body string) (*Plan, error) {
		if !strings.HasPrefix(body, "agent:") {
			body = "agent: {id: a}, " + body
		}
		if !strings.Contains(body, "execution_policy") {
			body += ", execution_policy: {timeout_seconds: 100}"
		}
		file, err := experiment.Parse("x.yaml", "{id: x, version: '1', experiment: {"+body+"}}")
		if err != nil {
			return nil, err
		}
		return New(file, proj, registry, tasks), nil
	}
}

func valid(t *testing.T, plan func(string) (*Plan, error), body string) *Plan {
	t.Helper()
	p, err := plan(body)
	if err == nil {
		err = p.Err()
	}
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return p
}

func TestVariants(t *testing.T) {
	const two = `dimensions: [{id: model, values: [s, l]}, {id: effort}]`
	plan := planner(t)
	for factors, want := range map[string]string{
		``:  "*a",
		two: "*model=s, effort=1|model=s, effort=2|model=l, effort=1|model=l, effort=2",
		two + `, strategy: selected_factors, selected: [effort], baseline: {model: l}`:          "*effort=1|effort=2",
		two + `, strategy: one_factor_at_a_time, baseline: {model: l, effort: 2}`:               "*model=l, effort=2|model=s, effort=2|model=l, effort=1",
		two + `, strategy: custom_matrix, combinations: [{effort: 2}, {model: l}, {effort: 2}]`: "*model=s, effort=2|model=l, effort=1",
		`dimensions: [{id: notes, values: [on, off]}]`:                                          "notes=on|*notes=off",
		`dimensions: [{id: model, values: [1, "1", 1, null]}]`:                                  "*model=1|model=default",
		`dimensions: [{id: agent, values: [b@1, b@2]}]`:                                         "*b@1|b@2",
		`dimensions: [{id: agent}, {id: model}], strategy: custom_matrix, baseline: {agent: noop},
		 combinations: [{agent: a, model: s}, {agent: noop, model: null}]`: "a:s|*noop",
	} {
		var labels []string
		for _, v := range valid(t, plan, "factors: {"+strings.ReplaceAll(factors, "\n\t\t", "")+"}").Variants {
			labels = append(labels, map[bool]string{true: "*"}[v.Baseline]+v.Label)
		}
		if got := strings.Join(labels, "|"); got != want {
			t.Errorf("%s\n got %s\nwant %s", factors, got, want)
		}
	}
}

func TestSettingsReachTheCell(t *testing.T) {
	p := valid(t, planner(t), strings.Join([]string{
		`agent: {id: a, config: {model: s}}`,
		`plugins: [notes]`,
		`execution: {mode: router, runtime: {id: router, env: {A: file, B: file}}}`,
		`factors: {dimensions: [{id: routing}], strategy: custom_matrix, combinations: [{routing: on, runtime_env: {B: 2}}]}`,
		`execution_policy: {timeout_seconds: 100, evaluation_timeout_seconds: 7, retry_infrastructure_errors: 3, max_run_tokens: 50}`,
		`isolation: {cleanup_workspace: false}`,
		`evaluation: {evaluators: [check], baseline: none}`,
	}, ", "))
	c := p.Matrix().Cells()[0]
	s := p.Spec(c, p.Task("task-0005@1"))
	got := fmt.Sprint(s.Parameters, s.RuntimeEnv, s.Lifecycle, s.Plugins[0].Enabled, s.Timeout, s.EvaluationTimeout,
		s.Retries, s.Caps.Tokens,
		s.KeepWorkspace, s.Evaluators, s.NoBaseline, p.Spec(c, p.Task("task-0000@1")).Timeout)
	if want := "map[model:s] map[A:file B:2 ROUTING:true]managedtrue 1m40s 7s 3 50 true [check] true 1m30s"; got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
}

func TestOrderIsSeededPairedAndComplete(t *testing.T) {
	plan := planner(t)
	cells := func(seed int) []experiment.Cell {
		return valid(t, plan,
			fmt.Sprintf(`factors: {dimensions: [{id: notes}]}, execution_policy: {repetitions: 3, seed: %d}`, seed)).
			Matrix().Cells()
	}
	got := cells(1)
	if diff := cmp.Diff(got, cells(1)); diff != "" {
		t.Errorf("the same seed gave another order:\n%s", diff)
	}
	if slices.EqualFunc(got, cells(2), func(a, b experiment.Cell) bool { return a.TaskUID == b.TaskUID }) {
		t.Error("another seed gave the same order")
	}
	seen, leaders := map[experiment.Cell]bool{}, map[string]bool{}
	for i, c := range got {
		if partner := got[i^1]; c.Position != i || c.Repetition != 1+i/20 || partner.TaskUID != c.TaskUID {
			t.Errorf("cell %d is %v, beside %v", i, c, partner)
		}
		c.Position = 0
		seen[c], leaders[got[i&^1].VariantUID] = true, true
	}
	if len(seen) != 60 || len(leaders) != 2 {
		t.Errorf("%d distinct cells, and %d variants ever go first", len(seen), len(leaders))
	}
}

func TestEstimate(t *testing.T) {
	h := historytest.Open(t, history.SQLite)
	past, cells := historytest.Plan("past@1", 2, 1, "a")
	if err := h.Experiments.Register(t.Context(), past, cells); err != nil {
		t.Fatal(err)
	}
	for position, cost := range []float64{1, 3} {
		if _, err := h.Finish(t.Context(), past.UID, position, func(r *historytest.Run) {
			r.Observations.Cost.USD = &cost
		}); err != nil {
			t.Fatal(err)
		}
	}
	plan := planner(t)
	estimate := func(body string) experiment.Estimate {
		p := valid(t, plan, body)
		pasts, err := p.Pasts(t.Context(), h.Store, nil)
		e := p.Estimate(pasts)
		if err != nil {
			t.Fatal(err)
		}
		return e
	}
	// One task at its own past cost and one at the agent's mean, three times each, two at a time.
	got := estimate(
		`dataset: {filters: {task_ids: [task-0000, task-0009]}}, execution_policy: {repetitions: 3, concurrency: 2}`)
	if diff := cmp.Diff(experiment.Estimate{CostUSD: new(9.0), Seconds: new(180.0), PastRuns: 2}, got); diff != "" {
		t.Error(diff)
	}
	if got := estimate(`agent: {id: a, config: {model: other}}`); got.CostUSD != nil || got.Reason == "" {
		t.Errorf("another model's runs gave the estimate %+v", got)
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(`factors: {dimensions: [{id: model, values: [s, 1.5, null]}, {id: effort}, {id: notes}], strategy: pairwise}`)
	f.Add(`factors: {dimensions: [{id: agent}], strategy: custom_matrix, combinations: [{agent: [a], runtime_env: 1}], baseline: {agent: {}}}`)
	plan := planner(f)
	f.Fuzz(func(t *testing.T, body string) {
		if p, err := plan(body); err == nil && p.Findings.Valid() && len(p.Matrix().Cells()) != p.Matrix().Runs() {
			t.Errorf("%d cells for %d runs", len(p.Matrix().Cells()), p.Matrix().Runs())
		}
	})
}
