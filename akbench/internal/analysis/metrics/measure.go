package metrics

import (
	"cmp"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// NoTokens is why a run has no token counts.
const NoTokens = "the agent reported no token counts"

const notMetered = "only runs through a runtime are metered"

func number[N int | int64 | float64](n N) Value { return Value{Number: new(float64(n))} }

func missing(reason string) Value { return Value{Reason: reason} }

func optional[N int | float64](n *N, reason string) Value {
	if n == nil {
		return missing(reason)
	}
	return number(*n)
}

func truth(b bool) Value {
	if b {
		return number(1)
	}
	return number(0)
}

func noResult(r *record.Run) Value { return missing("the run has no result: " + string(r.State)) }

func ifScored(holds func(*record.Run) bool) func(*record.Run) Value {
	return func(r *record.Run) Value {
		if !r.State.Scored() {
			return noResult(r)
		}
		return truth(holds(r))
	}
}

func verdictIs(v record.Verdict) func(*record.Run) Value {
	return ifScored(func(r *record.Run) bool { return r.Verdict() == v })
}

// graded gives 0 to an agent that crashed or timed out. Leaving those runs out
// would flatter it.
func graded(r *record.Run, measure func(*record.Evaluation) Value) Value {
	switch {
	case !r.State.Scored():
		return noResult(r)
	case r.State != record.Completed || r.Evaluation == nil:
		return number(0)
	default:
		return measure(r.Evaluation)
	}
}

func testPassRate(r *record.Run) Value {
	return graded(r, func(e *record.Evaluation) Value {
		switch {
		case e.Total > 0:
			return number(float64(e.Passed) / float64(e.Total))
		case e.Verdict == record.VerdictPassed:
			return missing("the evaluator counted no tests")
		default:
			return number(0)
		}
	})
}

func score(r *record.Run) Value {
	return graded(r, func(e *record.Evaluation) Value { return optional(e.Score, "the evaluator gave no score") })
}

func agentTime(r *record.Run) Value {
	if !r.State.Scored() {
		return noResult(r)
	}
	return number(r.Timings.AgentSeconds)
}

func activeTime(r *record.Run) Value { return optional(r.Observations.ActiveSeconds, notMetered) }

func modelCalls(r *record.Run) Value { return optional(r.Observations.ModelCallCount, notMetered) }

func modelErrorRate(r *record.Run) Value {
	switch calls := r.Observations.ModelCallCount; {
	case calls == nil:
		return missing(notMetered)
	case *calls == 0:
		return missing("the agent made no model call")
	default:
		return number(float64(r.Observations.ModelErrorCount) / float64(*calls))
	}
}

func toolCalls(r *record.Run) Value {
	return optional(r.Observations.ToolCallCount, "the agent's output does not show tool calls")
}

func cost(r *record.Run) Value {
	return optional(r.Observations.Cost.USD, CostReason(r))
}

// CostReason says why a run has no cost.
func CostReason(r *record.Run) string {
	return cmp.Or(r.Observations.Cost.Reason, "the run recorded no cost")
}

func agentIdentity(r *record.Run) string { return strings.TrimSpace(r.AgentID + " " + r.AgentVersion) }

func infrastructureFailure(r *record.Run) Value {
	return truth(r.State.Class() == record.InfrastructureFailure)
}

func incompleteTrace(r *record.Run) Value {
	if r.Control {
		return missing("a control has no trace")
	}
	return truth(r.SessionID == "" || r.Observations.StreamError != "")
}

func pluginShare(answer func(record.PluginEvidence) record.Answer) func(*record.Run) Value {
	return func(r *record.Run) Value {
		var yes, known float64
		for _, p := range r.Plugins {
			if a := answer(p); p.Enabled && a == record.Yes {
				yes++
				known++
			} else if p.Enabled && a == record.No {
				known++
			}
		}
		if known == 0 {
			return missing("no enabled plugin could be observed")
		}
		return number(yes / known)
	}
}

func ofMemory(measure func(*record.Memory) Value) func(*record.Run) Value {
	return func(r *record.Run) Value {
		if r.Memory == nil {
			return missing("the run is no part of a memory experiment")
		}
		return measure(r.Memory)
	}
}

func memoryWrites(m *record.Memory) Value { return number(m.Writes) }

func memorySize(m *record.Memory) Value { return number(m.SizeBytes) }

func memoryRetrievals(m *record.Memory) Value {
	return optional(m.Retrievals, "the agent's output does not show tool calls")
}

func memoryHit(m *record.Memory) Value {
	if m.Hit == nil {
		return missing("the store was empty, or there was no way to see")
	}
	return truth(*m.Hit)
}
