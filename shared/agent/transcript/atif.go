package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
)

// atifVersion is the version of the Agent Trajectory Interchange Format that is written.
const atifVersion = "ATIF-v1.4"

type atifTrajectory struct {
	SchemaVersion string `json:"schema_version"`
	SessionID     string `json:"session_id"`
	Agent         struct {
		Name    string `json:"name"`
		Version string `json:"version"`
		Model   string `json:"model_name,omitempty"`
	} `json:"agent"`
	Steps   []atifStep `json:"steps"`
	Metrics struct {
		Prompt     *int64   `json:"total_prompt_tokens,omitempty"` // cached tokens included
		Completion *int64   `json:"total_completion_tokens,omitempty"`
		Cached     *int64   `json:"total_cached_tokens,omitempty"`
		CostUSD    *float64 `json:"total_cost_usd,omitempty"`
		Steps      int      `json:"total_steps"`
	} `json:"final_metrics"`
}

type atifStep struct {
	ID          int        `json:"step_id"`
	Timestamp   time.Time  `json:"timestamp,omitzero"`
	Source      string     `json:"source"`
	Message     string     `json:"message"`
	Reasoning   string     `json:"reasoning_content,omitempty"`
	ToolCalls   []atifCall `json:"tool_calls,omitempty"`
	Observation struct {
		Results []atifResult `json:"results"`
	} `json:"observation,omitzero"`
	Extra struct {
		FailedCalls []string `json:"failed_calls"`
	} `json:"extra,omitzero"`
}

type atifCall struct {
	ID        string          `json:"tool_call_id"`
	Function  string          `json:"function_name"`
	Arguments json.RawMessage `json:"arguments"`
}

type atifResult struct {
	CallID  string `json:"source_call_id,omitempty"`
	Content string `json:"content"`
}

// WriteATIF writes the run's trajectory in the Agent Trajectory Interchange Format.
func WriteATIF(w io.Writer, r Result) error {
	t := atifTrajectory{SchemaVersion: atifVersion, SessionID: cmp.Or(r.SessionID, "unknown"), Steps: atifSteps(r.Steps)}
	t.Agent.Name, t.Agent.Version, t.Agent.Model = r.Agent, cmp.Or(r.Version, "unknown"), r.Model
	t.Metrics.CostUSD, t.Metrics.Steps = r.CostUSD, len(t.Steps)
	if u := r.Usage; u != nil {
		t.Metrics.Prompt, t.Metrics.Completion, t.Metrics.Cached = new(u.Prompt()), new(u.Completion()), &u.CacheRead
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(t)
}

// atifSteps groups the steps into ATIF's larger ones, each of which holds a
// reply of the model: its reasoning, its message, its calls and their results.
func atifSteps(steps []Step) []atifStep {
	grouped := []atifStep{}
	callers := map[string]int{}
	for _, step := range steps {
		at, answered := callers[step.CallID]
		if step.Kind != StepToolResult || !answered {
			if at = len(grouped) - 1; at < 0 || !grouped[at].takes(step.Kind) {
				at++
				grouped = append(grouped, atifStep{ID: at + 1, Timestamp: step.At, Source: "agent"})
			}
		}
		switch s := &grouped[at]; {
		case step.Kind == StepPrompt:
			s.Source, s.Message = "user", step.Text
		case step.Kind == StepReasoning:
			s.Reasoning = step.Text
		case step.Kind == StepMessage:
			s.Message = step.Text
		case step.Kind == StepToolCall:
			s.ToolCalls, callers[step.CallID] = append(s.ToolCalls, atifCall{step.CallID, step.Tool, step.Input}), at
		case step.Kind == StepToolResult && answered:
			s.Observation.Results = append(s.Observation.Results, atifResult{step.CallID, step.Text})
			if step.Failed {
				s.Extra.FailedCalls = append(s.Extra.FailedCalls, step.CallID)
			}
		default:
			s.Source, s.Message = "system", step.Text
		}
	}
	return grouped
}

// takes reports whether a step of that kind continues the reply in s.
func (s atifStep) takes(kind StepKind) bool {
	open := s.Source == "agent" && len(s.Observation.Results) == 0
	return open && (kind == StepToolCall || kind == StepMessage && s.Message == "" && len(s.ToolCalls) == 0)
}

// ReadATIF returns the steps of a trajectory that WriteATIF wrote.
func ReadATIF(r io.Reader) ([]Step, error) {
	var t atifTrajectory
	if err := json.NewDecoder(r).Decode(&t); err != nil {
		return nil, fmt.Errorf("not an ATIF trajectory: %w", err)
	}
	if !strings.HasPrefix(t.SchemaVersion, "ATIF-v1.") {
		return nil, fmt.Errorf("the trajectory has version %q, and only ATIF-v1 can be read", t.SchemaVersion)
	}
	var steps []Step
	for _, s := range t.Steps {
		steps = append(steps, s.split()...)
	}
	return steps, nil
}

func (s atifStep) split() (steps []Step) {
	if s.Reasoning != "" {
		steps = append(steps, Step{Kind: StepReasoning, At: s.Timestamp, Text: s.Reasoning})
	}
	if s.Message != "" {
		kind := cmp.Or(map[string]StepKind{"user": StepPrompt, "agent": StepMessage}[s.Source], StepNotice)
		steps = append(steps, Step{Kind: kind, At: s.Timestamp, Text: s.Message})
	}
	tools, failed := map[string]string{}, map[string]bool{}
	for _, call := range s.ToolCalls {
		tools[call.ID] = call.Function
		var input bytes.Buffer
		_ = json.Compact(&input, call.Arguments) // valid, since it was decoded
		steps = append(steps,
			Step{Kind: StepToolCall, At: s.Timestamp, CallID: call.ID, Tool: call.Function, Input: input.Bytes()})
	}
	for _, id := range s.Extra.FailedCalls {
		failed[id] = true
	}
	for _, result := range s.Observation.Results {
		id := result.CallID
		steps = append(steps,
			Step{
				Kind: StepToolResult, At: s.Timestamp, CallID: id, Tool: tools[id], Text: result.Content,
				Failed: failed[id],
			})
	}
	return steps
}
