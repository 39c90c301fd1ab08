package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container/internal/guest"
)

// A Box is a sandbox whose every environment is a fresh container, with the Spec's folders mounted at their own
// paths. Commands run as the owner of the working folder, and the Spec's Tools are the image's.
type Box struct {
	engine *Engine
	config Config
}

// Sandbox returns the sandbox of the containers that config describes. A Spec's limits can lower theirs.
func (e *Engine) Sandbox(config Config) *Box { return &Box{e, config} }

// searchPath is an image's PATH, and the programs there.
type searchPath struct{ dirs, programs []string }

// searchPath looks into each image once.
func (b *Box) searchPath() (searchPath, error) {
	plain := Config{Image: b.config.Image, Env: b.config.Env}
	var found searchPath
	for _, pair := range (&Container{config: plain}).environ(nil, nil) {
		if dirs, ok := strings.CutPrefix(pair, "PATH="); ok {
			found.dirs = strings.Split(dirs, ":")
		}
	}
	key := fmt.Sprint(plain.Image.Digest, found.dirs)
	look, _ := b.engine.searchPaths.LoadOrStore(key, sync.OnceValues(func() (searchPath, error) {
		c, err := b.engine.Start(context.Background(), plain)
		if err != nil {
			return found, err
		}
		reply, err := c.ask(context.Background(), guest.Request{Programs: found.dirs}, nil, nil)
		return searchPath{found.dirs, reply.Paths}, errors.Join(err, c.Close())
	}))
	found, err := look.(func() (searchPath, error))()
	if err != nil {
		b.engine.searchPaths.Delete(key)
	}
	return found, err
}

// With returns the sandbox with another Config for the same image.
func (b *Box) With(change func(*Config)) *Box {
	changed := *b
	change(&changed.config)
	return &changed
}

// WithTools returns the sandbox with further [Config.Tools].
func (b *Box) WithTools(names []string) *Box {
	return b.With(func(c *Config) { c.Tools = slices.Concat(c.Tools, names) })
}

// Has reports whether the image itself has a program on its PATH.
func (b *Box) Has(name string) bool {
	_, err := b.With(func(c *Config) { c.Agent, c.Tools = "", nil }).LookPath(name)
	return err == nil
}

// Probe proves that a container of the image starts.
func (b *Box) Probe() error {
	_, err := b.searchPath()
	return err
}

// Config returns what its containers have in common.
func (b *Box) Config() Config { return b.config }

// Start starts a container that lives on; see [Engine.Start].
func (b *Box) Start(ctx context.Context) (*Container, error) { return b.engine.Start(ctx, b.config) }

// Name implements [sandbox.Sandbox].
func (b *Box) Name() string { return Name }

// Isolation implements [sandbox.Sandbox].
func (b *Box) Isolation() sandbox.Isolation {
	return sandbox.Isolation{Files: true, Network: true, Parents: true}
}

// LookPath implements [sandbox.Sandbox].
func (b *Box) LookPath(name string) (string, error) {
	if name == b.config.Agent || slices.Contains(b.config.Tools, name) {
		if found, ok := bring(name); ok {
			return found.command[len(found.command)-1], nil
		}
	}
	search, err := b.searchPath()
	if err != nil {
		return "", &sandbox.StartError{Program: name, Reason: err.Error()}
	}
	if path.IsAbs(name) && !slices.Contains(search.dirs, path.Dir(name)) {
		return name, nil // Of the rest of the image nothing is known, and starting the program tells.
	}
	for _, file := range search.programs {
		if file == name || path.Base(file) == name {
			return file, nil
		}
	}
	return "", &sandbox.StartError{Program: name, Reason: "the image does not have it, or not on PATH"}
}

// Within returns the config with its limits lowered to those that are set in limits.
func (c Config) Within(limits sandbox.Limits) Config {
	c.CPUs, c.Memory = lower(c.CPUs, float64(limits.Cores)), lower(c.Memory, limits.Memory)
	return c
}

// lower takes zero for no limit.
func lower[T int64 | float64](a, b T) T { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// Open implements [sandbox.Sandbox].
func (b *Box) Open(ctx context.Context, spec sandbox.Spec) (sandbox.Environment, error) {
	config := b.config.Within(spec.Limits)
	config.ReadOnly, config.Network = slices.Concat(config.ReadOnly, spec.ReadOnly), spec.Network
	e := &environment{spec: spec, writable: append([]string{spec.Dir}, spec.Writable...)}
	if spec.Home != "" {
		e.writable = append(e.writable, spec.Home)
	}
	// No program may become root, and so leave files of root's on this machine.
	options := []string{"--security-opt=no-new-privileges", "--cap-drop=MKNOD"}
	for _, hidden := range spec.Hide {
		covers := func(dir string) bool { return fspath.Holds(dir, hidden) && filepath.Clean(hidden) != dir }
		if fspath.IsDir(hidden) && slices.ContainsFunc(slices.Concat(config.ReadOnly, e.writable), covers) {
			// A tmpfs would not do, since Podman fills that with what it covers.
			empty := filepath.Join(b.engine.dir, "empty")
			if err := os.MkdirAll(empty, 0o755); err != nil {
				return nil, err
			}
			options = append(options, mountArgs([]mount{{empty, pathInside(hidden), true}})...)
		}
	}
	var err error
	if e.Container, err = b.engine.start(ctx, config, e.writable, options...); err != nil {
		return nil, err
	}
	if err := e.startServices(ctx, nil); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

type environment struct {
	*Container
	spec     sandbox.Spec
	writable []string
}

func (e *environment) Path(outside string) string { return pathInside(outside) }

func (e *environment) Run(ctx context.Context, command sandbox.Command) (sandbox.Result, error) {
	spec := e.spec
	command.Env = slices.Concat([]string{"HOME=" + cmp.Or(spec.Home, "/tmp"), "TMPDIR=/tmp", "LANG=C.UTF-8"},
		spec.Env, command.Env, []string{"PWD=" + spec.Dir})
	return e.Exec(ctx, Exec{
		Command: command, Dir: e.Path(spec.Dir), Path: spec.Path, Bridges: spec.Bridges, Limits: spec.Limits,
		mounted: e.writable,
	})
}
