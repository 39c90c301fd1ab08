package cell

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// prepared is all that the repetitions of a cell share.
type prepared struct {
	agent        *agents.Instance
	agentVersion string
	// box is where the agent works, and images is nil unless that is a container.
	box    sandbox.Sandbox
	images *containers.Prepared
	// start is the task as it is graded.
	start      *checkout.Start
	taskDigest string
	arm
	connection
}

// arm is the task as the agent gets it, with plugins added and removed.
type arm struct {
	layout        *plugin.Layout
	withPlugins   *checkout.Start
	pluginDigests map[string]string
}

type agentKey struct {
	descriptor *descriptor.Agent
	parameters string
	// An agent remembers that it has started, which holds for one image only.
	image string
}

type armKey struct {
	start                              *checkout.Start
	client, prompt, plugins, variables string
}

// prepare returns as much as it could prepare, also with an error.
// The caller releases its connection.
func (r *Runner) prepare(ctx context.Context, spec Spec) (p prepared, err error) {
	if err := r.prepareAgent(ctx, spec, &p); err != nil {
		return p, err
	}
	if p.taskDigest, err = spec.Task.Digest(); err != nil {
		return p, err
	}
	if p.start, err = r.startFor(ctx, spec); err != nil {
		return p, err
	}
	if err := r.grader.Check(ctx, p.start, spec.grading()); err != nil {
		return p, err
	}
	if p.arm, err = r.armFor(ctx, spec, p); err != nil {
		return p, err
	}
	p.mountPlugins()
	if spec.Runtime != nil && len(p.layout.Hosts) > 0 {
		return p, plugin.Fault("plugin_needs_network",
			"a plugin needs %s, but with a runtime the agent reaches only the model", p.layout.Hosts[0]).
			WithHint("run it in direct mode")
	}
	p.connection, err = r.connect(ctx, spec, p)
	return p, err
}

func (r *Runner) prepareAgent(ctx context.Context, spec Spec, p *prepared) (err error) {
	if p.agent, err = r.agentFor(spec); err != nil {
		return err
	}
	if err := spec.checkMode(); err != nil {
		return err
	}
	if err := r.chooseSandbox(ctx, spec, p); err != nil {
		return err
	}
	p.agentVersion, err = p.checkAgent(ctx, spec)
	return err
}

func (r *Runner) agentFor(spec Spec) (*agents.Instance, error) { return r.agentIn(spec, "") }

func (r *Runner) agentIn(spec Spec, image string) (*agents.Instance, error) {
	return r.agents.Get(agentKey{spec.Agent, fmt.Sprintf("%#v", spec.Parameters), image}, func() (*agents.Instance, error) {
		return agents.New(r.Project, spec.Agent, spec.Parameters)
	})
}

func (r *Runner) startFor(ctx context.Context, spec Spec) (*checkout.Start, error) {
	switch t := spec.Task; {
	case spec.Prompt == "" && len(t.Steps) == 0:
		return nil, task.ErrInvalid.New("task %s has no prompt", t.UID()).
			WithHint("write one in %s", t.Path("description.md"))
	case spec.Agent.Adapter == descriptor.ReferenceAdapter && !t.HasSolution():
		return nil, exitcode.New("no_solution", "task %s has no solution for %s to apply", t.UID(), spec.Agent.ID).
			WithHint("give it solution.patch or a mutation in %s", t.File)
	}
	return r.tasks.PrepareIn(ctx, spec.Task, spec.Image, spec.NoMutation)
}

func (r *Runner) armFor(ctx context.Context, spec Spec, p prepared) (arm, error) {
	key := armKey{start: p.start, client: p.agent.Client(), prompt: spec.Prompt, variables: fmt.Sprint(spec.TaskVariables)}
	for _, choice := range spec.Plugins {
		key.plugins += fmt.Sprintln(choice.Descriptor.UID(), choice.Enabled)
	}
	return r.arms.Get(key, func() (a arm, err error) {
		a.pluginDigests = map[string]string{}
		for _, choice := range spec.Plugins {
			if a.pluginDigests[choice.Descriptor.ID], err = r.plugins.Digest(choice.Descriptor); err != nil {
				return a, err
			}
		}
		source, _ := spec.Task.SourcePath()
		a.layout, err = r.plugins.Plan(ctx, plugin.Target{
			Client: key.client, Prompt: spec.Prompt,
			Base: p.start.Base, Subdir: filepath.ToSlash(spec.Task.Repository.Subdir), Source: source,
			Image: spec.givenByImage(),
		}, spec.Plugins)
		if err != nil {
			return a, err
		}
		if a.withPlugins = p.start; len(a.layout.Changes) > 0 {
			a.withPlugins, err = p.start.Derive(ctx, manifest.Bytes(a.layout.Changes.Patch()), a.layout.Changes.Apply)
		}
		return a, err
	})
}

// secrets returns the credentials that a run is given, by name.
func (p prepared) secrets(spec Spec) map[string]string {
	// A setup may have left its variables in the tree.
	secrets := redact.Inherited(sandbox.Inherit(checkout.TrustedVariables()...))
	if spec.Runtime != nil {
		maps.Copy(secrets, modelserver.Secrets(spec.Runtime))
	}
	if p.agent != nil {
		maps.Copy(secrets, p.agent.Secrets())
	}
	maps.Copy(secrets, task.AllowedVariables(spec.TaskVariables))
	if p.layout != nil {
		maps.Copy(secrets, p.layout.Secrets)
	}
	// What the history files the run under is public, and a record without it would belong nowhere.
	names := fmt.Sprintln(spec.ExperimentUID, spec.VariantUID, spec.Task.UID(), spec.Agent.UID(),
		spec.Parameters["model"])
	maps.DeleteFunc(secrets, func(_, value string) bool { return strings.Contains(names, strings.TrimSpace(value)) })
	return secrets
}
