package bind

import (
	"cmp"
	"context"
	"math"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/containers"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
)

const atEnvironment experiment.Key = "environment"

func (p *Plan) resolveEnvironment() {
	if p.File.Environment == nil {
		return
	}
	d, err := p.registry.Environments.Find(p.File.Environment.String())
	if p.Failed(atEnvironment, "environment_unknown", err) {
		return
	}
	p.pin(descriptor.KindEnvironment, d)
	p.environment = d
	p.checkImage()
	if d.Filesystem == "full" && !d.Network {
		p.Fail(atEnvironment, "environment_filesystem", "use filesystem: workspace, or allow the network",
			"the environment %s has the full file system only without a sandbox, and then the network cannot be closed",
			d.ID)
	}
	if d.Limits.CPUs != math.Trunc(d.Limits.CPUs) {
		p.Fail(atEnvironment, "environment_limits", "give a whole number",
			"the environment %s allows %g cpus, but a run is kept to whole cores", d.ID, d.Limits.CPUs)
	}
	for _, v := range p.Variants {
		if !d.Network && !v.Control && v.runtime == nil &&
			(v.agent.Client() != "" || len(v.agent.Descriptor.Hosts) > 0 || v.agent.Descriptor.Network == "open") {
			p.Fail(atEnvironment, "environment_network", "give the agent a runtime, or allow the network",
				"the environment %s allows no network, and %s needs it", d.ID, v.Agent)
		}
	}
}

// image returns the one for the tasks that name none.
func (p *Plan) image() (image containers.Default) {
	if d := p.environment; d != nil {
		if image.Image = d.Image; d.Dockerfile != "" {
			image.Dockerfile = descriptor.ResolvePath(p.project.Root, d.Dockerfile)
		}
	}
	return image
}

func (p *Plan) checkImage() {
	switch d, image := p.environment, p.image(); {
	case !d.InContainer():
	case d.Filesystem == "full":
		p.Fail(atEnvironment, "environment_filesystem", "use filesystem: workspace",
			"the environment %s asks for the full file system, which a container never sees", d.ID)
	case image.Image != "":
		p.Failed(atEnvironment, "environment_image", container.CheckName(image.Image))
	case !fspath.Exists(image.Dockerfile):
		p.Fail(atEnvironment, "environment_image", "a relative path starts at the project's root",
			"there is no file %s", image.Dockerfile)
	case p.project.HoldsAnswers(filepath.Dir(image.Dockerfile)) || p.project.AmongAnswers(image.Dockerfile):
		p.Fail(atEnvironment, "environment_image", "move the Dockerfile into a folder of its own",
			"the build context of %s holds tasks or results, which the agent must not see", d.Dockerfile)
	}
}

// resources returns what the environment allows each agent and each test command.
func (p *Plan) resources() record.Resources {
	if p.environment == nil {
		return record.Resources{}
	}
	limits := p.environment.Limits
	return record.Resources{CPUs: int(limits.CPUs), MemoryMB: limits.MemoryMB, DiskMB: limits.DiskMB}
}

// timeout returns how long an agent may work on t.
func (p *Plan) timeout(t *task.Task) time.Duration {
	limit := cmp.Or(t.Timeout(), descriptor.Seconds(p.File.Policy.TimeoutSeconds), cell.DefaultTimeout)
	if d := p.environment; d != nil && d.Limits.TimeoutSeconds > 0 {
		return min(limit, descriptor.Seconds(d.Limits.TimeoutSeconds))
	}
	return limit
}

// CheckMachine reports how this machine, with this sandbox, falls short of the experiment's environment.
func (p *Plan) CheckMachine(ctx context.Context, box sandbox.Sandbox) error {
	d := p.environment
	if d == nil {
		return nil
	}
	unmet := func(need, step string) error {
		return exitcode.New("environment_unmet", "the environment %s needs %s", d.ID, need).
			WithHint("%s, or change %s", step, d.File)
	}
	if d.InContainer() {
		return p.checkContainer(ctx, unmet)
	}
	switch wanted := strings.Replace(strings.ToLower(d.OS), "macos", "darwin", 1); {
	case wanted != "" && wanted != runtime.GOOS:
		return unmet(d.OS+", and this is "+runtime.GOOS, "use such a machine")
	case runtime.GOOS != "linux" && (d.Limits.MemoryMB > 0 || d.Limits.CPUs > 0):
		return unmet("Linux, where memory and cores can be limited", "use such a machine")
	case box.Isolation().Files && d.Filesystem == "full":
		return unmet("the full file system, which the sandbox hides",
			"pass --no-sandbox to give the agent all your own access")
	case !box.Isolation().Network && !d.Network:
		return unmet("the sandbox, to close the network", "leave out --no-sandbox")
	}
	for _, tool := range d.Tools {
		if _, err := exec.LookPath(tool); err != nil && tool == "python" {
			tool = "python3" // Runs get it under both names.
		}
		if _, err := exec.LookPath(tool); err != nil {
			return unmet(tool+" on the PATH", "install it")
		}
	}
	if d.Python != "" {
		said, _ := exec.CommandContext(ctx, "python3", "--version").Output()
		if !strings.HasPrefix(strings.TrimSpace(string(said))+".", "Python "+d.Python+".") {
			return unmet("python3 to be version "+d.Python, "put that one first on the PATH")
		}
	}
	return nil
}

// checkContainer is CheckMachine for an environment whose programs are those of an image.
func (p *Plan) checkContainer(ctx context.Context, unmet func(need, step string) error) error {
	d := p.environment
	if d.OS != "" && !strings.EqualFold(d.OS, "linux") {
		return unmet(d.OS+", and containers run Linux", "remove os")
	}
	if len(d.Tools) == 0 && d.Python == "" {
		return nil
	}
	box, err := containers.NewLibrary(p.project.Paths.Repositories).DefaultBox(ctx, p.image())
	if err == nil {
		err = box.Probe()
	}
	if err != nil {
		return err
	}
	for _, tool := range d.Tools {
		if !box.Has(tool) && (tool != "python" || !box.Has("python3")) {
			return unmet(tool+" in its image", "add it")
		}
	}
	if d.Python != "" {
		version, _ := driver.DetectVersion(ctx, box, sandbox.Spec{}, "python3", "--version") // There may be none.
		if !strings.HasPrefix(version+".", d.Python+".") {
			return unmet("python3 to be version "+d.Python, "use another image")
		}
	}
	return nil
}
