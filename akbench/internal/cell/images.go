package cell

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
)

// inContainer reports whether the cell's agent works in one.
func (s Spec) inContainer() bool {
	return s.Task != nil && (s.Task.Container != nil || s.Image != containers.Default{})
}

// chooseSandbox finds the sandbox that the agent works in. For a container, it gets the task's images.
func (r *Runner) chooseSandbox(ctx context.Context, spec Spec, p *prepared) (err error) {
	if !spec.inContainer() {
		p.box = r.Sandbox
		return host.Unavailable(r.Sandbox)
	}
	if spec.Task.InImage() && spec.Memory != nil {
		return exitcode.New("no_workspace", "task %s lives in its image, where no memory is kept", spec.Task.UID()).
			WithHint("leave it out of an experiment on memory")
	}
	if err := spec.Task.CheckVariables(spec.TaskVariables, spec.Agent.Adapter == descriptor.ReferenceAdapter); err != nil {
		return err
	}
	if p.images, err = r.tasks.Images.Prepare(ctx, spec.Task, spec.Image); err != nil {
		return err
	}
	if p.agent, err = r.agentIn(spec, p.images.Box.Config().Image.Digest); err != nil {
		return err
	}
	// Otherwise an engine that cannot start the image would pass for an agent that cannot run in it.
	if !p.agent.Control() {
		if err := p.images.Box.Probe(); err != nil {
			return err
		}
	}
	p.box = p.agent.MountedIn(p.images.Box)
	return nil
}

func (p *prepared) checkAgent(ctx context.Context, spec Spec) (version string, err error) {
	if box, ok := p.box.(*container.Box); ok {
		return p.agent.CheckImage(ctx, box, spec.imageName(), spec.Runtime != nil)
	}
	return p.agent.Check(ctx, p.box, spec.Runtime != nil)
}

// imageName is how the user knows the cell's image.
func (s Spec) imageName() string {
	if c := s.Task.Container; c != nil {
		return cmp.Or(c.Image, "of task "+s.Task.UID())
	}
	return cmp.Or(s.Image.Image, "from "+s.Image.Dockerfile)
}

// mountPlugins adds the plugins' programs and files to the agent's container.
func (p *prepared) mountPlugins() {
	if box, ok := p.box.(*container.Box); ok {
		p.box = box.WithTools(p.layout.Tools).With(func(c *container.Config) {
			c.ReadOnly = slices.Concat(c.ReadOnly, p.layout.ReadOnly)
		})
	}
}

// taskNetwork returns the network that the task declares, and whether the user lets the agent have it.
func (s Spec) taskNetwork() (network task.Network, allowed bool) {
	if c := s.Task.Container; c != nil && c.Network != "" {
		return c.Network, s.TaskNetwork
	}
	return task.NoNetwork, false
}

// grantNetwork gives the job what the user allows of the task's network.
func (a *try) grantNetwork(job *agents.Job) {
	switch network, allowed := a.spec.taskNetwork(); {
	case allowed && network == task.OpenNetwork:
		job.Sandbox.Network = sandbox.OpenNetwork
	case allowed:
		job.TaskHosts = containers.Hosts(network, a.spec.Task.Container.Hosts)
	}
}

// describeImages records the run's images, and its part of the task's network.
func (a *try) describeImages() {
	if a.images == nil {
		return
	}
	run, image := a.run, a.images.Box.Config().Image
	run.Manifest.Environment.Image = &record.ImagePin{
		Digest: image.Digest, RepoDigest: image.RepoDigest, Others: a.images.Images(), HoldsTask: a.spec.Task.InImage(),
	}
	switch network, allowed := a.spec.taskNetwork(); {
	case network == task.NoNetwork || run.Control || run.Network == record.NetworkOpen:
	case !allowed:
		run.NetworkWithheld = true
	case network == task.OpenNetwork:
		run.Network = record.NetworkOpen
	default:
		run.Network = record.NetworkHosts
	}
	run.Manifest.Environment.Network = run.Network
}

// givenByImage returns what a task that lives in its image gives its agent, or nil for any other.
func (s Spec) givenByImage() *plugin.Image {
	if !s.Task.InImage() {
		return nil
	}
	c, variables := s.Task.Container, task.AllowedVariables(s.TaskVariables)
	given := &plugin.Image{Servers: maps.Clone(c.MCPServers)}
	if c.Skills != "" {
		given.Skills = s.Task.Path(c.Skills)
	}
	for name, server := range c.MCPServers {
		server.Headers = maps.Clone(server.Headers)
		for header, value := range server.Headers {
			server.Headers[header] = variables.Expand(value)
		}
		given.Servers[name] = server
	}
	return given
}
