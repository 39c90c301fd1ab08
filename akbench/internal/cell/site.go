package cell

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A site is where an agent works once: a fresh copy of the task, and a fresh home.
type site struct {
	dir, workspace, home string
	confinement          sandbox.Spec
	visit                *memory.Visit // nil without a memory store
}

// newSite returns the site also with an error, for the caller to remove.
func (a *attempt) newSite(dir string) (s *site, err error) {
	s = &site{dir: dir, workspace: filepath.Join(dir, "workspace"), home: filepath.Join(dir, "home")}
	if a.run.Retries > 0 {
		workspace.Discard(dir) // the last try's may have been kept
	}
	if err := os.MkdirAll(s.home, 0o700); err != nil {
		return s, err
	}
	if err := a.furnished.Checkout(s.workspace); err != nil {
		return s, err
	}
	if err := a.layout.Furnish(s.home); err != nil {
		return s, err
	}
	if s.confinement, err = a.furnished.Confine(s.workspace, filepath.Join(s.home, ".cache")); err != nil {
		return s, err
	}
	if part := a.spec.Memory; part != nil && !part.Plugin.InRouter() {
		top, folder := a.layout.MemoryFolder(part.Plugin, s.workspace, s.home)
		s.visit, err = part.Begin(top, folder, a.spec.Prompt)
	}
	return s, err
}

func (a *attempt) job(s *site, w *watch) agents.Job {
	spec := s.confinement
	spec.Home, spec.Limits = s.home, a.limits(s)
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
		job.Solve = func() error { return a.start.Solution.Apply(s.workspace) }
	}
	if len(a.spec.Plugins) > 0 {
		job.OnRequest = w.request
	}
	return job
}
