package container

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container/internal/guest"
	"github.com/rigkit-dev/rigkit/shared/sandbox/internal/limits"
)

// An Exec is a command for a running container.
type Exec struct {
	sandbox.Command
	// User and Dir are by default the image's.
	User, Dir string
	// Path lists folders that go first on PATH.
	Path []string
	// Bridges are open while it runs.
	Bridges []sandbox.Bridge
	// Of the Limits, the memory and the cores are the container's.
	Limits sandbox.Limits

	// mounted lists the folders of this machine that it writes to. It then runs as their owner, and leaves no process.
	mounted []string
}

// Exec is [sandbox.Environment]'s Run. What the command leaves running lives on, unless it was in the command's
// process group when a limit or ctx ended that.
func (c *Container) Exec(ctx context.Context, x Exec) (sandbox.Result, error) {
	if err := x.Check(); err != nil {
		return sandbox.Result{}, err
	}
	x.Limits = x.Limits.WithDefaults()
	var serving sync.WaitGroup
	defer serving.Wait()
	bridging, closeBridges := context.WithCancel(context.WithoutCancel(ctx))
	defer closeBridges()
	for _, b := range x.Bridges {
		serve, err := c.bridge(bridging, b)
		if err != nil {
			return sandbox.Result{}, err
		}
		serving.Go(serve)
	}
	return limits.Enforce(ctx, x.Limits, x.mounted, x.Command,
		func(ctx context.Context, capped sandbox.Command) (sandbox.Result, error) {
			x.Command = capped
			return c.execute(ctx, x)
		})
}

// Shell returns the arguments that run a command line in bash or, in an image without that, in sh.
func Shell(line string) []string {
	return []string{"/bin/sh", "-c", `if command -v bash >/dev/null; then exec bash -c "$0"; fi; exec sh -c "$0"`, line}
}

// Alive reports whether the container still answers.
func (c *Container) Alive(ctx context.Context) bool {
	_, err := c.ask(ctx, guest.Request{}, nil, nil)
	return err == nil
}

func (c *Container) request(x Exec) guest.Request {
	args := translate(c.mounts, x.Args)
	if x.Args[0] == c.config.Agent && c.agent.command != nil {
		args = slices.Concat(c.agent.command, args[1:])
	}
	return guest.Request{Run: &guest.Run{
		Args: args, Env: c.environ(translate(c.mounts, x.Path), translate(c.mounts, x.Env)),
		Dir: cmp.Or(x.Dir, c.Workdir()), User: c.user(x.User), OneStream: x.Stdout == x.Stderr,
		OwnerOfDir: x.mounted != nil, EndAll: x.mounted != nil,
	}}
}

func (c *Container) execute(ctx context.Context, x Exec) (sandbox.Result, error) {
	feed := func(w io.Writer) error {
		if x.Stdin != nil {
			_, _ = io.Copy(w, x.Stdin) // A command need not read it all.
		}
		return nil
	}
	started, forget := false, func() bool { return false }
	// Not ctx, but the guest ends the command, whose last words are still wanted.
	last, err := c.ask(context.WithoutCancel(ctx), c.request(x), feed, func(reply guest.Reply) error {
		if reply.PID != 0 {
			stop := guest.Request{Stop: &guest.Stop{PID: reply.PID, Grace: x.Limits.Grace}}
			started, forget = true, context.AfterFunc(ctx, func() {
				_, _ = c.ask(context.WithoutCancel(ctx), stop, nil, nil) // If the container is gone, so is the command.
			})
		}
		write(x.Stdout, reply.Stdout)
		write(x.Stderr, reply.Stderr)
		return nil
	})
	forget()
	switch {
	case errors.Is(err, errLost) && c.private && started:
		// Its guest is not process 1, so another process can kill it. That is no fault of the engine's.
		const sigkill = 9
		return sandbox.Result{ExitCode: 128 + sigkill, Signal: sigkill}, nil
	case errors.Is(err, errLost):
		return sandbox.Result{}, c.client.failed("run", err.Error())
	case err != nil:
		return sandbox.Result{}, &sandbox.StartError{Program: x.Args[0], Reason: err.Error()}
	}
	result := sandbox.Result{ExitCode: last.ExitCode, Signal: last.Signal}
	if last.OutOfMemory {
		result.Exceeded = sandbox.MemoryLimit
	}
	return result, nil
}

func write(w io.Writer, data []byte) {
	if w != nil && len(data) > 0 {
		_, _ = w.Write(data) // A capped writer reports its own failure.
	}
}
