package containers

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
)

// A Default is the image for the tasks that name none. The zero Default leaves them to this machine.
type Default struct {
	Image string
	// Dockerfile is absolute.
	Dockerfile string
}

// A Library gets the images of tasks, each once. It is safe for concurrent use.
type Library struct {
	*container.Engine
	images   concurrent.Memo[string, container.Image]
	prepared concurrent.Memo[preparedKey, *Prepared]
}

type preparedKey struct {
	task     *task.Task
	fallback Default
}

// NewLibrary returns a library that keeps its locks below dir. It needs no engine until a task does.
func NewLibrary(dir string) *Library {
	return &Library{Engine: container.NewEngine(filepath.Join(dir, "containers"))}
}

// Prepared is a task whose images the engine has.
type Prepared struct {
	// Box makes the task's own container, with its services.
	Box  *container.Box
	task *task.Task
	// verifiers holds those that have a container of their own.
	verifiers map[*task.Container]*container.Box
	variables task.Variables
}

// Prepare builds or pulls all the task's images. It returns nil for a task that runs on this machine.
func (l *Library) Prepare(ctx context.Context, t *task.Task, fallback Default) (*Prepared, error) {
	if t.Container == nil && fallback == (Default{}) {
		return nil, nil //nolint:nilnil // Most tasks have no container.
	}
	return l.prepared.Get(preparedKey{t, fallback}, func() (_ *Prepared, err error) {
		p := &Prepared{task: t, verifiers: map[*task.Container]*container.Box{}}
		if t.Container == nil {
			p.Box, err = l.DefaultBox(ctx, fallback)
			return p, err
		}
		plans, err := plan(ctx, t)
		if err != nil {
			return nil, fmt.Errorf("task %s: %w", t.UID(), err)
		}
		for c, planned := range plans {
			if p.verifiers[c], err = l.box(ctx, c, planned); err != nil {
				return nil, fmt.Errorf("task %s: %w", t.UID(), err)
			}
		}
		p.Box = p.verifiers[t.Container]
		return p, nil
	})
}

// DefaultBox gets the image, and returns its sandbox.
func (l *Library) DefaultBox(ctx context.Context, d Default) (*container.Box, error) {
	image, err := l.image(ctx, container.Source{Name: d.Image, Dockerfile: d.Dockerfile})
	return l.Sandbox(container.Config{Image: image}), err
}

func (l *Library) box(ctx context.Context, c *task.Container, p planned) (_ *container.Box, err error) {
	config := container.Config{
		Compose: p.compose, Env: container.Pairs(c.Env), CPUs: c.CPUs, Memory: c.MemoryMB * textfile.MiB,
	}
	p.source.Timeout = descriptor.Seconds(c.BuildTimeoutSeconds)
	if config.Image, err = l.image(ctx, p.source); err != nil {
		return nil, err
	}
	config.Image.Config.WorkingDir = cmp.Or(c.Workdir, config.Image.Config.WorkingDir)
	if p.compose != nil {
		err = l.Engine.Prepare(ctx, p.compose, p.source.Timeout)
	}
	return l.Sandbox(config), err
}

func (l *Library) image(ctx context.Context, source container.Source) (container.Image, error) {
	return l.images.Get(fmt.Sprint(source), func() (container.Image, error) { return l.Image(ctx, source) })
}

// Images returns the digests of the services' and the verifiers' images, by name.
func (p *Prepared) Images() map[string]string {
	digests := map[string]string{}
	add := func(prefix string, config container.Config) {
		if config.Compose == nil {
			return
		}
		for _, s := range config.Compose.Services {
			if s.Name != container.MainService {
				digests[prefix+s.Name] = s.Image.Digest
			}
		}
	}
	add("service/", p.Box.Config())
	if p.task.InImage() {
		for _, step := range p.task.AllSteps() {
			if box, name := p.verifiers[step.Verifier.Container], path.Join("verifier", step.Name); box != nil {
				digests[name] = box.Config().Image.Digest
				add(name+"/", box.Config())
			}
		}
	}
	return digests
}
