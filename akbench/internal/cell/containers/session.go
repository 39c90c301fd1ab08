package containers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
	"github.com/rigkit-dev/rigkit/shared/sandbox/egress"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// The folders that the scripts of a task in an image count on.
const (
	testsDir     = "/tests"
	solutionDir  = "/solution"
	rewardDir    = "/logs/verifier"
	agentLogsDir = "/logs/agent"
	artifactsDir = "/logs/artifacts"
)

// setupLimit limits each command of a step's setup.
const setupLimit = 30 * time.Minute

// A Session is the container of a task that lives in its image, from before the agent until it has been graded.
type Session struct {
	*container.Container
	prepared *Prepared
	box      *container.Box
	limits   sandbox.Limits
	// Step is the one that has begun.
	Step task.Step
	// homes holds the users' homes that the agent's settings are in.
	homes map[string]bool
	// logs holds those that the client has written, and whether they belong to an earlier step.
	logs map[string]bool
	// keptSkills and withheldSkills hold the image's copies of the task's skills; see Withhold.
	keptSkills, withheldSkills *container.Snapshot
}

// Open starts the task's container and its services, within limits. Box is the task's, with what the agent needs.
// The caller closes the session.
func (p *Prepared) Open(ctx context.Context, box *container.Box, limits sandbox.Limits) (*Session, error) {
	c, err := p.start(ctx, box, p.task.Container, limits)
	if err != nil {
		return nil, err
	}
	return &Session{
		Container: c, prepared: p, box: box, limits: limits, homes: map[string]bool{}, logs: map[string]bool{},
	}, nil
}

// Close removes the containers.
func (s *Session) Close() error {
	s.keptSkills.Close()
	s.withheldSkills.Close()
	return s.Container.Close()
}

// Given returns the task with those of the user's variables that it may have.
func (p *Prepared) Given(variables []string) *Prepared {
	given := *p
	given.variables = task.AllowedVariables(variables)
	return &given
}

func (p *Prepared) start(
	ctx context.Context, box *container.Box, declared *task.Container, limits sandbox.Limits,
) (*container.Container, error) {
	compose, err := box.Config().Compose.WithVariables(ctx, p.variables)
	if err != nil {
		return nil, err
	}
	c, err := box.With(func(config *container.Config) {
		config.Compose, config.Env = compose, container.Pairs(p.variables.Fill(declared.Env))
		*config = config.Within(limits)
	}).Start(ctx)
	if err != nil {
		return nil, err
	}
	err = c.Share(ctx, agentLogsDir, artifactsDir, rewardDir)
	if err == nil {
		err = c.Up(ctx)
	}
	if err == nil {
		err = awaitHealth(ctx, c, declared.Healthcheck)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func awaitHealth(ctx context.Context, c *container.Container, check *task.Healthcheck) error {
	if check == nil {
		return nil
	}
	return c.AwaitHealth(ctx, container.MainService, descriptor.Seconds(cmp.Or(check.IntervalSeconds, 1)),
		descriptor.Seconds(cmp.Or(check.TimeoutSeconds, 120)), container.Shell(check.Command)...)
}

// Apply makes the changes in the working folder. Their new files are in dir, on this machine.
func (s *Session) Apply(ctx context.Context, changes workspace.Diff, dir string) error {
	files := container.Copy{From: dir, To: s.Workdir(), Names: []string{}, User: s.prepared.task.Container.User}
	for _, change := range changes {
		if change.New == nil {
			files.Remove = append(files.Remove, change.Path)
		} else {
			files.Names = append(files.Names, change.Path)
		}
	}
	if err := s.CopyIn(ctx, files); err != nil {
		return err
	}
	return s.restoreSkills(ctx, s.keptSkills)
}

// Begin readies the container for a step.
func (s *Session) Begin(ctx context.Context, step task.Step) error {
	if step.Files != "" {
		files := container.Copy{From: s.prepared.task.Path(step.Files), To: s.Workdir(), User: step.User}
		if err := s.CopyIn(ctx, files); err != nil {
			return err
		}
	}
	for _, command := range step.Setup {
		var said sandbox.Tail
		ended, _, err := run(ctx, s.Container, s.declaredHosts(), &said, container.Exec{
			Command: sandbox.Command{Args: container.Shell(command)}, User: step.User, Limits: sandbox.Limits{Time: setupLimit},
		})
		if err != nil {
			return err
		} else if !ended.OK() {
			return fmt.Errorf("the setup of step %s failed: %q %s:\n%s", step.Name, command, ended, &said)
		}
	}
	if err := awaitHealth(ctx, s.Container, step.Healthcheck); err != nil {
		return err
	}
	s.Step = step
	return nil
}

// Solve runs the step's solution, with the network that the task declares. As in Harbor, the script may fail:
// the verifier alone says whether it has worked.
func (s *Session) Solve(ctx context.Context, limit time.Duration, output io.Writer) error {
	return s.withAllSkills(ctx, func() error { return s.solve(ctx, limit, output) })
}

func (s *Session) solve(ctx context.Context, limit time.Duration, output io.Writer) error {
	solution := s.Step.Solution
	files := container.Copy{
		From: filepath.Dir(s.prepared.task.Path(solution.Script)), To: solutionDir, User: s.Step.User, Mode: 0o755,
	}
	if err := s.CopyIn(ctx, files); err != nil {
		return err
	}
	script := path.Join(solutionDir, path.Base(solution.Script))
	ended, _, err := run(ctx, s.Container, s.declaredHosts(), output, container.Exec{
		Command: sandbox.Command{Args: []string{script}, Env: container.Pairs(s.prepared.variables.Fill(solution.Env))},
		User:    s.Step.User, Limits: sandbox.Limits{Time: limit},
	})
	if err == nil && !ended.OK() {
		fmt.Fprintf(output, "\n%s %s\n", script, ended)
	}
	return err
}

func (s *Session) declaredHosts() []string {
	return Hosts(s.prepared.task.Container.Network, s.prepared.task.Container.Hosts)
}

// Hosts returns what a declared network comes to, for [egress.Remote].
func Hosts(network task.Network, hosts []string) []string {
	switch network {
	case task.OpenNetwork:
		return []string{egress.AnyHost}
	case task.HostsNetwork:
		return hosts
	default:
		return nil
	}
}

// run runs one of the task's own commands, with a proxy to hosts if there are any.
func run(
	ctx context.Context, c *container.Container, hosts []string, output io.Writer, x container.Exec,
) (ended sandbox.Result, proxy *egress.Proxy, err error) {
	var network sandbox.Spec
	if proxy = egress.New(nil); len(hosts) > 0 {
		if proxy, err = egress.Remote(&network, hosts); err != nil {
			return ended, proxy, err
		}
		proxy.Inside = c
	}
	x.Env, x.Bridges, x.Stdout, x.Stderr = append(network.Env, x.Env...), network.Bridges, output, output
	ended, err = c.Exec(ctx, x)
	return ended, proxy, err
}
