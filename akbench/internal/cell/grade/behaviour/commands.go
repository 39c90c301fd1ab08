package behaviour

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/shell"
)

// commandsIn lists the simple commands of a trajectory's shell calls, in the order in which they would start.
func commandsIn(trajectory []byte) (commands []string, err error) {
	if len(trajectory) == 0 {
		return nil, nil
	}
	steps, err := transcript.ReadATIF(bytes.NewReader(trajectory))
	for _, step := range steps {
		if step.Kind != transcript.StepToolCall || !isShellTool(step.Tool) {
			continue
		}
		var input struct{ Command, Cmd string }
		if json.Unmarshal(step.Input, &input) == nil { // the client refuses a malformed call, so that ran nothing
			for _, call := range shell.Calls(cmp.Or(input.Command, input.Cmd)) {
				commands = append(commands, strings.Join(call.Words, " "))
			}
		}
	}
	return commands, err
}

func isShellTool(name string) bool {
	return slices.ContainsFunc(agent.All, func(a *agent.Agent) bool {
		return a.Client != nil && a.Client.ShellTool == name
	})
}
