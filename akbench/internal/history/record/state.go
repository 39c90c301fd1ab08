package record

import "time"

// State is the stage that a run has reached.
type State string

// The stages of a run, in order.
const (
	Validating        State = "validating"
	CreatingWorkspace State = "creating_workspace"
	Executing         State = "executing"
	Collecting        State = "collecting"
	Evaluating        State = "evaluating"
)

// The states in which a run ends.
const (
	Completed            State = "completed" // graded, whatever the verdict
	Failed               State = "failed"    // the agent crashed or gave up
	Timeout              State = "timeout"
	Cancelled            State = "cancelled"
	InvalidConfiguration State = "invalid_configuration"
	InfrastructureError  State = "infrastructure_error" // the only one that is retried
	EvaluationError      State = "evaluation_error"
)

// Scored reports whether a run that ended in s says something about the agent.
// Crashes and timeouts do, and count as failures; the rest is missing data.
func (s State) Scored() bool {
	return s == Completed || s == Failed || s == Timeout
}

// Class says who is to blame for s. It is empty when nothing went wrong.
func (s State) Class() FailureClass {
	switch s {
	case Failed, Timeout:
		return AgentFailure
	case InvalidConfiguration, InfrastructureError:
		return InfrastructureFailure
	case EvaluationError:
		return EvaluationFailure
	case Cancelled:
		return Cancellation
	default:
		return ""
	}
}

// FailureClass keeps the agent's faults apart from everyone else's.
type FailureClass string

// The failure classes.
const (
	AgentFailure          FailureClass = "agent"
	InfrastructureFailure FailureClass = "infrastructure"
	EvaluationFailure     FailureClass = "evaluation"
	Cancellation          FailureClass = "cancelled"
)

// Transition is the moment at which a run entered a state.
type Transition struct {
	State State     `json:"state"`
	At    time.Time `json:"at"`
	Note  string    `json:"note,omitempty"`
}
