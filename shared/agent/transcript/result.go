// Package transcript turns what a coding agent's client prints and logs into steps and a Result, whichever client
// it is. It starts no program and reads no clock, so saved output parses as live output does.
package transcript

import (
	"slices"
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

// Begun reports whether the model has said or done anything.
func (r Result) Begun() bool {
	return slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Kind != StepPrompt && s.Kind != StepNotice })
}

// NeverAsked reports a run that is known to have made no model call.
func (r Result) NeverAsked() bool {
	return r.Usage != nil && r.Usage.Total() == 0 && len(r.ToolCalls) == 0 && r.FinalMessage == ""
}
