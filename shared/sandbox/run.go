package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A launch is a Spec with everything decided that it left open.
type launch struct {
	Spec
	temp    string   // TMPDIR
	environ []string // the whole environment
	view    view
}

// exceededError is the cause of a run that one of its limits cancelled.
type exceededError Limit

func (e exceededError) Error() string { return string(e) + " limit exceeded" }

// Run runs the command and returns once all its processes are gone.
//
// A command that fails or exceeds a limit is a Result, not an error. The error
// is a *StartError if the program cannot be executed, and ctx.Err() if ctx
// ended the run.
func (s *Sandbox) Run(ctx context.Context, spec Spec) (Result, error) {
	if len(spec.Command) == 0 || strings.Contains(strings.Join(spec.Command, ""), "\x00") {
		return Result{}, &StartError{Program: "the command", Reason: "it is empty, or holds a NUL"}
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	l := launch{Spec: spec, temp: "/tmp"}
	l.Limits = spec.Limits.withDefaults()
	if s.kind != Bubblewrap {
		temp, err := os.MkdirTemp("", "rigkit-")
		if err != nil {
			return Result{}, err
		}
		defer workspace.Discard(temp)
		l.temp = temp
	}
	l.view = s.viewFor(spec)
	if s.kind == Seatbelt {
		l.view.env = append(l.view.env, awayFromTmp(l.temp)...)
	}
	l.environ = l.environment()

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if l.Limits.Time > 0 {
		timer := time.AfterFunc(l.Limits.Time, func() { stop(exceededError(TimeLimit)) })
		defer timer.Stop()
	}
	l.Stdout, l.Stderr = capOutput(spec.Stdout, spec.Stderr, l.Limits.Output, stop)

	finishWatch := l.watchDisk(running, stop)

	started := time.Now()
	result, err := s.execute(running, &l)
	result.Duration = time.Since(started)
	finishWatch()

	cause := context.Cause(running)
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	if limit, ok := errors.AsType[exceededError](cause); ok {
		result.Exceeded = Limit(limit)
		return result, nil
	}
	return result, errors.Join(err, cause)
}

// capOutput wraps the output streams. One writer given for both stays one, so
// that the two share a pipe and keep their order.
func capOutput(stdout, stderr io.Writer, limit int64, stop context.CancelCauseFunc) (cappedOut, cappedErr io.Writer) {
	if stdout != nil {
		cappedOut = &cappedWriter{stdout, limit, stop}
	}
	if stderr == stdout {
		return cappedOut, cappedOut
	}
	if stderr != nil {
		cappedErr = &cappedWriter{stderr, limit, stop}
	}
	return cappedOut, cappedErr
}

// A cappedWriter stops the run when it has written too much or cannot write.
// It never fails itself, so the pipe keeps draining until the run is over.
type cappedWriter struct {
	w    io.Writer
	room int64
	stop context.CancelCauseFunc
}

func (c *cappedWriter) Write(p []byte) (int, error) {
	fits := p[:min(int64(len(p)), c.room)]
	c.room -= int64(len(fits))
	if len(fits) > 0 {
		if _, err := c.w.Write(fits); err != nil {
			c.stop(fmt.Errorf("saving output: %w", err))
		}
	}
	if len(fits) < len(p) {
		c.stop(exceededError(OutputLimit))
	}
	return len(p), nil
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
