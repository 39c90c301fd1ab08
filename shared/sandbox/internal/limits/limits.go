// Package limits holds a command to the limits that are watched from outside its sandbox: time, output and disk.
package limits

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// exceededError is the cause of a run that one of its limits cancelled.
type exceededError sandbox.Limit

func (e exceededError) Error() string { return string(e) + " limit exceeded" }

// Enforce has execute run the command, and cancels it at a limit. The disk's limit is on the writable folders.
func Enforce(
	ctx context.Context, limits sandbox.Limits, writable []string, command sandbox.Command,
	execute func(context.Context, sandbox.Command) (sandbox.Result, error),
) (sandbox.Result, error) {
	if err := ctx.Err(); err != nil {
		return sandbox.Result{}, err
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if limits.Time > 0 {
		timer := time.AfterFunc(limits.Time, func() { stop(exceededError(sandbox.TimeLimit)) })
		defer timer.Stop()
	}
	command.Stdout, command.Stderr = capOutput(command.Stdout, command.Stderr, limits.Output, stop)

	finishWatch := watchDisk(running, writable, limits.Disk, stop)

	started := time.Now()
	result, err := execute(running, command)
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
