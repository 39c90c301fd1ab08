package cell

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/knowledge"
	"github.com/rigkit-dev/rigkit/akbench/internal/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/record"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A site is where an agent works once: a fresh copy of the task, and a fresh home.
type site struct {
	dir, workspace, home string
	confinement          sandbox.Spec
	visit                *knowledge.Visit // nil without a memory store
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
	spec.Home, spec.Limits = s.home, a.spec.Resources.Limits(a.spec.Timeout)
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

// A watch looks for a run's plugins and memory in what the model is sent.
type watch struct {
	plugins   *plugin.Watch
	visit     *knowledge.Visit
	rehearsed bool
}

func (w *watch) request(body []byte) {
	w.plugins.Request(body)
	if w.visit != nil {
		w.visit.Request(body)
	}
}

// watch returns the site's watch. In direct mode no meter will show it the
// run's requests, so it is shown those of a rehearsal.
func (a *attempt) watch(ctx context.Context, s *site) (*watch, error) {
	w := &watch{plugins: a.layout.Watch(), visit: s.visit}
	_, silent := a.silent.Load(a.agent)
	if silent || a.spec.Runtime != nil || len(a.spec.Plugins) == 0 || len(a.agent.Protocols()) == 0 {
		return w, nil
	}
	if err := a.rehearse(ctx, w); err != nil {
		// The run can do without: its evidence will say that no request was seen.
		slog.Debug("the rehearsal showed nothing", "run", a.run.UID, "error", a.screen().String(err.Error(), nil))
		if a.agent.Client() == "" {
			a.silent.Store(a.agent, true)
		}
	}
	return w, ctx.Err()
}

// rehearse starts the agent, on a site of its own, against the recording endpoint.
func (a *attempt) rehearse(ctx context.Context, w *watch) error {
	s, err := a.newSite(filepath.Join(a.scratch.Dir, a.run.UID+"-rehearsal"))
	defer workspace.Discard(s.dir)
	if err != nil {
		return err
	}
	w.rehearsed = true
	err = a.agent.Rehearse(ctx, a.Sandbox, a.job(s, w))
	w.plugins.Home(s.home)
	return err
}

// Rehearse shows whether a cell's plugins load, with no model and no credential.
func (r *Runner) Rehearse(ctx context.Context, spec Spec) (_ []record.PluginEvidence, err error) {
	spec.RunUID = record.NewUID()
	a := r.newAttempt(spec.withDefaults())
	if a.agent, err = r.agentFor(spec); err != nil {
		return nil, err
	}
	if err := a.agent.Installed(r.Sandbox); err != nil {
		return nil, err
	}
	if a.start, err = r.startFor(ctx, a.spec); err != nil {
		return nil, err
	}
	if a.arm, err = r.armFor(ctx, a.spec, a.prepared); err != nil {
		return nil, err
	}
	w := &watch{plugins: a.layout.Watch()}
	if err := a.rehearse(ctx, w); err != nil {
		return nil, exitcode.New("rehearsal_failed", "%w", err).WithHint("use a real client, or a command that takes its model's address from the environment")
	}
	return w.plugins.Evidence(agent.Result{}, true), nil
}
