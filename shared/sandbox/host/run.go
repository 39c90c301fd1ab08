package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// An environment starts each command anew with the same view of the machine.
type environment struct {
	machine *machine
	spec    sandbox.Spec
	temp    string // TMPDIR
}

func (m *machine) Open(_ context.Context, spec sandbox.Spec) (sandbox.Environment, error) {
	e := &environment{machine: m, spec: spec, temp: "/tmp"}
	e.spec.Limits = spec.Limits.WithDefaults()
	if m.kind != bubblewrap { // which gives each command a /tmp of its own
		var err error
		if e.temp, err = os.MkdirTemp("", "rigkit-"); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *environment) Path(outside string) string { return outside }

func (e *environment) Close() error {
	if e.machine.kind != bubblewrap {
		workspace.Discard(e.temp)
	}
	return nil
}

// A launch is a command with everything decided that its Spec left open.
type launch struct {
	sandbox.Spec
	command sandbox.Command
	temp    string
	environ []string // all its variables
	view    view
}

func (e *environment) newLaunch(command sandbox.Command) *launch {
	l := &launch{Spec: e.spec, command: command, temp: e.temp}
	l.Env = slices.Concat(l.Env, command.Env)
	l.view = e.machine.viewFor(l)
	if e.machine.kind == seatbelt {
		l.view.env = append(l.view.env, awayFromTmp(l.temp)...)
	}
	l.environ = l.variables()
	return l
}

// exceededError is the cause of a run that one of its limits cancelled.
type exceededError sandbox.Limit

func (e exceededError) Error() string { return string(e) + " limit exceeded" }

func (e *environment) Run(ctx context.Context, command sandbox.Command) (sandbox.Result, error) {
	if len(command.Args) == 0 || strings.Contains(strings.Join(command.Args, ""), "\x00") {
		return sandbox.Result{}, &sandbox.StartError{Program: "the command", Reason: "it is empty, or holds a NUL"}
	}
	if err := ctx.Err(); err != nil {
		return sandbox.Result{}, err
	}
	l := e.newLaunch(command)

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if l.Limits.Time > 0 {
		timer := time.AfterFunc(l.Limits.Time, func() { stop(exceededError(sandbox.TimeLimit)) })
		defer timer.Stop()
	}
	l.command.Stdout, l.command.Stderr = capOutput(command.Stdout, command.Stderr, l.Limits.Output, stop)

	finishWatch := l.watchDisk(running, stop)

	started := time.Now()
	result, err := e.machine.execute(running, l)
	result.Duration = time.Since(started)
	finishWatch()

	cause := context.Cause(running)
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	if limit, ok := errors.AsType[exceededError](cause); ok {
		result.Exceeded = sandbox.Limit(limit)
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
		c.stop(exceededError(sandbox.OutputLimit))
	}
	return len(p), nil
}
