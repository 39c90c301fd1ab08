package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/kballard/go-shellquote"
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
	if c.Scope == Project {
		return ifPresent + toolName + c.tail()
	}
	return cmp.Or(c.spelling, shellquote.Join(c.program)) + c.tail()
}

func (c command) powerShell() string {
	if c.Scope == Project {
		return "if (Get-Command " + toolName + " -ErrorAction Ignore) { " + toolName + c.tail() + " }"
	}
	return "& '" + strings.ReplaceAll(c.program, "'", "''") + "'" + c.tail()
}

// shell returns the command for an agent that takes one line for every system.
func (c command) shell() string {
	if runtime.GOOS == "windows" && c.Scope == User {
		return c.powerShell()
	}
	return c.posix()
}

// parseShell recognises a line that does nothing but call "rigmode attach" for
// the agent, whether rigmode wrote it or a person did.
func parseShell(line string, a *Agent) (c command, ok bool) {
	line, generated := strings.CutSuffix(strings.TrimPrefix(line, ifPresent), neverFail)
	call := " attach " + a.Name
	at := strings.LastIndex(line+" ", call+" ")
	if at < 0 || strings.ContainsAny(line[at:], ";&|\n") {
		return c, false
	}
	program := line[:at]
	c = command{Slot: Slot{a, User}, options: line[at+len(call):]}
	if others, isProject := strings.CutPrefix(c.options, " --project"); isProject {
		c.Scope, c.options = Project, others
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
