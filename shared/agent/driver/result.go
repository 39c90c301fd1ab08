// Package driver drives a coding agent's command-line client through one prompt
// and turns the client's events into one Result, whichever client it is.
package driver

import (
	"encoding/json"
	"time"
)

// Status says how a run ended. It says nothing about the quality of the work.
type Status string

// The ways a run can end.
const (
	Completed Status = "completed"
	Failed    Status = "failed" // the agent crashed or gave up: a failed attempt
	Timeout   Status = "timeout"
	Cancelled Status = "cancelled"
	// InfrastructureError is a fault of the model's provider. It is not held
	// against the agent, and the run may be retried.
	InfrastructureError Status = "infrastructure_error"
	// InvalidConfiguration is an agent whose program cannot be run. Neither is
	// that held against it, but a retry would end alike.
	InvalidConfiguration Status = "invalid_configuration"
)

// Result is what one run of an agent did.
type Result struct {
	Status Status `json:"status"`
	// Error explains any status but Completed.
	Error string `json:"error,omitempty"`
	// ExitCode is nil when the process was killed or there was none.
	ExitCode *int `json:"exit_code"`

	Agent        string `json:"agent"`
	Version      string `json:"version,omitempty"`
	Model        string `json:"model,omitempty"` // as the agent reported it
	SessionID    string `json:"session_id,omitempty"`
	FinalMessage string `json:"final_message"`

	// Usage and CostUSD are nil when the agent did not report them.
	Usage   *Usage   `json:"token_usage"`
	CostUSD *float64 `json:"cost_usd"`
	// Charges splits Usage by what sets a token's price, as far as the agent tells.
	Charges []Charge `json:"-"`
	// ToolCalls counts calls by tool name. It is nil when the agent's output
	// does not show them.
	ToolCalls map[string]int `json:"tool_calls"`

	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`

	// Steps is the trajectory, starting with the prompt.
	Steps []Step `json:"-"`
}

// Usage counts tokens. The counts are disjoint: each token is in exactly one,
// whatever the convention of the client or provider that reported it.
type Usage struct {
	Input      int64 `json:"input_tokens"` // neither read from a cache nor written to one
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_tokens"`
	Output     int64 `json:"output_tokens"` // without Reasoning
	Reasoning  int64 `json:"reasoning_output_tokens"`
}

// Prompt returns all the tokens that were sent to the model.
func (u Usage) Prompt() int64 { return u.Input + u.CacheRead + u.CacheWrite }

// Completion returns all the tokens that the model generated.
func (u Usage) Completion() int64 { return u.Output + u.Reasoning }

// Total returns the sum of the counts.
func (u Usage) Total() int64 { return u.Prompt() + u.Completion() }

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	return Usage{
		Input:      u.Input + v.Input,
		CacheRead:  u.CacheRead + v.CacheRead,
		CacheWrite: u.CacheWrite + v.CacheWrite,
		Output:     u.Output + v.Output,
		Reasoning:  u.Reasoning + v.Reasoning,
	}
}

// without returns what is left of u after v.
func (u Usage) without(v Usage) Usage {
	return Usage{
		Input:      max(0, u.Input-v.Input),
		CacheRead:  max(0, u.CacheRead-v.CacheRead),
		CacheWrite: max(0, u.CacheWrite-v.CacheWrite),
		Output:     max(0, u.Output-v.Output),
		Reasoning:  max(0, u.Reasoning-v.Reasoning),
	}
}

// A Charge is the tokens of one model call, with what else sets their price.
type Charge struct {
	// Model is empty if it is simply the run's.
	Model string
	Usage Usage
	// HourCacheWrite is the part of Usage.CacheWrite that is kept for an hour.
	HourCacheWrite int64
	// Summed marks the total of several calls, in which the length of each prompt is lost.
	Summed bool
}

// Sum adds up the tokens of the charges.
func Sum(charges []Charge) (total Usage) {
	for _, c := range charges {
		total = total.Add(c.Usage)
	}
	return total
}

// StepKind tells the steps of a trajectory apart.
type StepKind string

// The kinds of step.
const (
	StepPrompt     StepKind = "prompt"
	StepMessage    StepKind = "message"
	StepReasoning  StepKind = "reasoning"
	StepToolCall   StepKind = "tool_call"
	StepToolResult StepKind = "tool_result"
	StepNotice     StepKind = "notice" // the client's own warning, retry or error
)

// Step is one event of a run.
type Step struct {
	Kind StepKind  `json:"kind"`
	At   time.Time `json:"at"`
	// Text is the message, or a tool's output.
	Text string `json:"text,omitempty"`

	// CallID joins a tool's result to its call.
	CallID string          `json:"call_id,omitempty"`
	Tool   string          `json:"tool,omitempty"`
	Input  json.RawMessage `json:"input,omitempty"` // a call's arguments, a JSON object
	Failed bool            `json:"failed,omitempty"`
}
