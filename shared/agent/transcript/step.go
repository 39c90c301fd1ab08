package transcript

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/output"
)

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

// String describes the step in one short line. The text is the agent's: escape it before showing it.
func (s Step) String() string {
	label, text := string(s.Kind), s.Text
	switch {
	case s.Kind == StepToolCall:
		label, text = s.Tool, string(s.Input)
	case s.Kind == StepToolResult && s.Failed:
		label = "  failed"
	case s.Kind == StepToolResult:
		label = "  result"
	}
	return label + ": " + oneLine(output.Clip(text, 1000), 160)
}

func oneLine(text string, limit int) string {
	return output.Clip(strings.Join(strings.Fields(text), " "), limit)
}
