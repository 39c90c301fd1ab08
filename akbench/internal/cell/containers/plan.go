package containers

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
	"github.com/rigkit-dev/rigkit/shared/sandbox/egress"
)

// planned is what one of a task's containers is made from.
type planned struct {
	source  container.Source
	compose *container.Compose
}

// Check reports what is wrong with a task's containers, as far as that shows without an engine.
func Check(ctx context.Context, t *task.Task) error {
	_, err := plan(ctx, t)
	return err
}

func plan(ctx context.Context, t *task.Task) (_ map[*task.Container]planned, err error) {
	plans := map[*task.Container]planned{}
	if t.Container == nil {
		return plans, nil
	}
	own, err := planContainer(ctx, t, t.Container)
	if err != nil {
		return nil, err
	}
	plans[t.Container] = own
	if !t.InImage() {
		return plans, own.checkContexts(t)
	}
	for _, step := range t.AllSteps() {
		v := step.Verifier
		if err := cmp.Or(checkHosts(t, v.Hosts), own.checkServices(t, v), checkScript(t, v)); err != nil {
			return nil, err
		}
		if v.Container != nil {
			if plans[v.Container], err = planContainer(ctx, t, v.Container); err != nil {
				return nil, err
			}
		}
	}
	return plans, own.checkContexts(t)
}

func planContainer(ctx context.Context, t *task.Task, c *task.Container) (p planned, err error) {
	for _, name := range []string{c.Compose, c.Dockerfile} {
		if name != "" && !fspath.ReallyHolds(t.Dir, t.Path(name)) {
			return p, invalid(t, "%s leads out of the task's folder", name)
		}
	}
	if c.Compose != "" {
		if p.compose, err = container.ReadCompose(ctx, t.Path(c.Compose)); err != nil {
			return p, err
		}
	}
	switch p.source = p.compose.MainSource(); {
	case c.Image != "":
		p.source, err = container.Source{Name: c.Image}, container.CheckName(c.Image)
	case p.source.Dockerfile != "": // It may have arguments.
	case c.Dockerfile != "":
		p.source = container.Source{Dockerfile: t.Path(c.Dockerfile)}
	case p.source.Name == "":
		return p, invalid(t, "%s gives the service %s no image, and neither does the task", c.Compose, container.MainService)
	}
	return p, cmp.Or(err, checkHosts(t, c.Hosts))
}

func checkHosts(t *task.Task, hosts []string) error {
	for _, host := range hosts {
		if err := egress.CheckHost(host); err != nil {
			return invalid(t, "%v", err)
		} else if egress.IsLocal(host) {
			return invalid(t, "the host %s is refused, since a task may not reach this machine", host)
		}
	}
	return nil
}

// checkScript refuses a verifier whose command is a file of the tests that they lack.
func checkScript(t *task.Task, v *task.Verifier) error {
	name, amongTests := strings.CutPrefix(v.Command[0], testsDir+"/")
	has := func(dir string) bool { return fspath.Exists(t.Path(path.Join(dir, name))) }
	if !amongTests || v.Container != nil || slices.ContainsFunc(v.Tests, has) {
		return nil
	}
	return invalid(t, "the verifier runs %s, but there is no %s in %s", v.Command[0], name, strings.Join(v.Tests, " or "))
}

func (p planned) checkServices(t *task.Task, v *task.Verifier) error {
	var named []string
	for _, hook := range v.Collect {
		named = append(named, hook.Service)
	}
	for _, artifact := range v.Artifacts {
		if named = append(named, artifact.Service); !path.IsAbs(artifact.Path) || path.Clean(artifact.Path) == "/" {
			return invalid(t, "the artifact %q must be an absolute path below /", artifact.Path)
		}
	}
	for _, name := range named {
		is := func(s container.Service) bool { return s.Name == name }
		if name != "" && name != container.MainService && (p.compose == nil || !slices.ContainsFunc(p.compose.Services, is)) {
			return invalid(t, "the verifier names the service %s, which the task does not have", name)
		}
	}
	return nil
}

// checkContexts refuses a build that could copy what the agent must not see into its image, or a service's.
func (p planned) checkContexts(t *task.Task) error {
	sources := []container.Source{p.source}
	if p.compose != nil {
		for _, s := range p.compose.Services {
			sources = append(sources, s.Source)
		}
	}
	for _, source := range sources {
		folder := cmp.Or(source.Context, filepath.Dir(source.Dockerfile))
		for _, secret := range answers(t) {
			if file := t.Path(secret); source.Dockerfile != "" && fspath.Exists(file) && fspath.ReallyHolds(folder, file) {
				return task.ErrInvalid.New("the build context of %s holds %s, which the agent must not see",
					source.Dockerfile, secret).WithHint("move the Dockerfile into a folder of its own, such as environment")
			}
		}
	}
	return nil
}

// answers lists the task's files that give its solution away.
func answers(t *task.Task) []string {
	names := []string{t.HiddenTests}
	if t.Mutation != nil {
		names = append(names, t.Mutation.Patch)
	}
	if !t.InImage() && t.Solution != nil {
		return append(names, t.Solution.Patch)
	} else if !t.InImage() {
		return names
	}
	for _, step := range t.AllSteps() {
		if names = append(names, step.Verifier.Tests...); step.Solution != nil {
			names = append(names, step.Solution.Script)
		}
	}
	return names
}

func invalid(t *task.Task, format string, args ...any) error {
	return task.ErrInvalid.New(format, args...).WithHint("correct it in %s", t.File)
}
