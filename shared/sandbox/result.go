package sandbox

import (
	"fmt"
	"strings"
	"time"
)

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

// Check returns a *StartError for a command that no system could start.
func (c Command) Check() error {
	if len(c.Args) == 0 || strings.Contains(strings.Join(c.Args, ""), "\x00") {
		return &StartError{Program: "the command", Reason: "it is empty, or holds a NUL"}
	}
	return nil
}

// A Tail is a writer that keeps the end of what it is given, for error messages.
type Tail struct{ kept []byte }

const tailSize = 4 << 10

func (t *Tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p[max(0, len(p)-tailSize):]...)
	t.kept = t.kept[max(0, len(t.kept)-tailSize):]
	return len(p), nil
}

// String returns the last 4 KiB, without the white space around it.
func (t *Tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "")) }
