package task

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// Network is what a task says that its container needs to reach.
type Network string

// The networks that a task can declare.
const (
	NoNetwork    Network = "none"
	HostsNetwork Network = "hosts"
	OpenNetwork  Network = "open"
)

// Container says in which image a task runs.
type Container struct {
	Image      string `json:"image,omitempty" doc:"The name of an image. It is pulled if the engine lacks it."`
	Dockerfile string `json:"dockerfile,omitempty" doc:"A Dockerfile of the task's, in place of an image. Its folder is the build context."`
	Compose    string `json:"compose,omitempty" doc:"A Compose file of the task's. Its service main is the agent's container, and the others run beside it."`

	BuildTimeoutSeconds float64 `json:"build_timeout_seconds,omitempty" check:"min=1" doc:"The time limit of each build or pull. Default: 1800."`

	Workdir string            `json:"workdir,omitempty" doc:"Where the agent works in a task without a repository. Default: the image's."`
	User    string            `json:"user,omitempty" doc:"Who the agent is in a task without a repository. Default: the image's."`
	Env     map[string]string `json:"env,omitempty" doc:"Variables for everything in the container. Without a repository, a value of ${NAME} or ${NAME:-default} is your variable, if you allow that."`

	CPUs     float64 `json:"cpus,omitempty" check:"min=0.01,max=1024" doc:"The cores that the container may use. Default: all."`
	MemoryMB int64   `json:"memory_mb,omitempty" check:"min=32,max=1000000000" doc:"MiB, over all its processes. Default: 8192."`

	Network Network  `json:"network,omitempty" choices:"none,hosts,open" doc:"What the task needs to reach. Its verifier gets that; the agent does only if the user allows it. Default: none."`
	Hosts   []string `json:"hosts,omitempty" doc:"The hosts of network: hosts."`

	Healthcheck *Healthcheck `json:"healthcheck,omitempty" doc:"What must succeed in the container before the agent starts."`

	Skills     string                          `json:"skills,omitempty" doc:"For a task without a repository: its folder of skills, of which the image may hold copies. Every agent gets them, unless a plugin switches them off."`
	MCPServers map[string]descriptor.MCPServer `json:"mcp_servers,omitempty" doc:"For a task without a repository: the MCP servers that every agent gets, by name."`
}

// Validate checks that the container has one image.
func (c *Container) Validate() error {
	switch {
	case c.Image != "" && c.Dockerfile != "":
		return errors.New("give image or dockerfile, not both")
	case c.Image == "" && c.Dockerfile == "" && c.Compose == "":
		return errors.New("give image, dockerfile or compose")
	case c.Workdir != "" && !path.IsAbs(c.Workdir):
		return fmt.Errorf("workdir %q must start with /", c.Workdir)
	}
	return nil
}

// Healthcheck is a command that is repeated until it succeeds.
type Healthcheck struct {
	Command         string  `json:"command" check:"required" doc:"A shell command."`
	IntervalSeconds float64 `json:"interval_seconds,omitempty" check:"min=0" doc:"The pause between tries. Default: 1."`
	TimeoutSeconds  float64 `json:"timeout_seconds,omitempty" check:"min=0" doc:"How long it may take to succeed, over all tries. Default: 120."`
}

// Verifier grades the final state of the container of a task without a repository.
type Verifier struct {
	Tests          []string          `json:"tests,omitempty" doc:"Folders of the task that are laid over each other at /tests once the agent has ended. Default: hidden_tests, unless the verifier has a container of its own."`
	Command        yamlfile.Command  `json:"command,omitempty" doc:"Default: /tests/test.sh."`
	TimeoutSeconds float64           `json:"timeout_seconds,omitempty" check:"min=1" doc:"Default: 600."`
	User           string            `json:"user,omitempty" doc:"Default: the image's."`
	Env            map[string]string `json:"env,omitempty" doc:"Variables for the verifier alone."`
	Network        Network           `json:"network,omitempty" choices:"none,hosts,open" doc:"What the verifier reaches. Default: what its container declares."`
	Hosts          []string          `json:"hosts,omitempty" doc:"The hosts of network: hosts."`

	Container *Container `json:"container,omitempty" doc:"A fresh container for the verifier, in place of the agent's. It gets only the artifacts."`
	Collect   []Hook     `json:"collect,omitempty" doc:"Commands that run once the agent has ended, before the artifacts are taken."`
	Artifacts []Artifact `json:"artifacts,omitempty" doc:"What a verifier's own container gets, at the same paths, besides /logs/artifacts."`
}

// Hook is a shell command in one of a task's services.
type Hook struct {
	Command        string  `json:"command" check:"required" doc:"A shell command. It may fail."`
	Service        string  `json:"service,omitempty" doc:"Default: main, the agent's container."`
	User           string  `json:"user,omitempty" doc:"Default: the image's."`
	TimeoutSeconds float64 `json:"timeout_seconds,omitempty" check:"min=1" doc:"Default: 60."`
}

// Artifact is a file or folder in one of a task's services.
type Artifact struct {
	Path    string   `json:"path" check:"required" doc:"An absolute path. One that is missing is left out."`
	Service string   `json:"service,omitempty" doc:"Default: main, the agent's container."`
	Exclude []string `json:"exclude,omitempty" doc:"Globs of the names to leave out of a folder."`
}

