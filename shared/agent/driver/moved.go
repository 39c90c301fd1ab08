package driver

import "github.com/rigkit-dev/rigkit/shared/agent/transcript"

// These have moved to package transcript.
type (
	Status        = transcript.Status
	Result        = transcript.Result
	Usage         = transcript.Usage
	Charge        = transcript.Charge
	Step          = transcript.Step
	StepKind      = transcript.StepKind
	MessagesUsage = transcript.MessagesUsage
)

const (
	Completed            = transcript.Completed
	Failed               = transcript.Failed
	Timeout              = transcript.Timeout
	Cancelled            = transcript.Cancelled
	InfrastructureError  = transcript.InfrastructureError
	InvalidConfiguration = transcript.InvalidConfiguration
	StepPrompt           = transcript.StepPrompt
	StepMessage          = transcript.StepMessage
	StepReasoning        = transcript.StepReasoning
	StepToolCall         = transcript.StepToolCall
	StepToolResult       = transcript.StepToolResult
	StepNotice           = transcript.StepNotice
)

var (
	Sum          = transcript.Sum
	Disjoint     = transcript.Disjoint
	Outgrown     = transcript.Outgrown
	AboutAccount = transcript.AboutAccount
	ReadATIF     = transcript.ReadATIF
	WriteATIF    = transcript.WriteATIF
)
