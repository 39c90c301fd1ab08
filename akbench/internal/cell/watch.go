package cell

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A watch looks for a run's plugins and memory in what the model is sent.
type watch struct {
	plugins    *plugin.Watch
	access     *memory.Access
	fromDryRun bool
}

func (w *watch) request(body []byte) {
	w.plugins.Request(body)
	if w.access != nil {
		w.access.Request(body)
	}
}

// watch returns the work area's watch. In direct mode no meter will show it the
// run's requests, so it is shown those of a dry run.
func (a *try) watch(ctx context.Context, s *workArea) (*watch, error) {
	w := &watch{plugins: a.layout.Watch(), access: s.access}
	_, silent := a.silent.Load(a.agent)
	if silent || a.spec.Runtime != nil || len(a.spec.Plugins) == 0 || len(a.agent.Protocols()) == 0 {
		return w, nil
	}
	if err := a.dryRun(ctx, w); err != nil {
		// The run can do without: its evidence will say that no request was seen.
		slog.Debug("the dry run showed nothing", "run", a.run.UID, "error", a.screen().String(err.Error(), nil))
		if a.agent.Client() == "" {
			a.silent.Store(a.agent, true)
		}
	}
	return w, ctx.Err()
}

// dryRun starts the agent, in a work area of its own, against the recording endpoint.
func (a *try) dryRun(ctx context.Context, w *watch) error {
	s, err := a.newWorkArea(filepath.Join(a.scratch.Dir, a.run.UID+"-dry-run"))
	defer workspace.Discard(s.Root)
	if err != nil {
		return err
	}
	w.fromDryRun = true
	err = a.agent.DryRun(ctx, a.box, a.job(s, w))
	w.plugins.Home(s.Home)
	return err
}

// DryRun shows whether a plugin loads in a cell, with no model and no credential.
func (r *Runner) DryRun(ctx context.Context, spec Spec, d *descriptor.Plugin) (seen record.PluginEvidence, err error) {
	spec.RunUID, spec.Plugins = record.NewUID(), []plugin.Choice{{Descriptor: d, Enabled: true}}
	a := r.newTry(spec.withDefaults())
	if a.agent, err = r.agentFor(spec); err != nil {
		return seen, err
	}
	if err := r.chooseSandbox(ctx, a.spec, &a.prepared); err != nil {
		return seen, err
	}
	if err := a.agent.Installed(a.box); err != nil {
		return seen, err
	}
	if a.start, err = r.startFor(ctx, a.spec); err != nil {
		return seen, err
	}
	if a.arm, err = r.armFor(ctx, a.spec, a.prepared); err != nil {
		return notInstalled(err)
	}
	a.mountPlugins()
	w := &watch{plugins: a.layout.Watch()}
	if err := a.dryRun(ctx, w); err != nil {
		return seen, exitcode.New("rehearsal_failed", "%w", err).
			WithHint("use a real client, or a command that takes its model's address from the environment")
	}
	return w.plugins.Evidence(transcript.Result{}, true)[0], nil
}

// notInstalled turns a plugin's own fault into evidence, since it says nothing about other plugins.
func notInstalled(err error) (record.PluginEvidence, error) {
	if _, own := errors.AsType[plugin.FaultError](err); !own {
		return record.PluginEvidence{}, err
	}
	failed := record.Evidence{Answer: record.No, Detail: err.Error() + "; " + exitcode.Describe(err).Hint}
	untried := record.Evidence{Answer: record.No, Detail: "it was not installed"}
	return record.PluginEvidence{Enabled: true, Installed: failed, Loaded: untried, Used: untried}, nil
}
