// Package container runs commands in containers, through the user's docker or podman.
//
// [Engine.Sandbox] gives each environment a fresh container with its folders mounted. [Engine.Start] gives a
// container that lives on between commands, for work that takes place in the image's own file system.
package container

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// EngineVariable names the engine's client. Without it, docker is used if it answers, and otherwise podman.
const EngineVariable = "RIGKIT_CONTAINER_ENGINE"

// The failures of this package. None says anything about the command that was to run.
const (
	ErrNoEngine    exitcode.Kind = "no_container_engine"
	ErrEngine      exitcode.Kind = "container_engine_failed"
	ErrImage       exitcode.Kind = "image_unavailable"
	ErrUnsupported exitcode.Kind = "container_unsupported"
)

// Name is that of every container's sandbox, whatever the engine. Records store it.
const Name = "container"

// An Engine is the user's docker or podman. It is safe for concurrent use.
type Engine struct {
	dir         string
	connect     func() (client, error)
	searchPaths sync.Map // image and PATH -> func() (searchPath, error)
}

// A client is the engine's command.
type client struct {
	path, version string
	// dir is where it runs. Podman leaves a file named oom there when a container runs out of memory.
	dir string
}

// NewEngine returns an engine that keeps its locks in dir. It starts nothing until it is used. Then it first
// removes what killed processes with the same dir have left.
func NewEngine(dir string) *Engine {
	dir = absolute(dir)
	e := &Engine{dir: dir}
	e.connect = sync.OnceValues(func() (client, error) {
		c, err := findClient()
		if err == nil {
			c.dir, err = dir, os.MkdirAll(dir, 0o777)
			e.sweep(c)
		}
		return c, err
	})
	return e
}

// Describe names the engine and its version, or says why there is none. It changes nothing.
func (e *Engine) Describe() (string, error) {
	c, err := findClient()
	return c.name() + " " + c.version, err
}

func findClient() (client, error) {
	names := []string{"docker", "podman"}
	if name := os.Getenv(EngineVariable); name != "" {
		names = []string{name}
	}
	var reasons []string
	for _, name := range names {
		path, err := exec.LookPath(name)
		if err != nil {
			reasons = append(reasons, name+" is not installed")
			continue
		}
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		c := client{path: absolute(path)}
		// A local podman is its own server.
		c.version, err = c.text(ctx, "version", "--format",
			"{{if .Server}}{{.Server.Version}}{{else}}{{.Client.Version}}{{end}}")
		if cancel(); err == nil {
			return c, nil
		}
		reasons = append(reasons, err.Error())
	}
	return client{}, ErrNoEngine.New("there is no container engine: %s", strings.Join(reasons, "; ")).
		WithHint("install and start Docker or Podman, or name its command in %s", EngineVariable)
}

func (c client) name() string { return strings.TrimSuffix(filepath.Base(c.path), ".exe") }

// command returns a call that the terminal's Ctrl-C does not reach, so that it is ended in good order.
func (c client) command(ctx context.Context, args ...string) *exec.Cmd {
	slog.Debug("container engine", "args", args)
	cmd := exec.CommandContext(ctx, c.path, args...)
	detach(cmd)
	cmd.Dir, cmd.WaitDelay = c.dir, 10*time.Second
	return cmd
}

// run returns an ErrEngine with the end of what a failed call has said.
func (c client) run(ctx context.Context, stdout io.Writer, args ...string) error {
	var said sandbox.Tail
	cmd := c.command(ctx, args...)
	if cmd.Stdout, cmd.Stderr = stdout, &said; stdout == nil {
		cmd.Stdout = &said
	}
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case ctx.Err() != nil:
		return c.failed(args[0], fmt.Sprintf("it ran out of time\n%s", &said))
	case said.String() == "":
		return c.failed(args[0], err.Error())
	}
	return c.failed(args[0], said.String())
}

func (c client) failed(verb, said string) error {
	return ErrEngine.New("%s %s failed: %s", c.name(), verb, strings.TrimSpace(said)).AsTemporary().
		WithHint(`check that "%s run" works on this machine`, c.name())
}

func (c client) text(ctx context.Context, args ...string) (string, error) {
	var out bytes.Buffer
	err := c.run(ctx, &out, args...)
	return strings.TrimSpace(out.String()), err
}

// absolute makes a path mean the same to the client, which runs in another folder.
func absolute(path string) string {
	abs, _ := filepath.Abs(path) // Without a current folder, the engine reports what it cannot find.
	return cmp.Or(abs, path)
}
