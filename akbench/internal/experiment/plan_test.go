package experiment

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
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
		archive.Files = append(archive.Files, txtar.File{Name: fmt.Sprintf("datasets/misc/task-%04d/task.yaml", i), Data: fmt.Appendf(nil,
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
		file, err := Parse("x.yaml", "{id: x, version: '1', experiment: {"+body+"}}")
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

func TestFindings(t *testing.T) {
	const routed = `agent: {id: a, config: {model: s}}, execution: {mode: router, runtime: `
	plan := planner(t)
	for body, want := range map[string]string{
		`agent: {id: nobody}`:                                "agent_unknown",
		`agent: {id: a, config: {colour: red}}`:              "agent_parameter_unknown",
		`agent: {id: a, config: {fixed: x}}`:                 "agent_parameter_uncontrollable",
		`agent: {id: a, config: {effort: 3}}`:                "agent_parameter_value",
		`required_capabilities: [cost_usage]`:                "capability_unavailable",
		`factors: {dimensions: [{id: repetition}]}`:          "factor_unusable",
		`factors: {dimensions: [{id: model}]}`:               "factor_unusable",
		`factors: {dimensions: [{id: routed_model}]}`:        "factor_unusable",
		`factors: {dimensions: [{id: notes}, {id: notes}]}`:  "factor_unusable",
		`factors: {dimensions: [{id: notes, values: [1]}]}`:  "factor_unusable",
		`factors: {dimensions: [{id: level, values: [10]}]}`: "factor_unusable",
		`factors: {dimensions: [{id: level, values: [3]}]}`:  "factor_value_not_agent_allowed",
		`factors: {dimensions: [{id: routing}]}`:             "plugin_factor_without_runtime",
		`factors: {dimensions: [{id: effort}]}`:              "baseline_undeclared",

		`agent: {id: noop}, factors: {dimensions: [{id: model, values: [s]}]}`:                                               "factor_not_agent_parameter",
		`agent: {id: a, config: {effort: 1}}, factors: {dimensions: [{id: effort}]}`:                                         "factor_config_conflict",
		`factors: {dimensions: [{id: effort}], baseline: {effort: "1"}}`:                                                     "baseline_value_invalid",
		`factors: {dimensions: [{id: effort}], baseline: {efort: 1}}`:                                                        "baseline_value_invalid",
		`factors: {dimensions: [{id: effort}], strategy: selected_factors, selected: [model]}`:                               "strategy_failed",
		`factors: {strategy: custom_matrix, combinations: [{runtime_env: {A: true}}]}`:                                       "strategy_failed",
		`factors: {dimensions: [{id: effort}], baseline: {effort: 1}, strategy: custom_matrix, combinations: [{effort: 2}]}`: "baseline_not_in_matrix",

		`type: agent_comparison`: "comparison_without_factor",
		`type: model_comparison`: "comparison_without_factor",
		`type: agent_comparison, factors: {dimensions: [{id: agent, values: [a]}]}`:                          "agent_comparison_single_arm",
		`type: agent_comparison, factors: {dimensions: [{id: agent, values: [a, b]}], baseline: {agent: a}}`: "agent_capability_difference",

		`execution: {mode: router}`:                                                                "runtime_required",
		`execution: {runtime: {id: router}}`:                                                       "runtime_mode_unsupported",
		`execution: {mode: router, runtime: {id: router}}`:                                         "model_not_pinned",
		routed + `{id: nothing}}`:                                                                  "runtime_unknown",
		routed + `{id: remote, lifecycle: managed}}`:                                               "runtime_lifecycle_unsupported",
		routed + `{id: remote, env: {A: b}}}`:                                                      "runtime_environment_needs_managed",
		routed + `{id: remote}}, factors: {dimensions: [{id: routing}]}`:                           "per_run_plugin_control_unsupported",
		routed + `{id: router}}, factors: {dimensions: [{id: routing}], baseline: {routing: off}}`: "plugin_factor_verified_by_construction",
		routed + `{id: router, env: {ROUTER_API_KEY: 0123456789abcdef}}}`:                          "credential_in_file",

		`isolation: {workspace_per_run: no}`:                                                "isolation_unavailable",
		`isolation: {fresh_agent_session: no}`:                                              "isolation_unavailable",
		`isolation: {clean_agent_context: no}`:                                              "isolation_unavailable",
		`environment: {id: bare}`:                                                           "environment_filesystem",
		`environment: {id: half}`:                                                           "environment_limits",
		`environment: {id: moon}`:                                                           "environment_unknown",
		`environment: {id: boxed}`:                                                          "environment_sandbox_unavailable",
		`evaluation: {evaluators: [vibes]}`:                                                 "evaluator_undeclared",
		`metrics: [vibes]`:                                                                  "metric_undeclared",
		`metrics: [task_success_rate, own]`:                                                 "metric_unavailable",
		`plugins: [absent]`:                                                                 "plugin_unknown",
		`dataset: {path: nowhere}`:                                                          "dataset_path_missing",
		`dataset: {filters: {difficulties: [expert]}}`:                                      "dataset_selection_empty",
		`dataset: {filters: {task_ids: [task-0001, tsak-0002]}}`:                            "task_unknown",
		`dataset: {filters: {categories: [misc, bugs]}}`:                                    "category_unknown",
		`execution_policy: {timeout_seconds: 60}`:                                           "task_timeout_exceeds_experiment",
		`execution_policy: {repetitions: 2}`:                                                "timeout_undeclared",
		`execution_policy: {timeout_seconds: 99, max_run_cost: 1}`:                          "runtime_required",
		`limits: {max_tasks: 9}`:                                                            "limit_tasks",
		`limits: {max_runs: 9}`:                                                             "limit_runs",
		`limits: {max_variants: 1}, factors: {dimensions: [{id: notes}]}`:                   "limit_variants",
		`dataset: {filters: {difficulties: [hard]}}`:                                        "timeout_unused",
		`dataset: {filters: {task_ids: [task-0002]}}, factors: {dimensions: [{id: notes}]}`: "design_too_small",
		`evaluation: {evaluators: [lint]}`:                                                  "task_evaluator_dropped",
	} {
		p, err := plan(body)
		if err != nil {
			t.Fatalf("%s: %v", body, err)
		}
		var codes []string
		for _, f := range p.Findings {
			if codes = append(codes, f.Code); f.Hint == "" {
				t.Errorf("%s: %s names no next step", body, f.Code)
			}
		}
		if got := strings.Join(slices.Compact(codes), " "); got != want {
			t.Errorf("%s\n got %v\nwant %s", body, p.Findings, want)
		}
	}
}

func TestRefusedFiles(t *testing.T) {
	plan := planner(t)
	for body, want := range map[string]string{
		`execution_policy: {retry_agent_failures: 1}`: "must be 0",
		`execution_policy: {repetitions: 0}`:          "at least 1",
		`factors: {selected: [model]}`:                "selected_factors",
		`factors: {strategy: custom_matrix}`:          "combinations is required",
		`limit: {}`:                                   "limit",
	} {
		if _, err := plan(body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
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
	c := p.Cells()[0]
	s := p.Spec(c, p.Task("task-0005@1"))
	got := fmt.Sprint(s.Parameters, s.RuntimeEnv, s.Lifecycle, s.Plugins[0].Enabled, s.Timeout, s.EvaluationTimeout, s.Retries, s.Caps.Tokens,
		s.KeepWorkspace, s.Evaluators, s.NoBaseline, p.Spec(c, p.Task("task-0000@1")).Timeout)
	if want := "map[model:s] map[A:file B:2 ROUTING:true]managedtrue 1m40s 7s 3 50 true [check] true 1m30s"; got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
}

func TestOrderIsSeededPairedAndComplete(t *testing.T) {
	plan := planner(t)
	cells := func(seed int) []history.Cell {
		return valid(t, plan, fmt.Sprintf(`factors: {dimensions: [{id: notes}]}, execution_policy: {repetitions: 3, seed: %d}`, seed)).Cells()
	}
	got := cells(1)
	if diff := cmp.Diff(got, cells(1)); diff != "" {
		t.Errorf("the same seed gave another order:\n%s", diff)
	}
	if slices.EqualFunc(got, cells(2), func(a, b history.Cell) bool { return a.TaskUID == b.TaskUID }) {
		t.Error("another seed gave the same order")
	}
	seen, leaders := map[history.Cell]bool{}, map[string]bool{}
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

func TestPairwiseMeetsEveryPair(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(1, 4), 1, 7).Draw(t, "sizes")
		pinned, largest := row{}, slices.Max(sizes)
		var factors []*Factor
		for i, size := range sizes {
			f := &Factor{ID: fmt.Sprint(i), Values: []any{0, 1, 2, 3}[:size], Pinned: size - 1}
			factors, pinned[f.ID] = append(factors, f), f.Pinned
		}
		rows, err := pairwise(pinned, factors)
		if err != nil || len(rows) > 2*largest*largest+2 || !slices.ContainsFunc(rows, func(r row) bool { return cmp.Equal(r, pinned) }) {
			t.Fatalf("too many rows, or not the pinned one: %v, %v", rows, err)
		}
		for j, later := range factors {
			for _, earlier := range factors[:j] {
				met := map[[2]any]bool{}
				for _, r := range rows {
					met[[2]any{r[earlier.ID], r[later.ID]}] = true
				}
				if len(met) != len(earlier.Values)*len(later.Values) {
					t.Fatalf("factors %s and %s meet only as %v", earlier.ID, later.ID, met)
				}
			}
		}
	})
}

func TestHugeProductIsRefusedUnbuilt(t *testing.T) {
	factors := slices.Repeat([]*Factor{{Values: make([]any, 100)}}, 20)
	if _, err := cross(row{}, factors); err == nil {
		t.Error("100^20 variants were accepted")
	}
}

func TestEstimate(t *testing.T) {
	h := historytest.Open(t, history.SQLite)
	past, cells := historytest.Plan("past@1", 2, 1, "a")
	if err := h.Register(t.Context(), past, cells); err != nil {
		t.Fatal(err)
	}
	for position, cost := range []float64{1, 3} {
		if _, err := h.Finish(t.Context(), past.UID, position, func(r *historytest.Run) { r.Observations.Cost.USD = &cost }); err != nil {
			t.Fatal(err)
		}
	}
	plan := planner(t)
	estimate := func(body string) Estimate {
		e, err := valid(t, plan, body).Estimate(t.Context(), h.Store)
		if err != nil {
			t.Fatal(err)
		}
		return e
	}
	// One task at its own past cost and one at the agent's mean, three times each, two at a time.
	got := estimate(`dataset: {filters: {task_ids: [task-0000, task-0009]}}, execution_policy: {repetitions: 3, concurrency: 2}`)
	if diff := cmp.Diff(Estimate{CostUSD: new(9.0), Seconds: new(180.0), PastRuns: 2}, got); diff != "" {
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
		if p, err := plan(body); err == nil && p.Findings.Valid() && len(p.Cells()) != p.Runs() {
			t.Errorf("%d cells for %d runs", len(p.Cells()), p.Runs())
		}
	})
}