// Step is one of several prompts that an agent gets in one container, each graded before the next.
type Step struct {
	Name           string             `json:"name" check:"required" doc:"Unique within the task."`
	Prompt         string             `json:"prompt" check:"required" doc:"A file of the task's."`
	Files          string             `json:"files,omitempty" doc:"A folder of the task that is copied into the working folder first."`
	Setup          []string           `json:"setup,omitempty" doc:"Shell commands that run in the working folder before the agent."`
	Healthcheck    *Healthcheck       `json:"healthcheck,omitempty" doc:"What must succeed before the agent starts."`
	User           string             `json:"user,omitempty" doc:"Who the agent is. Default: the container's."`
	TimeoutSeconds float64            `json:"timeout_seconds,omitempty" check:"min=1" doc:"The agent's time limit. Default: the task's."`
	Solution       *Solution          `json:"solution,omitempty" doc:"A script that solves the step."`
	Verifier       *Verifier          `json:"verifier,omitempty" doc:"In place of the task's."`
	MinReward      map[string]float64 `json:"min_reward,omitempty" doc:"The rewards, by name, below which the later steps do not run."`
}

// Validate checks that the solution is of one kind.
func (s *Solution) Validate() error {
	if (s.Patch == "") == (s.Script == "") {
		return errors.New("give patch or script")
	}
	return nil
}

// InImage reports whether the task lives in its image's own file system, and so has no workspace on this machine.
func (s *Spec) InImage() bool { return s.Container != nil && s.Repository.Source == "" }

// Validate checks that the task's parts fit where it lives.
func (s *Spec) Validate() error {
	switch {
	case s.Container == nil && s.Repository.Source == "":
		return errors.New("repository.source is required, unless the task lives in a container's image")
	case s.InImage() && (s.Mutation != nil || len(s.Setup) > 0 || s.Solution != nil && s.Solution.Patch != ""):
		return errors.New("mutation, setup and solution.patch need a repository")
	case !s.InImage() && (s.Verifier != nil || len(s.Steps) > 0 || s.Solution != nil && s.Solution.Script != ""):
		return errors.New("verifier, steps and solution.script are for a task with a container and no repository")
	case !s.InImage() && s.Container != nil && (s.Container.Skills != "" || len(s.Container.MCPServers) > 0):
		return errors.New("container.skills and container.mcp_servers are for a task without a repository")
	case len(s.Steps) > 0 && len(s.Turns) > 0:
		return errors.New("give steps or turns, not both")
	}
	for i, step := range s.Steps {
		if slices.ContainsFunc(s.Steps[:i], func(other Step) bool { return other.Name == step.Name }) {
			return fmt.Errorf("two steps are named %q", step.Name)
		}
		if step.Solution != nil && step.Solution.Script == "" {
			return fmt.Errorf("the solution of step %q must be a script", step.Name)
		}
	}
	return nil
}

// AllSteps returns the steps of a task that lives in an image, each with a verifier that has its defaults.
// A task without steps has one, with neither name nor prompt.
func (s *Spec) AllSteps() []Step {
	steps := slices.Clone(s.Steps)
	if len(steps) == 0 {
		steps = []Step{{Solution: s.Solution}}
	}
	for i, step := range steps {
		v := *cmp.Or(step.Verifier, s.Verifier, &Verifier{})
		if len(v.Tests) == 0 && v.Container == nil {
			v.Tests = []string{s.HiddenTests}
		}
		if len(v.Command) == 0 {
			v.Command = []string{"/tests/test.sh"}
		}
		if v.Network == "" {
			own := cmp.Or(v.Container, s.Container)
			v.Network, v.Hosts = cmp.Or(own.Network, NoNetwork), own.Hosts
		}
		v.TimeoutSeconds = cmp.Or(v.TimeoutSeconds, 600)
		steps[i].Verifier, steps[i].User = &v, cmp.Or(step.User, s.Container.User)
	}
	return steps
}

// PromptOf returns what the agent is told in a step that has a prompt of its own.
func (t *Task) PromptOf(step Step) (string, error) {
	text, err := textfile.Read(t.Path(step.Prompt), yamlfile.MaxSize)
	return t.constrained(strings.TrimSpace(text)), err
}

// Timeout returns the step's own time limit, or else fallback.
func (s Step) Timeout(fallback time.Duration) time.Duration {
	return cmp.Or(descriptor.Seconds(s.TimeoutSeconds), fallback)
}

// containerReferences lists the files that the container, the verifiers and the steps name.
func (s *Spec) containerReferences() (refs []reference) {
	container := func(key string, c *Container) {
		if c != nil {
			refs = append(refs, reference{key + ".dockerfile", c.Dockerfile}, reference{key + ".compose", c.Compose},
				reference{key + ".skills", c.Skills})
		}
	}
	verifier := func(key string, v *Verifier) {
		if v != nil {
			container(key+".container", v.Container)
			for _, dir := range v.Tests {
				refs = append(refs, reference{key + ".tests", dir})
			}
		}
	}
	container("container", s.Container)
	verifier("verifier", s.Verifier)
	for _, step := range s.Steps {
		key := "steps." + step.Name
		refs = append(refs, reference{key + ".prompt", step.Prompt}, reference{key + ".files", step.Files})
		if verifier(key+".verifier", step.Verifier); step.Solution != nil {
			refs = append(refs, reference{key + ".solution.script", step.Solution.Script})
		}
	}
	return refs
}

// solvesSteps reports whether the task has steps, and a solution for each.
func (s *Spec) solvesSteps() bool {
	return len(s.Steps) > 0 && !slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Solution == nil })
}
