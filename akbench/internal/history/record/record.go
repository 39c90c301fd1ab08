// Package record holds the plain data of one run: what was asked, what
// happened and how it was graded. The cell runner writes it, and the history
// and the reports read it.
package record

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// Run is the record of one attempt by one agent at one task.
type Run struct {
	// Version is the format's version; see FormatVersion.
	Version int `json:"record_version"`

	UID           string `json:"run_uid"`
	ExperimentUID string `json:"experiment_uid"`
	VariantUID    string `json:"variant_uid"`
	Repetition    int    `json:"repetition"` // from 1
	TaskUID       string `json:"task_uid"`
	Worker        string `json:"worker,omitempty"`

	AgentID string `json:"agent_id"`
	// AgentVersion is the version of the program, not of its descriptor.
	AgentVersion    string            `json:"agent_version"`
	AgentStatus     transcript.Status `json:"agent_status"`
	AgentParameters map[string]any    `json:"agent_parameters"`
	// Control marks an agent that uses no model, such as reference and noop.
	Control        bool           `json:"control"`
	RequestedModel string         `json:"requested_model"`
	Mode           string         `json:"mode"`
	RuntimeID      string         `json:"runtime_id"`
	RuntimeConfig  *RuntimeConfig `json:"runtime_config,omitempty"`

	// Sandbox names what confined the agent, or is NoSandbox.
	Sandbox      string   `json:"sandbox"`
	Network      Network  `json:"network"`
	RefusedHosts []string `json:"refused_hosts,omitempty"`
	// NetworkWithheld is set if the task declares a network that the agent did not get.
	NetworkWithheld bool `json:"network_withheld,omitempty"`
	// WorkspacePath is set only when the workspace was kept.
	WorkspacePath string `json:"workspace_path,omitempty"`
	SessionID     string `json:"session_id"`

	State        State        `json:"state"`
	FailureClass FailureClass `json:"failure_class,omitempty"`
	Error        string       `json:"error_message,omitempty"`
	ExitCode     *int         `json:"exit_code"`
	// Retries counts the earlier tries that ended in an infrastructure error.
	Retries int `json:"retries,omitempty"`
	// Discarded is what those tries are known to have spent. It counts against
	// a budget, but not against the agent.
	Discarded Spend `json:"discarded,omitzero"`

	Observations Observations `json:"observations"`
	// GradingRules is the version of the rules that decided the result.
	GradingRules int `json:"grading_rules"`
	// Evaluation is nil when the run was not graded.
	Evaluation *Evaluation `json:"evaluation"`
	// LateEvaluation grades what the agent had done when its time was up. It counts for nothing.
	LateEvaluation *Evaluation `json:"late_evaluation,omitempty"`

	Plugins []PluginEvidence `json:"plugins,omitempty"`
	Memory  *Memory          `json:"memory,omitempty"`
	// DiffScreened says whether a secret was replaced in DiffFile, which then is not
	// what the agent wrote. It is nil without a diff, and in the records of 0.1.0.
	DiffScreened *bool `json:"diff_screened,omitempty"`
	// LeftOut names the ignored files and folders that would have made the diff too large.
	LeftOut []string `json:"left_out,omitempty"`

	StartedAt  time.Time    `json:"started_at"`
	FinishedAt time.Time    `json:"finished_at"`
	Timings    Timings      `json:"timings"`
	History    []Transition `json:"history"`

	Manifest       Manifest `json:"manifest"`
	ManifestDigest string   `json:"manifest_digest"`
	// Artifacts lists every file of the run's folder but the record itself.
	Artifacts []Artifact `json:"artifacts"`
}

// NewUID returns a fresh run id: run-YYYYMMDD-HHMMSS-<8 hex>, in UTC.
func NewUID() string {
	var random [4]byte
	_, _ = rand.Read(random[:]) // never fails
	return fmt.Sprintf("run-%s-%x", time.Now().UTC().Format("20060102-150405"), random)
}

// Verdict returns the evaluation's verdict, or "" for a run that was not graded.
func (r *Run) Verdict() Verdict {
	if r.Evaluation == nil {
		return ""
	}
	return r.Evaluation.Verdict
}

// Passed reports whether the agent solved the task.
func (r *Run) Passed() bool {
	return r.State == Completed && r.Verdict() == VerdictPassed
}

// NoSandbox is the Sandbox of a run whose agent was not confined.
const NoSandbox = "none"

// Network says what the agent could reach.
type Network string

// The network policies.
const (
	NetworkNone    Network = "none"
	NetworkRuntime Network = "runtime" // only the metering proxy
	NetworkHosts   Network = "hosts"   // only the hosts in the agent's descriptor
	NetworkOpen    Network = "open"
)

// Observations is what was measured of the agent. A nil figure is unknown, not zero.
type Observations struct {
	TokenUsage    *transcript.Usage `json:"token_usage"`
	ToolCallCount *int              `json:"tool_call_count"`
	ToolNames     map[string]int    `json:"tool_names,omitempty"`
	ObservedModel string            `json:"observed_model"`
	// StreamError is the fault that the agent's own events reported.
	StreamError string `json:"stream_error,omitempty"`
	Cost        Cost   `json:"cost"`

	// These come from the meter.
	ModelErrorCount int      `json:"model_error_count,omitempty"`
	ModelCallCount  *int     `json:"model_call_count"`
	ActiveSeconds   *float64 `json:"active_seconds"`

	// ModelFallback says how a model other than the requested one came to answer.
	ModelFallback string `json:"model_fallback,omitempty"`
}

// Cost is a run's price in US dollars, or the reason why it is unknown.
type Cost struct {
	USD    *float64   `json:"usd"`
	Source CostSource `json:"source,omitempty"`
	Reason string     `json:"reason,omitempty"`
}

// Spend is an amount of tokens and money.
type Spend struct {
	Tokens  int64   `json:"tokens"`
	CostUSD float64 `json:"cost_usd"`
}

// CostSource says where a cost came from.
type CostSource string

// The sources of a cost.
const (
	CostFromAgent   CostSource = "agent"
	CostFromPrices  CostSource = "model_prices"
	CostFromRuntime CostSource = "runtime"  // a gateway's own bill
	CostNoModel     CostSource = "no_model" // a control costs nothing
)

// Timings keeps the agent's time apart from akbench's own.
type Timings struct {
	SetupSeconds   float64 `json:"setup_seconds"`
	AgentSeconds   float64 `json:"agent_seconds"`
	GradingSeconds float64 `json:"grading_seconds"`
}
