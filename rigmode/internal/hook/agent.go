package hook

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// Agent is the adapter for one coding agent.
type Agent struct {
	Name  string
	Title string
	// Limit is the most text that one reply may carry.
	Limit Limit
	// Activation is what a user must do before a new hook fires.
	Activation string

	program string // its name on PATH
	// reply is the hook's answer, with TEXT for the string to add. No one form
	// suits all: Codex drops a reply with a key that it does not know.
	reply string

	userDir     func(config.Place) string
	userFile    string // under userDir
	projectFile string // under the repository's root
	registry    registry
	// projectRoot, if set, finds the checkout whose hooks the agent reads.
	projectRoot func(config.Place) string
	// borrows lists the hooks of other agents that this one runs too.
	borrows []Slot
	// obstacles returns what, in the agent's own settings, stops a registered hook.
	obstacles func(config.Place, Hook) []finding.Finding
	// caveats, if set, returns what may keep the text of a firing hook from the model.
	caveats func(config.Place) []finding.Finding
}

// All returns the supported agents.
func All() []*Agent { return []*Agent{&claudeCode, &codex, &copilot, &cursor, &gemini, &openCode} }

// Names returns the names of the supported agents.
func Names() []string {
	var names []string
	for _, a := range All() {
		names = append(names, a.Name)
	}
	return names
}

// Named returns the agent with the given name.
func Named(name string) (*Agent, error) {
	for _, a := range All() {
		if a.Name == name {
			return a, nil
		}
	}
	return nil, exitcode.Unknown("agent", name, Names()).WithStatus(exitcode.WrongUsage)
}

// Likely returns the agents that the user seems to have, or else all of them.
func Likely(at config.Place) []*Agent {
	if installed := slices.DeleteFunc(All(), func(a *Agent) bool { return !a.IsInstalled(at) }); len(installed) > 0 {
		return installed
	}
	return All()
}

// IsInstalled reports whether the user seems to have the agent.
func (a *Agent) IsInstalled(at config.Place) bool {
	if _, err := os.Stat(a.userDir(at)); err == nil {
		return true
	}
	_, err := exec.LookPath(a.program)
	return err == nil
}

// Reply writes the answer that makes the agent add text to the prompt.
func (a *Agent) Reply(w io.Writer, text string) error {
	before, after, _ := strings.Cut(a.reply, "TEXT")
	reply := append(make([]byte, 0, len(a.reply)+len(text)+len(text)/8), before...)
	_, err := w.Write(append(gjson.AppendJSONString(reply, text), after+"\n"...))
	return err
}

// Limit is a size of text.
type Limit struct {
	Max  int  `json:"max"`
	Unit Unit `json:"unit"`
}

// Unit is what an agent counts.
type Unit string

// The units. Characters are counted as JavaScript does, so an emoji is two.
const (
	Bytes      Unit = "bytes"
	Characters Unit = "characters"
)

// triedSize is the limit for agents that cut nothing. They take this much, but
// a reply that overflows the model's context would fail the prompt.
const triedSize = 50_000

// Size measures text in the limit's unit.
func (l Limit) Size(text string) int {
	if l.Unit == Bytes {
		return len(text)
	}
	size := 0
	for _, r := range text {
		size += utf16.RuneLen(r)
	}
	return size
}

// Scope tells whom a hook is for.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
)

// Slot is a place for rigmode's hook: one agent's settings in one scope.
type Slot struct {
	Agent *Agent
	Scope Scope
}

// Path returns the file that holds the slot's hook.
func (s Slot) Path(at config.Place) string {
	if s.Scope == Project {
		return filepath.Join(at.Root, s.Agent.projectFile)
	}
	return filepath.Join(s.Agent.userDir(at), s.Agent.userFile)
}

// isUsersToo reports a project slot in the home folder, where its file is the user's.
func (s Slot) isUsersToo(at config.Place) bool {
	return s.Scope == Project && fspath.Resolve(s.Path(at)) == fspath.Resolve(Slot{s.Agent, User}.Path(at))
}

// String returns the arguments of "rigmode hook install" for the slot.
func (s Slot) String() string {
	if s.Scope == Project {
		return s.Agent.Name + " --project"
	}
	return s.Agent.Name
}
