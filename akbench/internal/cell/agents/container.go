package agents

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
)

// MountedIn returns the sandbox with the agent's programs and files mounted. A real client is always this
// machine's, so that its version is the same in every image. A command's program is the image's, if that has it.
func (a *Instance) MountedIn(box *container.Box) *container.Box {
	p := a.program
	if p == nil {
		return box
	}
	tools := a.Descriptor.RequiredTools
	if a.Client() == agent.OpenCode.ID {
		tools = append(slices.Clone(tools), "rg")
	}
	name := p.client.Program
	brought := a.Client() != "" || filepath.IsAbs(name) && !host.InSystem(name) || !box.Has(name)
	return box.WithTools(tools).With(func(c *container.Config) {
		if c.ReadOnly = slices.Concat(c.ReadOnly, p.readOnly, p.client.Files()); brought {
			c.Agent = name
		}
	})
}

// CheckImage is Check in a container, with an error that tells an agent that cannot run there from a broken one.
func (a *Instance) CheckImage(ctx context.Context, box *container.Box, image string, viaRuntime bool) (string, error) {
	if a.Descriptor.Adapter == descriptor.HTTPAdapter {
		return "", exitcode.New("agent_unfit_for_image", "agent %s is a service, which cannot work in a container",
			a.Descriptor.ID).WithHint("use an agent that starts a program, or leave this task out")
	}
	version, err := a.Check(ctx, box.With(func(c *container.Config) { c.Compose = nil }), viaRuntime)
	if _, cannotStart := errors.AsType[*sandbox.StartError](err); cannotStart || errors.Is(err, driver.ErrBroken) {
		return "", exitcode.New("agent_unfit_for_image", "agent %s cannot run in the image %s: %v", a.Descriptor.ID, image, err).
			WithHint("use an image with the C library that the agent was built for, such as Debian or Ubuntu; or "+
				"install a build for the image's platform in DIR/bin, and set %s=DIR", container.ProgramsVariable)
	}
	return version, err
}
