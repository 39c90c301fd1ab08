package hook

import (
	"os/exec"
	"slices"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// Hook is what one agent finds in one slot.
type Hook struct {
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
func (h Hook) Fires() bool { return h.Registered && len(h.Faults)+len(h.Obstacles) == 0 }

// slots returns those whose hooks a runs, in order of precedence. The user's
// comes first because it depends on the least, and so never has to read settings.
func (a *Agent) slots() []Slot { return append([]Slot{{a, User}, {a, Project}}, a.borrows...) }

// Hooks returns the state of every slot that a reads, in order of precedence.
func (a *Agent) Hooks(at config.Place) []Hook {
	var hooks []Hook
	for _, slot := range a.slots() {
		hooks = append(hooks, a.inspect(at, slot))
	}
	return hooks
}

// Caveats returns what may keep the text of a firing hook from the model.
func (a *Agent) Caveats(at config.Place) []finding.Finding {
	if a.caveats == nil {
		return nil
	}
	return a.caveats(at)
}

// Defers reports whether the hook in slot, which a is running now, should stay
// silent because a runs one of higher precedence for the same prompt.
func (a *Agent) Defers(at config.Place, running Slot) bool {
	for _, slot := range a.slots() {
		if slot == running {
			break
		}
		other := a.inspect(at, slot)
		if !other.Registered || len(other.Faults) > 0 {
			continue
		}
		if other.Fires() || waived(other.Obstacles, a.inspect(at, running).Obstacles) {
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

func (a *Agent) inspect(at config.Place, slot Slot) Hook {
	if slot.Scope == Project && a.projectRoot != nil {
		at.Root = a.projectRoot(at)
	}
	h := Hook{Slot: slot, Path: slot.Path(at)}
	if slot.isUsersToo(at) {
		return h
	}
	content, err := readFile(h.Path)
	var entries []entry
	if err == nil && content != nil {
		entries, err = slot.Agent.registry.find(content, slot.Agent)
	}
	if err != nil {
		h.Faults = append(h.Faults, finding.Unreadable(h.Path, leftAlone(h.Path, err)))
	}
	if len(entries) == 0 {
		return h
	}
	h.Registered, h.entry, h.Program = true, entries[0], entries[0].program
	h.Faults = h.faults(at)
	h.Obstacles = a.obstacles(at, h)
	if len(entries) > 1 || h.entry.Scope != slot.Scope {
		h.Warnings = append(h.Warnings,
			finding.Warning("irregular_hook", "as the hook is written, modes can arrive twice").
				At(h.Path, 0).WithHint(`run "rigmode hook install %s"`, slot))
	}
	if slot.Agent != a && len(h.entry.handler.Args) > 0 {
		h.Obstacles = []finding.Finding{finding.Warning("dropped_args",
			"%s cannot use this hook, since it ignores args", a.Title).
			At(h.Path, 0).WithHint(`run "rigmode hook install %s"`, a.Name)}
	}
	return h
}

func (h Hook) faults(at config.Place) (faults []finding.Finding) {
	if h.entry.rejected != "" {
		faults = append(faults,
			finding.Error("rejected_settings", "%s cannot load a file with %s", h.Agent.Title, h.entry.rejected).
				At(h.Path, 0).WithHint("make it plain JSON"))
	}
	switch _, err := exec.LookPath(at.Expand(h.Program)); {
	case err == nil:
	case h.Scope == Project:
		faults = append(faults, finding.Warning("not_on_path", "the hook runs %s, which is not on PATH", h.Program).
			At(h.Path, 0).WithHint("add its folder to PATH"))
	default:
		faults = append(faults,
			finding.Error("missing_binary", "the hook runs %s, which is gone or cannot be run", h.Program).
				At(h.Path, 0).WithHint(`run "rigmode hook install %s"`, h.Slot))
	}
	return faults
}

func switchedOff(file, key string) finding.Finding {
	return finding.Warning("hooks_disabled", "%s switches hooks off", key).At(file, 0).WithHint("remove that setting")
}

func untrustedFolder(a string, at config.Place) finding.Finding {
	return finding.Warning("untrusted_folder", "%s does not trust this folder, and so skips the hook", a).At(at.Root, 0).
		WithHint("start it here and trust the folder when it asks")
}

// startedBelowRoot is the obstacle of agents that read project settings only from where they start.
func startedBelowRoot(at config.Place, h Hook) []finding.Finding {
	if h.Scope == User || at.Dir == at.Root {
		return nil
	}
	return []finding.Finding{
		finding.Warning("below_root", "%s does not read this file when it starts in a subfolder", h.Agent.Title).
			At(h.Path, 0).
			WithHint(`start it in %s, or run "rigmode hook install %s" too`, at.Root, h.Agent.Name),
	}
}
