// Package hook is rigmode's side of an agent's prompt hook. It reads the payload, writes the reply,
// registers the hook, and tells whether it will fire. The facts about each agent are in the shared
// catalogue; the file named for an agent here reads the settings with which it can stop a hook.
package hook

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// Agents returns those that have a prompt hook, by id.
func Agents() []*agent.Agent {
	agents := slices.DeleteFunc(slices.Clone(agent.All), func(a *agent.Agent) bool {
		return a.Hooks == nil || a.Hooks.Prompt.Event == ""
	})
	slices.SortFunc(agents, func(a, b *agent.Agent) int { return strings.Compare(a.ID, b.ID) })
	return agents
}

// FindAgent returns the one of [Agents] that has the given id.
func FindAgent(id string) (*agent.Agent, error) {
	for _, a := range Agents() {
		if a.ID == id {
			return a, nil
		}
	}
	return nil, exitcode.Unknown("agent", id, agent.IDs(Agents())).WithStatus(exitcode.WrongUsage)
}

// LikelyAgents returns the agents that the user seems to have, or else all of them.
func LikelyAgents(at config.Place) []*agent.Agent {
	installed := slices.DeleteFunc(Agents(), func(a *agent.Agent) bool { return !IsInstalled(a, at) })
	if len(installed) > 0 {
		return installed
	}
	return Agents()
}

// IsInstalled reports whether the user seems to have the agent.
func IsInstalled(a *agent.Agent, at config.Place) bool {
	if _, err := os.Stat(settings.UserDir(a, at.Home)); err == nil {
		return true
	}
	_, err := exec.LookPath(a.Program)
	return err == nil
}

// Title returns what messages call the agent.
func Title(a *agent.Agent) string { return cmp.Or(a.Hooks.Runner, a.Name) }

// Reply writes the answer that makes the agent add text to the prompt.
func Reply(w io.Writer, a *agent.Agent, text string) error {
	before, after, _ := strings.Cut(a.Hooks.Prompt.Reply, "TEXT")
	reply := make([]byte, 0, len(a.Hooks.Prompt.Reply)+len(text)+len(text)/8) // with room for the usual escapes
	reply = gjson.AppendJSONString(append(reply, before...), text)
	_, err := w.Write(append(reply, after+"\n"...))
	return err
}

// Slot is a place for rigmode's hook: one agent's settings in one scope.
type Slot agent.HookSource

// Path returns the file that holds the slot's hook.
func (s Slot) Path(at config.Place) string {
	dir := at.Root
	if s.Scope == agent.User {
		dir = settings.UserDir(s.Agent, at.Home)
	}
	return filepath.Join(dir, s.Agent.Hooks.File(s.Scope, toolName))
}

// isUsersToo reports a project slot in the home folder, where its file is the user's.
func (s Slot) isUsersToo(at config.Place) bool {
	return s.Scope == agent.Project && fspath.Resolve(s.Path(at)) == fspath.Resolve(Slot{s.Agent, agent.User}.Path(at))
}

// String returns the arguments of "rigmode hook install" for the slot.
func (s Slot) String() string {
	if s.Scope == agent.Project {
		return s.Agent.ID + " --project"
	}
	return s.Agent.ID
}
