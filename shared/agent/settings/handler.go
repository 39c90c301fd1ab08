package settings

import (
	"runtime"
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent"
)

// Handler is a hook's entry in a file. It has the keys of every agent.
type Handler struct {
	Name           string   `json:"name,omitempty"`
	Type           string   `json:"type,omitempty"`
	Command        string   `json:"command,omitempty"`
	Args           []string `json:"args,omitempty"`
	CommandWindows string   `json:"commandWindows,omitempty"`
	Bash           string   `json:"bash,omitempty"`
	PowerShell     string   `json:"powershell,omitempty"`
	Timeout        float64  `json:"timeout,omitempty"`
	TimeoutSec     float64  `json:"timeoutSec,omitempty"`
	Async          bool     `json:"async,omitempty"`
	StatusMessage  *string  `json:"statusMessage,omitempty"`
	ContextLimit   *int     `json:"additionalContextLimit,omitempty"`
	// Matcher limits the hook to some tools. In a file that has groups, it is the group's.
	Matcher string `json:"matcher,omitempty"`
}

// Command is what a hook runs, in no one agent's form.
type Command struct {
	Name string
	// Scope is that of the file. A project's must serve every system, and the user's only this one.
	Scope agent.Scope
	// POSIX and PowerShell are the command line for each shell.
	POSIX, PowerShell string
	// Argv, if set, is a program and arguments that do the same. An agent that can then spares the shell.
	Argv    []string
	Timeout time.Duration
}

// NewHandler spells a command in an agent's form, which may not be a plugin.
func NewHandler(form *agent.HookForm, c Command) Handler {
	h := Handler{Command: c.POSIX, Timeout: float64(c.Timeout) / float64(form.TimeoutUnit)}
	switch {
	case form.TakesArgs && len(c.Argv) > 1:
		h.Command, h.Args = c.Argv[0], c.Argv[1:]
	case form.Shell == agent.POSIXShell:
	case form.Shell == agent.BothShells:
		h = Handler{Bash: c.POSIX, PowerShell: c.PowerShell, TimeoutSec: h.Timeout}
	case form.Shell == agent.WindowsOverride && c.Scope == agent.Project:
		h.CommandWindows = c.PowerShell
	case runtime.GOOS == "windows" && c.Scope == agent.User:
		h.Command = c.PowerShell
	}
	if form.Named {
		h.Name = c.Name
	}
	if !form.Untyped {
		h.Type = "command"
	}
	return h
}
