// Package cell runs one cell of a benchmark: one agent, in one configuration,
// on one task. A single run, an experiment and a worker all come through
// Runner.Run, which knows no database.
package cell

import (
	"cmp"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// Spec says what to run. Only Task and Agent are required.
type Spec struct {
	// RunUID names the run and its folder; a fresh one is made if it is empty.
	RunUID string
	// A run outside an experiment is filed under adhoc/<agent>.
	ExperimentUID string
	VariantUID    string
	ConfigHash    string
	Repetition    int

	Task *task.Task
	// Prompt replaces the task's.
	Prompt     string
	NoMutation bool
	// Image is for a task that names none.
	Image containers.Default
	// TaskNetwork gives the agent the network that the task's container declares.
	TaskNetwork bool
	// TaskVariables names the user's variables that the task may have.
	TaskVariables []string

	Agent *descriptor.Agent
	// Parameters are laid over the defaults in the agent's descriptor.
	Parameters map[string]any
	Plugins    []plugin.Choice
	// Memory is set in a knowledge experiment.
	Memory *memory.Part

	Mode       descriptor.Mode
	Runtime    *descriptor.Runtime
	Lifecycle  descriptor.Lifecycle
	RuntimeEnv map[string]string
	Caps       record.Caps

	// Timeout limits the agent, in place of the task's own limit.
	Timeout           time.Duration
	EvaluationTimeout time.Duration
	Resources         record.Resources
	// Evaluators replace the task's.
	Evaluators []string
	// Checks are as in [grade.Options].
	Checks []descriptor.Check
	// NoBaseline grades without the untouched task's results, so no verdict is a regression.
	NoBaseline bool
	// NoGrade ends the run once the agent's work is collected.
	NoGrade bool
	// Retries is how often to try again after an infrastructure error.
	Retries       int
	KeepWorkspace bool
	// OnStep, if set, gets each of the agent's steps, screened, as it happens.
	OnStep func(transcript.Step)
}

// DefaultTimeout limits an agent when neither the cell nor its task does.
const DefaultTimeout = 30 * time.Minute

// StandaloneUID returns the name under which an agent's runs outside any experiment are filed.
func StandaloneUID(a *descriptor.Agent) string { return "adhoc/" + a.ID }

func (s Spec) withDefaults() Spec {
	s.ExperimentUID = cmp.Or(s.ExperimentUID, StandaloneUID(s.Agent))
	s.Repetition = cmp.Or(s.Repetition, 1)
	s.Prompt = cmp.Or(s.Prompt, s.Task.Prompt())
	s.Mode = s.mode()
	s.Timeout = cmp.Or(s.Timeout, s.Task.Timeout(), DefaultTimeout)
	return s
}

func (s Spec) grading() grade.Options {
	return grade.Options{
		Evaluators: s.Evaluators, Timeout: s.EvaluationTimeout, Resources: s.Resources, NoBaseline: s.NoBaseline,
		Checks: s.Checks,
	}
}
