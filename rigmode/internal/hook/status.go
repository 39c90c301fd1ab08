package hook

import (
	"os/exec"
	"slices"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// Status is what one agent finds in one slot.
type Status struct {
	Slot
	Path       string
	Registered bool
	Program    string
	// Faults stop the hook whatever the agent is told: they lie in its own file or program.
	Faults []finding.Finding
	// Obstacles stop it unless the agent is started with a flag that waives them.
	Obstacles []finding.Finding
	// Warnings do not stop it.
	Warnings []finding.Finding

	entry entry
}

// Fires reports whether the agent will run the hook.
func (h Status) Fires() bool { return h.Registered && len(h.Faults)+len(h.Obstacles) == 0 }

// slots returns those whose hooks a runs, in order of precedence. The user's
// comes first because it depends on the least, and so never has to read settings.
func slots(a *agent.Agent) []Slot {
	list := []Slot{{a, agent.User}, {a, agent.Project}}
	for _, source := range a.Hooks.AlsoRuns {
		list = append(list, Slot(source))
	}
	return list
}

// Statuses returns the state of every slot that a reads, in order of precedence.
func Statuses(a *agent.Agent, at config.Place) []Status {
	var hooks []Status
	for _, slot := range slots(a) {
		hooks = append(hooks, inspect(a, at, slot))
	}
	return hooks
}

// Defers reports whether the hook in slot, which a is running now, should stay
// silent because a runs one of higher precedence for the same prompt.
func Defers(a *agent.Agent, at config.Place, running Slot) bool {
	for _, slot := range slots(a) {
		if slot == running {
			break
		}
		other := inspect(a, at, slot)
		if !other.Registered || len(other.Faults) > 0 {
			continue
		}
		if other.Fires() || waived(other.Obstacles, inspect(a, at, running).Obstacles) {
			return true
		}
	}
	return false
}

// waived reports whether each obstacle is of a kind that has failed to stop the
// running hook, which shows that the agent was told to ignore that kind.
func waived(obstacles, ignored []finding.Finding) bool {
	for _, obstacle := range obstacles {
		if !slices.ContainsFunc(ignored, func(f finding.Finding) bool { return f.Code == obstacle.Code }) {
			return false
		}
	}
	return true
}

func inspect(a *agent.Agent, at config.Place, slot Slot) Status {
	if slot.Scope == agent.Project && a.Hooks.FromMainCheckout {
		at.Root = mainCheckout(at)
	}
	h := Status{Slot: slot, Path: slot.Path(at)}
	if slot.isUsersToo(at) {
		return h
	}
	content, err := settings.Read(h.Path)
	var entries []entry
	if err == nil && content != nil {
		entries, err = registryOf(slot.Agent).find(content)
	}
	if err != nil {
		h.Faults = append(h.Faults, finding.Unreadable(h.Path, leftAlone(h.Path, err)))
	}
	if len(entries) == 0 {
		return h
	}
	h.Registered, h.entry, h.Program = true, entries[0], entries[0].program
	h.Faults = h.faults(at)
	h.Obstacles = findObstacles(a, at, h)
	if len(entries) > 1 || h.entry.Scope != slot.Scope {
		h.Warnings = append(h.Warnings,
			finding.Warning("irregular_hook", "as the hook is written, modes can arrive twice").
				At(h.Path, 0).WithHint(`run "rigmode hook install %s"`, slot))
	}
	if slot.Agent != a && len(h.entry.hook.Args) > 0 {
		h.Obstacles = []finding.Finding{finding.Warning("dropped_args",
			"%s cannot use this hook, since it ignores args", Title(a)).
			At(h.Path, 0).WithHint(`run "rigmode hook install %s"`, a.ID)}
	}
	return h
}

func (h Status) faults(at config.Place) (faults []finding.Finding) {
	if h.entry.rejected != "" {
		faults = append(faults,
			finding.Error("rejected_settings", "%s cannot load a file with %s", Title(h.Agent), h.entry.rejected).
				At(h.Path, 0).WithHint("make it plain JSON"))
	}
	switch _, err := exec.LookPath(at.Expand(h.Program)); {
	case err == nil:
	case h.Scope == agent.Project:
		faults = append(faults, finding.Warning("not_on_path", "the hook runs %s, which is not on PATH", h.Program).
			At(h.Path, 0).WithHint("add its folder to PATH"))
	default:
		faults = append(faults,
			finding.Error("missing_binary", "the hook runs %s, which is gone or cannot be run", h.Program).
				At(h.Path, 0).WithHint(`run "rigmode hook install %s"`, h.Slot))
	}
	return faults
}
