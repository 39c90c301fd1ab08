package audit

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/shell"
)

// GuardTrial is what would happen to a shell command.
type GuardTrial struct {
	Command string        `json:"command"`
	Blocked bool          `json:"blocked"`
	Denial  *guard.Denial `json:"denial"`
	// Message is what the model would be told.
	Message string   `json:"message"`
	Notes   []string `json:"notes"`
}

// TryCommand checks a command, as if run in the working directory, against the repository's
// guards as they are written and the user's own as they are compiled.
func TryCommand(command string) (GuardTrial, error) {
	root, below, err := loading.Locate(".")
	if err != nil {
		return GuardTrial{}, err
	}
	p, err := plan.Open(root)
	if err != nil {
		return GuardTrial{}, err
	}
	guards, err := source.LoadGuards(p)
	if err != nil {
		return GuardTrial{}, err
	}
	place := shell.Place{Root: p.Root(), Dir: shell.Resolve(p.Root(), below)}
	place.Home, _ = os.UserHomeDir()              // without one, no path lies in it
	personal, _ := guard.LoadCompiled(place.Home) // most people have none
	inForce, _ := guard.LoadCompiled(p.Root())    // none until the first compile

	effects := shell.Scan(command, place)
	trial := GuardTrial{Command: command, Denial: guard.Check(slices.Concat(guards.Deny, personal.Deny), effects, place)}
	if trial.Blocked = trial.Denial != nil; trial.Blocked {
		trial.Message = trial.Denial.Message()
	}
	if blockedNow := guard.Check(slices.Concat(inForce.Deny, personal.Deny), effects,
		place) != nil; blockedNow != trial.Blocked {
		trial.Notes = append(trial.Notes, `The agents do otherwise until you run "agentrig compile".`)
	}
	if guards.IsEmpty() {
		trial.Notes = append(trial.Notes, "There are no guards in "+source.GuardsFile+".")
	}
	for _, hook := range guards.Hooks {
		if hook.Event == guard.BeforeTool && !trial.Blocked {
			trial.Notes = append(trial.Notes, fmt.Sprintf("The hook %q may still block it; it was not run.", hook.Run))
		}
	}
	return trial, nil
}

// Err returns the failure that a blocked command is.
func (t GuardTrial) Err() error {
	if !t.Blocked {
		return nil
	}
	return exitcode.New("blocked", "a guard blocks %q", firstLine(t.Command)).
		WithHint(`"agentrig explain" says in which agents it holds`)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
