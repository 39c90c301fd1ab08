package bind

import (
	"slices"
	"strings"
	"testing"
)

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
		`environment: {id: boxed}`:                                                          "environment_image",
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
