package cell

import (
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A workArea is where an agent works once: a fresh copy of the task, and a fresh home.
type workArea struct {
	attempt.Dirs
	confinement sandbox.Spec
	access      *memory.Access // nil without a memory store
}

// newWorkArea returns the work area also with an error, for the caller to remove.
func (a *try) newWorkArea(dir string) (s *workArea, err error) {
	s = &workArea{}
	if a.run.Retries > 0 {
		workspace.Discard(dir) // the last try's may have been kept
	}
	if s.Dirs, err = attempt.NewDirs(dir, a.copier()); err != nil {
		return s, err
	}
	if err := s.Enter(filepath.ToSlash(a.spec.Task.Repository.Subdir)); err != nil {
		return s, err
	}
	if err := a.layout.WriteHome(s.Home); err != nil {
		return s, err
	}
	if s.confinement, err = a.withPlugins.Confine(s.Workspace, filepath.Join(s.Home, ".cache")); err != nil {
		return s, err
	}
	if part := a.spec.Memory; part != nil && !part.Plugin.InRouter() {
		top, folder := a.layout.MemoryFolder(part.Plugin, s.Workspace, s.Home)
		s.access, err = part.Begin(top, folder, a.spec.Prompt)
	}
	return s, err
}

// copier returns how the workspace is made. One that is used outside the sandbox must be a full copy.
func (a *try) copier() func(dir string) error {
	outside := a.spec.KeepWorkspace || a.spec.Agent.Adapter == descriptor.HTTPAdapter
	if part := a.spec.Memory; part != nil && !part.Plugin.InRouter() {
		top, _ := a.layout.MemoryFolder(part.Plugin, "workspace", "home")
		outside = outside || top == "workspace"
	}
	if outside {
		return a.withPlugins.Checkout
	}
	return a.withPlugins.Copier(a.box, a.scratch.Dir, true)
}

func (a *try) job(s *workArea, w *watch) agents.Job {
	spec := s.confinement
	spec.Home, spec.Limits = s.Home, a.limits(s)
	spec.Tools = slices.Concat(spec.Tools, a.layout.Tools)
	spec.ReadOnly = slices.Concat(spec.ReadOnly, a.layout.ReadOnly)
	job := agents.Job{
		Prompt:   a.spec.Prompt,
		Sandbox:  spec,
		Hosts:    a.layout.Hosts,
		Upstream: a.upstream,
		Caps:     a.spec.Caps,
	}
	if a.start != nil {
		job.Solve = func() error { return a.start.Solution.Apply(s.Workspace) }
	}
	if len(a.spec.Plugins) > 0 {
		job.OnRequest = w.request
	}
	return job
}
