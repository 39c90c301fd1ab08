package hook

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
)

const (
	// Tool is the name under which the hook is registered.
	Tool = "agentrig"
	// Mark starts the command of every hook that agentrig registers.
	Mark = Tool + " guard hook "
)

// Supports reports whether an agent can call the hook.
func Supports(a *agent.Agent) bool { return a.Hooks != nil && a.Hooks.Work != nil }

// EventName returns the agent's own name for an event.
func EventName(a *agent.Agent, event guard.Event) string {
	switch work := a.Hooks.Work; event {
	case guard.SessionStart:
		return work.SessionStart
	case guard.BeforeTool:
		return work.BeforeTool
	case guard.AfterEdit:
		return work.AfterTool
	default:
		return work.Stop
	}
}

// Needed returns the events at which a set of guards needs the hook.
func Needed(guards guard.Set) []guard.Event {
	return slices.DeleteFunc(slices.Clone(guard.Events), func(event guard.Event) bool {
		return (event != guard.BeforeTool || len(guards.Deny) == 0) &&
			!slices.ContainsFunc(guards.Hooks, func(hook guard.Hook) bool { return hook.Event == event })
	})
}

// Line returns the command line of the call. It names no guard, so the trust that Codex ties to it outlasts
// changes to them. It ends in success, or Copilot and Gemini would stop every tool where agentrig is missing.
func (c Call) Line() string {
	return strings.Join(slices.Concat([]string{Mark + c.Agent.ID, string(c.Event)}, scopeFlags(c.Scope)), " ") +
		"; exit 0"
}

func scopeFlags(scope agent.Scope) []string {
	if scope == agent.User {
		return []string{"--global"}
	}
	return []string{}
}

// IsOurs reports whether a handler calls agentrig's hook.
func IsOurs(h settings.Handler) bool {
	return strings.HasPrefix(h.Command, Mark) || strings.HasPrefix(h.Bash, Mark)
}

// Register makes a file call the hook at the given events and no others. The user's handlers keep their places.
func Register(file *settings.HookFile, a *agent.Agent, scope agent.Scope, events []guard.Event) error {
	for _, event := range guard.Events {
		name := EventName(a, event)
		ours := slices.DeleteFunc(file.Hooks(name), func(h settings.Hook) bool { return !IsOurs(h.Handler) })
		var err error
		switch want := (Call{a, scope, event}).handler(); {
		case !slices.Contains(events, event):
			if len(ours) > 0 {
				err = file.Remove(ours...)
			}
		case len(ours) == 0:
			err = file.Add(name, want)
		default:
			if err = file.SetCommand(ours[0], want); err == nil && len(ours) > 1 {
				err = file.Remove(ours[1:]...) // which a merge left
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c Call) handler() settings.Handler {
	h := settings.NewHandler(c.Agent.Hooks, settings.Command{
		Name: Tool + "-" + string(c.Event), Scope: c.Scope, POSIX: c.Line(), PowerShell: c.Line(), Timeout: timeLimit,
	})
	if h.CommandWindows = ""; c.Event == guard.AfterEdit && !c.Agent.Hooks.Flat {
		h.Matcher = strings.Join(c.Agent.Hooks.Work.Edit, "|")
	}
	return h
}

//go:embed opencode.js
var plugin string

// Plugin returns the script through which OpenCode calls the hook.
func Plugin(scope agent.Scope, events []guard.Event) []byte {
	declare := func(name string, value any) []string {
		data, _ := json.Marshal(value) // it holds only texts
		return []string{"const " + name + " = []", "const " + name + " = " + string(data)}
	}
	return []byte(strings.NewReplacer(slices.Concat(declare("events", events), declare("flags", scopeFlags(scope)))...).
		Replace(plugin))
}
