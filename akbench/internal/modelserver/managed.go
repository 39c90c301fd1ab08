package modelserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/egress"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
)

const (
	portPlaceholder = "{port}"
	maxLogSlice     = 1 << 20
	readyPoll       = 50 * time.Millisecond
)

// A launch is how to start a server, with all but its port filled in. Its
// exported fields tell one configuration from another.
type launch struct {
	Command, Env []string
	Dir          string

	descriptor *descriptor.Runtime
}

func newLaunch(root string, r Request) (*launch, error) {
	d := r.Descriptor
	var pairs []string
	for path, value := range r.requested() {
		pairs = append(pairs, "{"+path+"}", Text(value))
	}
	expand := strings.NewReplacer(pairs...).Replace

	l := &launch{descriptor: d, Dir: descriptor.ResolvePath(root, d.Managed.Cwd)}
	for _, arg := range d.Managed.Command {
		l.Command = append(l.Command, expand(arg))
	}
	for _, name := range slices.Sorted(maps.Keys(d.Managed.Env)) {
		l.Env = append(l.Env, name+"="+expand(d.Managed.Env[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Env)) {
		l.Env = append(l.Env, name+"="+r.Env[name])
	}
	if l.mentions("{" + modelSetting + "}") {
		return nil, exitcode.New("model_not_pinned", "runtime %s cannot start without a model", d.ID).
			WithHint("name one with --model")
	}
	return l, nil
}

func (l *launch) mentions(placeholder string) bool {
	return slices.ContainsFunc(slices.Concat(l.Command, l.Env), func(text string) bool {
		return strings.Contains(text, placeholder)
	})
}

func (l *launch) maxInstances() int {
	if !l.mentions(portPlaceholder) {
		return 1 // it has the one port of its base_url
	}
	return l.descriptor.Managed.MaxInstances
}

// locate chooses the server's address, and the port to fill into its command, if that asks for one.
func (l *launch) locate(key string) (*Server, string, error) {
	d, baseURL, port := l.descriptor, l.descriptor.BaseURL, ""
	if l.mentions(portPlaceholder) {
		free, err := sandbox.FreePort()
		if err != nil {
			return nil, "", err
		}
		port = strconv.Itoa(free)
		address, _ := url.Parse(baseURL) // checked with the descriptor
		baseURL = "http://127.0.0.1:" + port + address.Path
	}
	server, err := newServer(d, descriptor.ManagedLifecycle, baseURL, key)
	if err != nil {
		return nil, "", err
	}
	if port == "" {
		if conn, err := net.DialTimeout("tcp", egress.Address(server.upstream.URL), time.Second); err == nil {
			conn.Close()
			return nil, "", exitcode.New("runtime_port_taken",
				"runtime %s cannot be started: something already answers at %s", d.ID, baseURL).
				WithHint("stop it, use the external lifecycle, or put {port} into the managed command")
		}
	}
	return server, port, nil
}

// start returns once the server is healthy.
func (l *launch) start(ctx context.Context, logDir, key string) (*Server, *process, error) {
	server, port, err := l.locate(key)
	if err != nil {
		return nil, nil, err
	}
	slog.Info("starting the runtime", "runtime", l.descriptor.ID, "url", server.BaseURL())
	p, err := l.startProcess(port, logDir)
	if err != nil {
		return nil, nil, err
	}
	if err := l.await(ctx, server, p); err != nil {
		p.stop()
		return nil, nil, err
	}
	return server, p, nil
}

func (l *launch) await(ctx context.Context, server *Server, p *process) error {
	d := l.descriptor
	failed := func(what string) error {
		var tail sandbox.Tail
		_, _ = tail.Write(p.logSince(0)) // never fails
		lines := strings.Split(tail.String(), "\n")
		ending := cmp.Or(strings.Join(lines[max(0, len(lines)-5):], "\n"), "(nothing)")
		return exitcode.New(Down, "runtime %s %s; its log ends:\n%s", d.ID, what, ending).AsTemporary().
			WithHint("check the managed block in %s; if memory is short, set max_instances to 1", d.File)
	}
	deadline := time.After(descriptor.Seconds(d.Managed.ReadyTimeout))
	for {
		health := server.Health(ctx)
		if health.Healthy {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-deadline:
			return failed(fmt.Sprintf("was not ready after %g s (%s)", d.Managed.ReadyTimeout, health.Detail))
		case <-p.done:
			if missing, ok := errors.AsType[*sandbox.StartError](p.err); ok {
				return exitcode.New("runtime_not_installed", "runtime %s: %w", d.ID, missing).
					WithHint("install it, or correct the managed command in %s", d.File)
			}
			if p.err != nil {
				return fmt.Errorf("runtime %s: %w", d.ID, p.err)
			}
			return failed(p.ended.String() + " before it was ready")
		case <-time.After(readyPoll):
		}
	}
}

// A process is a managed server. It and its children end with akbench, even after kill -9.
type process struct {
	log    *os.File
	cancel context.CancelFunc

	done  chan struct{}
	ended sandbox.Result
	err   error
}

func (l *launch) startProcess(port, logDir string) (*process, error) {
	withPort := func(texts []string) (filled []string) {
		for _, text := range texts {
			filled = append(filled, strings.ReplaceAll(text, portPlaceholder, port))
		}
		return filled
	}
	// The server is the user's own program: it gets their environment, and no limits.
	args, spec := withPort(l.Command), sandbox.Spec{
		Dir: l.Dir, Env: append(os.Environ(), withPort(l.Env)...), Network: sandbox.OpenNetwork,
		Limits: sandbox.Limits{
			Memory: math.MaxInt64, Output: math.MaxInt64,
			Grace: max(descriptor.Seconds(l.descriptor.Managed.StopGrace), time.Millisecond),
		},
	}
	if err := os.MkdirAll(logDir, 0o777); err != nil {
		return nil, err
	}
	log, err := os.CreateTemp(logDir, filepath.Base(args[0])+"-*.log")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background()) // it outlives the run that asked for it
	p := &process{log: log, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.ended, p.err = sandbox.Run(ctx, host.Unconfined(), spec, sandbox.Command{Args: args, Stdout: log, Stderr: log})
	}()
	return p, nil
}

func (p *process) running() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// stop ends the server, if there is one. Each run has taken its part of the log.
func (p *process) stop() {
	if p != nil {
		p.cancel()
		<-p.done
		p.log.Close()
		_ = os.Remove(p.log.Name()) // a leftover log harms nothing
	}
}

func (p *process) logSize() int64 {
	info, err := p.log.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

func (p *process) logSince(start int64) []byte {
	end := p.logSize()
	start = max(start, end-maxLogSlice)
	content, _ := io.ReadAll(io.NewSectionReader(p.log, start, max(0, end-start))) // a run is valid without its log
	return content
}
