package harbor

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

const testScript = "test.sh"

// verifier lays a step's settings over the task's. A task without steps has the zero step.
func (c *conversion) verifier(s step) (_ *task.Verifier, err error) {
	own, shared := s.Verifier, c.Verifier
	env := map[string]string{}
	maps.Copy(env, shared.Env)
	maps.Copy(env, own.Env)
	v := &task.Verifier{
		TimeoutSeconds: seconds(cmp.Or(own.Timeout, shared.Timeout)), Env: c.variables("verifier", env),
		User: cmp.Or(userName(own.User), userName(shared.User)),
	}
	for _, hook := range slices.Concat(shared.Collect, own.Collect) {
		v.Collect = append(v.Collect, task.Hook{
			Command: hook.Command, Service: hook.Service, User: userName(hook.User), TimeoutSeconds: seconds(hook.Timeout),
		})
	}
	folders := []string{testsDir}
	if s.Name != "" {
		folders = append(folders, path.Join(stepsDir, s.Name, testsDir))
	}
	v.Tests = slices.DeleteFunc(folders, func(dir string) bool { return !c.hasContent(dir) })
	for _, dir := range v.Tests {
		if err := c.keep(dir); err != nil {
			return nil, err
		}
	}

	where, artifacts := c.Environment, slices.Concat(c.Artifacts, s.Artifacts)
	switch placement := cmp.Or(own.placement(), shared.placement()); placement {
	case "", "shared":
		if len(artifacts) > 0 {
			c.note("artifacts are not kept; only what the verifier writes to /logs/verifier is")
		}
	case "separate":
		declared := cmp.Or(own.Environment, shared.Environment)
		if where = *cmp.Or(declared, &where); declared == nil {
			where.Healthcheck = nil // It waits for what the agent's container starts.
		}
		if v.Artifacts, err = convertArtifacts(artifacts); err != nil {
			return nil, err
		}
		if err := c.separate(v, where, declared != nil); err != nil {
			return nil, err
		}
	default:
		return nil, fmt.Errorf("environment_mode is %.40q, and must be shared or separate", placement)
	}

	// The container declares the agent's network, so the verifier's is always spelled out.
	reach := where.baseline()
	for _, override := range []network{shared.network, own.network} {
		if override.Mode != "" {
			reach = override
		}
	}
	if v.Network, v.Hosts, err = c.network(reach); err != nil {
		return nil, err
	}
	return v, c.checkScript(v)
}

func (v verifier) placement() string {
	if v.Placement == "" && v.Environment != nil {
		return "separate"
	}
	return v.Placement
}

// separate gives the verifier its container. One that is built from the tests' folder holds the tests already.
func (c *conversion) separate(v *task.Verifier, e environment, declared bool) (err error) {
	if n := len(v.Tests); n > 0 && c.has(path.Join(v.Tests[n-1], dockerfile)) {
		if !declared {
			e.Image = "" // that of the agent
		}
		v.Container, err = c.container(e, v.Tests[n-1])
		v.Tests = nil
		return err
	}
	if v.Container, err = c.container(e, environmentDir); err != nil {
		return err
	}
	if v.Container.Image != "" || v.Container.Dockerfile != "" {
		v.Container.Compose = "" // The services are the agent's.
	}
	return nil
}

func (c *conversion) checkScript(v *task.Verifier) error {
	has := func(name string) bool {
		return slices.ContainsFunc(v.Tests, func(dir string) bool { return c.has(path.Join(dir, name)) })
	}
	switch {
	case has(testScript) || v.Container != nil && len(v.Tests) == 0:
		return nil
	case has("test.bat"):
		return unsupported("the task's verifier is for Windows")
	default:
		return fmt.Errorf("%s is missing", path.Join(testsDir, testScript))
	}
}

func convertArtifacts(given []any) (artifacts []task.Artifact, err error) {
	for _, entry := range given {
		var a task.Artifact
		if table, ok := entry.(map[string]any); ok {
			entry = table["source"]
			a.Service, _ = table["service"].(string)
			patterns, _ := table["exclude"].([]any)
			for _, pattern := range patterns {
				a.Exclude = append(a.Exclude, fmt.Sprint(pattern))
			}
		}
		if a.Path, _ = entry.(string); !path.IsAbs(a.Path) {
			return nil, errors.New("each of artifacts must be an absolute path, or a table with one as its source")
		}
		artifacts = append(artifacts, a)
	}
	return artifacts, nil
}
