package metrics

import (
	"slices"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// Catalog returns the built-in metrics, group by group. Do not change it.
func Catalog() Set { return catalog() }

var catalog = sync.OnceValue(func() Set {
	return slices.Concat(quality(), efficiency(), agentRuntime(), plugins(), knowledge(), reliability())
})

func quality() Set {
	return group("quality",
		rate(Success, Higher, "The run passed; a crash or timeout is a failure", ifScored((*record.Run).Passed)),
		rate("partial_success_rate", Neither, "Some required tests passed, but not all",
			verdictIs(record.VerdictPartial)),
		rate("regression_rate", Lower, "A test that passed before now fails", verdictIs(record.VerdictRegression)),
		amount("hidden_test_pass_rate", "ratio", Higher, "Tests passed, of those counted", testPassRate),
		amount("evaluator_score", "ratio", Higher, "The evaluator's score", score),
	)
}

func efficiency() Set {
	return group("efficiency",
		amount(Time, "seconds", Lower, "The agent's time, without set-up and grading", agentTime),
		amount("active_time", "seconds", Lower, "Time spent waiting for the model", activeTime),
		tokens("input_tokens", "Prompt tokens that no cache held", func(u transcript.Usage) int64 { return u.Input }),
		tokens("cached_input_tokens", "Prompt tokens read from a cache", func(u transcript.Usage) int64 {
			return u.CacheRead
		}),
		tokens("cache_write_tokens", "Prompt tokens written to a cache", func(u transcript.Usage) int64 {
			return u.CacheWrite
		}),
		tokens("output_tokens", "Generated tokens, without reasoning", func(u transcript.Usage) int64 {
			return u.Output
		}),
		tokens("reasoning_output_tokens", "Reasoning tokens", func(u transcript.Usage) int64 { return u.Reasoning }),
		tokens(Tokens, "The sum of the five token counts", transcript.Usage.Total),
		amount(Cost, "usd", Lower, "From the agent, or from the model's prices", cost),
		amount("tool_call_count", "count", Neither, "Tools that the agent called", toolCalls),
		amount("model_call_count", "count", Neither, "Requests to the model", modelCalls),
	)
}

func agentRuntime() Set {
	const inRouter = "a router decides this inside itself, where the meter cannot see"
	return group("agent_runtime",
		label("agent_identity", "The agent and its program's version", agentIdentity),
		label("session_id", "The agent's own id for the session", func(r *record.Run) string { return r.SessionID }),
		label("run_status", "The state in which the run ended", func(r *record.Run) string { return string(r.State) }),
		label("observed_model", "The model that answered", func(r *record.Run) string {
			return r.Observations.ObservedModel
		}),
		unavailable("routing_decision_count", "count", "Choices that a router made", inRouter),
		unavailable("routing_mode_distribution", "label", "How a router chose", inRouter),
		unavailable("routing_escalation_count", "count", "Moves to a stronger model", inRouter),
		unavailable("routing_latency", "seconds", "Time spent routing", inRouter),
	)
}

func plugins() Set {
	return group("plugins",
		amount("plugin_loaded_rate", "ratio", Higher, "Enabled plugins that were seen to load",
			pluginShare(func(p record.PluginEvidence) record.Answer { return p.Loaded.Answer })),
		amount("plugin_used_rate", "ratio", Neither, "Enabled plugins whose skill or tool was called",
			pluginShare(func(p record.PluginEvidence) record.Answer { return p.Used.Answer })),
	)
}

func knowledge() Set {
	const (
		inStore    = "it happens inside the store, which does not report it"
		needsJudge = "it takes a judgement of relevance; the lift shows the effect"
	)
	return group("knowledge",
		amount("knowledge_write_count", "count", Neither, "Files of the store that the run changed",
			ofMemory(memoryWrites)),
		amount("knowledge_retrieval_count", "count", Neither, "Tool calls that read the store",
			ofMemory(memoryRetrievals)),
		amount("knowledge_hit_rate", "ratio", Higher, "Remembered text reached the agent", ofMemory(memoryHit)),
		amount("knowledge_size", "bytes", Neither, "The store's size after the run", ofMemory(memorySize)),
		unavailable("knowledge_retrieval_latency", "seconds", "Time that a look-up took", inStore),
		unavailable("knowledge_indexing_latency", "seconds", "Time until a write can be found", inStore),
		unavailable("knowledge_utilization", "ratio", "Retrieved text that shaped the answer", needsJudge),
		unavailable("knowledge_false_positive_retrieval", "ratio",
			"Retrieved text that was beside the point", needsJudge),
	)
}

func reliability() Set {
	return group("reliability",
		rate("timeout_rate", Lower, "The agent ran out of time",
			ifScored(func(r *record.Run) bool { return r.State == record.Timeout })),
		rate("agent_crash_rate", Lower, "The agent crashed or gave up",
			ifScored(func(r *record.Run) bool { return r.State == record.Failed })),
		rate("infrastructure_failure_rate", Lower, "The provider or the machine broke the run", infrastructureFailure),
		rate("incomplete_trace_rate", Lower, "The agent's events lack a session id or end in an error", incompleteTrace),
		amount("router_error_rate", "ratio", Lower, "Model calls that ended in an error", modelErrorRate),
	)
}

func group(name string, members ...Metric) Set {
	for i := range members {
		members[i].Group = name
	}
	return members
}

func amount(id, unit string, direction Direction, description string, measure func(*record.Run) Value) Metric {
	return Metric{
		ID: id, Unit: unit, Direction: direction, Description: description, Availability: Measured, measure: measure,
	}
}

// rate is a metric that is 0 or 1 for each run.
func rate(id string, direction Direction, description string, measure func(*record.Run) Value) Metric {
	return Metric{
		ID: id, Unit: "ratio", Direction: direction, Description: description, Availability: Derived, measure: measure,
	}
}

func tokens(id, description string, pick func(transcript.Usage) int64) Metric {
	return amount(id, "tokens", Lower, description, func(r *record.Run) Value {
		if r.Observations.TokenUsage == nil {
			return missing(NoTokens)
		}
		return number(pick(*r.Observations.TokenUsage))
	})
}

func label(id, description string, pick func(*record.Run) string) Metric {
	return amount(id, "label", Neither, description, func(r *record.Run) Value {
		if text := pick(r); text != "" {
			return Value{Label: text}
		}
		return missing("the agent did not report it")
	})
}

func unavailable(id, unit, description, reason string) Metric {
	return Metric{
		ID: id, Unit: unit, Direction: Neither, Description: description, Availability: Unavailable, Unavailable: reason,
	}
}
