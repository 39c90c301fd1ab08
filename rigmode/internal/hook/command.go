package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
)

const (
	// toolName is how a project's hook names the program, for PATH to find.
	toolName = "rigmode"
	// ifPresent keeps a project's hook silent for those who lack the program.
	ifPresent = "command -v " + toolName + " >/dev/null 2>&1 && "
	// neverFail hides every way of failing, since some statuses block the prompt:
	// 2, which is also that of a crashed Go program, and in Gemini CLI a shell's 127.
	neverFail = "; exit 0"
)

// A command is a call of "rigmode attach" for one slot.
type command struct {
	Slot
	program string
	// spelling is the program as the user typed it, if the shell fills in a variable or ~ there.
	spelling string
	// options holds further flags that the user added, as typed.
	options string
}

// args returns the arguments that identify the hook.
func (c command) args() []string { return strings.Fields("attach " + c.String()) }

func (c command) tail() string { return " " + strings.Join(c.args(), " ") + c.options + neverFail }

func (c command) posix() string {
	if c.Scope == agent.Project {
		return ifPresent + toolName + c.tail()
	}
	return cmp.Or(c.spelling, shellquote.Join(c.program)) + c.tail()
}

func (c command) powerShell() string {
	if c.Scope == agent.Project {
		return "if (Get-Command " + toolName + " -ErrorAction Ignore) { " + toolName + c.tail() + " }"
	}
	return "& '" + strings.ReplaceAll(c.program, "'", "''") + "'" + c.tail()
}

// handler returns the command as the agent's settings hold it.
func (c command) handler() settings.Handler {
	const timeout = 5 * time.Second
	spelled := settings.Command{
		Name: toolName + "-" + string(c.Scope), Scope: c.Scope,
		POSIX: c.posix(), PowerShell: c.powerShell(), Timeout: timeout,
	}
	// A shell takes as long to start as the hook to run. But a project's hook needs
	// one to stay silent, and so does a path or flag of the user's that names a variable.
	if c.Scope == agent.User && c.spelling == "" && !strings.Contains(c.options, "$") {
		options, _ := shellquote.Split(c.options)
		spelled.Argv = slices.Concat([]string{c.program}, c.args(), options)
	}
	return settings.NewHandler(c.Agent.Hooks, spelled)
}

// parseHandler recognises rigmode's handler by its arguments, not by its program's path.
func parseHandler(h settings.Handler, a *agent.Agent) (command, bool) {
	if len(h.Args) == 0 {
		return parseShell(cmp.Or(h.Bash, h.Command), a)
	}
	c, ok := parseShell(toolName+" "+shellquote.Join(h.Args...), a)
	c.program = h.Command
	return c, ok
}

// parseShell recognises a line that does nothing but call "rigmode attach" for
// the agent, whether rigmode wrote it or a person did.
func parseShell(line string, a *agent.Agent) (c command, ok bool) {
	line, generated := strings.CutSuffix(strings.TrimPrefix(line, ifPresent), neverFail)
	call := " attach " + a.ID
	at := strings.LastIndex(line+" ", call+" ")
	if at < 0 || strings.ContainsAny(line[at:], ";&|\n") {
		return c, false
	}
	program := line[:at]
	c = command{Slot: Slot{a, agent.User}, options: line[at+len(call):]}
	if others, isProject := strings.CutPrefix(c.options, " --project"); isProject {
		c.Scope, c.options = agent.Project, others
	}
	if quoted, isPowerShell := strings.CutPrefix(program, "& '"); isPowerShell {
		c.program = strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), "''", "'")
		return c, true
	}
	words, err := shellquote.Split(program)
	if err != nil || len(words) != 1 {
		return c, false
	}
	if c.program = words[0]; shellquote.Join(c.program) != program {
		// It was typed by hand, perhaps as $HOME/bin/rigmode.
		if program[0] == '~' || strings.Contains(program, "$") && program[0] != '\'' {
			c.program, c.spelling = os.Expand(c.program, variable), program
		}
	}
	return c, generated || strings.Contains(filepath.Base(c.program), toolName)
}

// variable returns the value of NAME or NAME:-DEFAULT.
func variable(reference string) string {
	name, fallback, _ := strings.Cut(reference, ":-")
	return cmp.Or(os.Getenv(name), os.ExpandEnv(fallback))
}

// isPortable reports whether the program is named in a way that holds on other machines.
func (c command) isPortable() bool { return c.spelling != "" || filepath.Base(c.program) == c.program }
