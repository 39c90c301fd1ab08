package container

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os/exec"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container/internal/guest"
)

// startLimit and stopLimit are how long an engine may take to start a container, and to remove one.
const startLimit, stopLimit = 5 * time.Minute, time.Minute

// A link is the connection to a container's guest, through the streams of the engine's "run".
type link struct {
	client  client
	session *yamux.Session
	process *exec.Cmd
	exited  chan struct{}
	// These two may be read once it has exited.
	exit error
	said sandbox.Tail
}

// errLost is the end of a container while it was being asked something.
var errLost = errors.New("the container has ended")

// open runs a container whose command is the guest, and returns once that answers. Ctrl-C does not end the wait,
// since the engine would go on to make a container that nobody removes.
func (c client) open(options []string, image Image, program brought, args ...string) (*link, error) {
	l := &link{client: c, exited: make(chan struct{})}
	run := append([]string{
		"run", "--rm", "--interactive", "--user=0:0", "--workdir=/", "--stop-timeout=0", "--no-healthcheck",
		"--sig-proxy=false",            // With it, Podman hangs for good once its output has no reader.
		"--log-driver=none",            // The streams carry credentials.
		"--security-opt=label=disable", // SELinux would otherwise refuse every mount.
		"--entrypoint=" + program.command[0],
	}, options...)
	l.process = c.command(context.Background(), append(append(append(run, image.Digest), program.command[1:]...), args...)...)
	stdin, err := l.process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, stdout := io.Pipe()
	l.process.Stdout, l.process.Stderr = stdout, &l.said
	if err := l.process.Start(); err != nil {
		return nil, err
	}
	go func() {
		l.exit = l.process.Wait()
		_ = stdout.Close() // Closing a pipe cannot fail.
		close(l.exited)
	}()
	l.session, _ = yamux.Client(guest.Pipes{Reader: output, WriteCloser: pipeCloser{stdin, output}}, guest.Config())

	ctx, cancel := context.WithTimeout(context.Background(), startLimit)
	defer cancel()
	greeting, err := l.ask(ctx, guest.Request{MemoryLimit: true}, nil, nil)
	if err != nil {
		_ = l.close() // What it said tells more.
		return nil, c.failed("run", fmt.Sprint(&l.said, "\n", l.exit))
	}
	if greeting.Unlimited {
		warnOfLimits()
	}
	return l, nil
}

// warnOfLimits says what the engine has said only on a stream that nobody sees.
var warnOfLimits = sync.OnceFunc(func() {
	slog.Warn("the container engine ignores limits on memory and cores, as a rootless one does without cgroup v2")
})

// pipeCloser ends the reading too, for which a session that closes would wait.
type pipeCloser struct {
	io.WriteCloser
	output *io.PipeReader
}

func (p pipeCloser) Close() error { return errors.Join(p.WriteCloser.Close(), p.output.Close()) }

// close ends the container, and returns nil if the engine has then removed it.
func (l *link) close() error {
	_ = l.session.Close() // The guest may be gone already.
	select {
	case <-l.exited:
	case <-time.After(stopLimit):
		_ = l.process.Process.Kill() // It may have exited just now.
		<-l.exited
	}
	return l.exit
}

func (l *link) send(request guest.Request) (*guest.Stream, error) {
	conn, err := l.session.Open()
	if err != nil {
		return nil, errLost
	}
	stream := guest.NewStream(conn)
	if stream.Send(request) != nil {
		return nil, errLost
	}
	return stream, nil
}

// ask sends a request with what write, if set, adds to it. It returns the last reply, and gives onReply the others.
func (l *link) ask(
	ctx context.Context, request guest.Request, write func(io.Writer) error, onReply func(guest.Reply) error,
) (guest.Reply, error) {
	stream, err := l.send(request)
	if err != nil {
		return guest.Reply{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	context.AfterFunc(ctx, func() { _ = stream.SetDeadline(time.Now()) }) // It cannot fail.
	go func() {
		defer stream.Close()
		if write != nil {
			if err := write(stream); err != nil {
				cancel(err)
			}
		}
	}()
	for {
		var reply guest.Reply
		switch err := stream.Receive(&reply); {
		case ctx.Err() != nil:
			return reply, context.Cause(ctx)
		case err != nil:
			return reply, errLost
		case reply.Error != "":
			return reply, errors.New(reply.Error)
		case reply.Done:
			return reply, nil
		}
		if onReply == nil {
			continue
		}
		if err := onReply(reply); err != nil {
			return reply, err
		}
	}
}

// bridge serves b at its port in the container until ctx ends. That is done by the function that it returns.
func (l *link) bridge(ctx context.Context, b sandbox.Bridge) (serve func(), err error) {
	conn, err := l.connect(guest.Request{Listen: b.Port})
	if err != nil {
		return nil, fmt.Errorf("opening a bridge: %w", err)
	}
	session, err := yamux.Server(conn, guest.Config())
	return func() { b.Serve(ctx, halfClosing{session}) }, err
}

// DialContext connects to the address's port on the container's own loopback.
func (l *link) DialContext(_ context.Context, _, address string) (net.Conn, error) {
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	return l.connect(guest.Request{Dial: port})
}

// connect sends a request whose stream carries raw data after the reply.
func (l *link) connect(request guest.Request) (net.Conn, error) {
	stream, err := l.send(request)
	if err != nil {
		return nil, err
	}
	var reply guest.Reply
	if stream.Receive(&reply) != nil {
		return nil, errLost
	} else if reply.Error != "" {
		return nil, errors.Join(errors.New(reply.Error), stream.Close())
	}
	return promptCloser{stream}, nil
}

// promptCloser ends the reading of a stream along with its writing.
type promptCloser struct{ *guest.Stream }

func (p promptCloser) Close() error { return errors.Join(p.Stream.Close(), p.SetDeadline(time.Now())) }

// halfClosing accepts connections that can pass on the end of one direction, and that Close ends in both.
type halfClosing struct{ *yamux.Session }

func (h halfClosing) Accept() (net.Conn, error) {
	conn, err := h.Session.Accept()
	if err != nil {
		return nil, err
	}
	return promptCloser{guest.NewStream(conn)}, nil
}
