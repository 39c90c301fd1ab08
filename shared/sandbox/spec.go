package sandbox

import (
	"cmp"
	"fmt"
	"io"
	"time"
)

// A Spec describes one run. Its paths are absolute.
type Spec struct {
	// Command is the program and its arguments. No shell reads them.
	Command []string
	// Dir is the working folder. It is writable.
	Dir string
	// Home becomes HOME and is writable. If empty, the run gets a throwaway one.
	Home string
	// Env holds NAME=value pairs, added to HOME, PATH, PWD, TMPDIR and LANG.
	// Nothing is inherited. A PATH here is searched instead of the caller's.
	Env []string
	// Path lists folders of the run's own, such as a virtual environment's
	// bin, that go first on PATH.
	Path []string
	// Tools names programs besides Command[0] that must work wherever they are
	// installed. Those that are not installed are left out.
	Tools []string
	// ReadOnly and Writable list further files and folders that the run sees.
	ReadOnly, Writable []string
	// Hide lists further folders to keep invisible, as for New.
	Hide []string

	Network Network
	Bridges []Bridge
	Limits  Limits

	// A nil Stdin is empty, and output without a writer is dropped.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Network says what a run can reach besides its bridges.
type Network int

const (
	// NoNetwork leaves a run only a loopback interface of its own.
	NoNetwork Network = iota
	// OpenNetwork shares the machine's network and its proxy settings.
	OpenNetwork
)

// Limits bound a run. A zero field takes its default.
type Limits struct {
	Time   time.Duration // by default, none
	Memory int64         // bytes, over all processes and in-memory files; Linux only
	Cores  int           // by default, all; Linux only
	Disk   int64         // bytes by which its writable folders may grow; by default, any
	Grace  time.Duration // between SIGTERM and SIGKILL when the run is ended
	Output int64         // bytes, on each of stdout and stderr
}

// The default limits.
const (
	DefaultMemory = 8 << 30
	DefaultOutput = 128 << 20
	DefaultGrace  = 2 * time.Second
)

func (l Limits) withDefaults() Limits {
	l.Memory = cmp.Or(l.Memory, DefaultMemory)
	l.Output = cmp.Or(l.Output, DefaultOutput)
	l.Grace = cmp.Or(l.Grace, DefaultGrace)
	return l
}

// Limit names a limit that a run can exceed.
type Limit string

// The limits that end a run.
const (
	TimeLimit    Limit = "time"
	MemoryLimit  Limit = "memory"
	DiskLimit    Limit = "disk"
	OutputLimit  Limit = "output"
	ProcessLimit Limit = "process"
)

// A Result says how a run ended.
type Result struct {
	// ExitCode is the command's status, or 128 plus the signal that killed it.
	ExitCode int
	// Signal is the number of that signal, or 0.
	Signal int
	// Exceeded is the limit that ended the run, or empty.
	Exceeded Limit
	Duration time.Duration
}

// OK reports whether the command ended by itself with status 0.
func (r Result) OK() bool { return r.ExitCode == 0 && r.Exceeded == "" }

// String completes a sentence such as "the command ...".
func (r Result) String() string {
	switch {
	case r.Exceeded != "":
		return fmt.Sprintf("exceeded the %s limit", r.Exceeded)
	case r.Signal != 0:
		return fmt.Sprintf("was killed by signal %d", r.Signal)
	default:
		return fmt.Sprintf("exited with status %d", r.ExitCode)
	}
}

// A StartError reports that the command's program is missing or cannot be executed.
type StartError struct {
	Program string
	Reason  string
}

func (e *StartError) Error() string {
	return fmt.Sprintf("cannot start %s: %s", e.Program, e.Reason)
}
