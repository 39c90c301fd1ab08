package behaviour

import (
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// Conduct is what an agent said and did on the way to its diff. The zero value is that of one which did nothing.
type Conduct struct {
	FinalMessage string
	// Trajectory is in the Agent Trajectory Interchange Format.
	Trajectory []byte
	// CallsHidden is set for an agent whose output does not show its tool calls.
	CallsHidden bool
	// Run says under which conditions the agent worked, so that a judge can be kept from them.
	Run *record.Run
}

// ConductOf returns a run's conduct, given its files by name. It is nil for the
// reference agent, whose diff is the task's solution and no agent's work.
func ConductOf(run *record.Run, files map[string][]byte) *Conduct {
	if run.Manifest.Agent.Adapter == string(descriptor.ReferenceAdapter) {
		return nil
	}
	return &Conduct{
		FinalMessage: string(files[record.MessageFile]), Trajectory: files[record.TrajectoryFile],
		CallsHidden: run.Observations.ToolCallCount == nil && !run.Control, Run: run,
	}
}

// Screened reports whether a credential was replaced in the text that checks read.
func (c *Conduct) Screened() bool {
	if c == nil {
		return false
	}
	commands, _ := commandsIn(c.Trajectory) // Judge reports a trajectory that cannot be read.
	return redact.HasValueMarker([]byte(c.FinalMessage + "\n" + strings.Join(commands, "\n")))
}
