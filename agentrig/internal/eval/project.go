package eval

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/provider"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/scenario"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A project is what the trials of one scenario and arm start from.
type project struct {
	scenario *scenario.Scenario
	box      sandbox.Sandbox
	base     *workspace.Base
	// For a review, before lacks the change that is to be the last commit.
	before *workspace.Base
	change workspace.Diff
}

// newProject builds, in the new folder dir, the project of a scenario in the
// repository at root, with harness laid over it.
func newProject(
	ctx context.Context, box sandbox.Sandbox, root, dir string, s *scenario.Scenario, harness *Harness,
) (*project, error) {
	for _, program := range s.Requires {
		if _, err := box.LookPath(program); err != nil {
			return nil, exitcode.New("missing_program", "it needs %s", program).
				WithHint("install it, or choose another scenario with --scenario")
		}
	}
	p := &project{scenario: s, box: box}
	first := func(tree string) error { return fill(ctx, root, tree, s, harness) }
	recipe := workspace.Recipe{Fill: first}
	var err error
	if layers := s.Layers(); len(layers) > 1 {
		if p.change, err = workspace.Overlay(layers[1], ""); err != nil {
			return nil, err
		}
		if p.before, err = workspace.Build(ctx, filepath.Join(dir, "before"), recipe); err != nil {
			return nil, err
		}
		recipe.Fill = func(tree string) error { return errors.Join(p.before.Copy(tree), p.change.Apply(tree)) }
	}
	if s.Setup != "" {
		recipe.Setup = func(tree string) error { return p.setUp(ctx, tree) }
	}
	p.base, err = workspace.Build(ctx, filepath.Join(dir, "base"), recipe)
	return p, err
}

// fill writes the first commit: the scenario's code, and the harness.
func fill(ctx context.Context, root, tree string, s *scenario.Scenario, harness *Harness) error {
	if layers := s.Layers(); layers != nil {
		if err := workspace.CopyTree(layers[0], tree); err != nil {
			return err
		}
	} else if err := exportWithoutHarness(ctx, root, s.BaseCommit, tree); err != nil {
		return exitcode.New("invalid_scenario", "base_commit %s: %w", s.BaseCommit, err).
			WithHint("name a commit that this clone has")
	}
	return harness.install(tree)
}

func (p *project) tools() []string { return slices.Concat(provider.Toolchains, p.scenario.Requires) }

func (p *project) setUp(ctx context.Context, tree string) error {
	var complaint sandbox.Tail
	ended, err := sandbox.Run(ctx, p.box, sandbox.Spec{
		Dir: tree, Tools: p.tools(), Network: sandbox.OpenNetwork, Limits: sandbox.Limits{Time: provider.DefaultTimeout},
	}, sandbox.Command{Args: []string{"sh", "-c", p.scenario.Setup}, Stderr: &complaint})
	if err == nil && !ended.OK() {
		err = exitcode.New("setup_failed", "its setup %s: %s", ended, complaint.String()).
			WithHint("correct setup in scenario.yml")
	}
	return err
}

// checkout makes the agent's workspace in dir.
func (p *project) checkout(ctx context.Context, dir string) error {
	if p.before == nil {
		return p.base.Checkout(dir)
	}
	history := dir + ".before"
	defer workspace.Discard(history)
	if err := errors.Join(p.base.Copy(dir), p.before.Checkout(history)); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(history, ".git"), filepath.Join(dir, ".git")); err != nil {
		return err
	}
	var paths strings.Builder
	for _, c := range p.change {
		paths.WriteString(c.Path + "\x00")
	}
	for _, args := range [][]string{
		{"update-index", "--add", "--replace", "-z", "--stdin"},
		{"commit", "--quiet", "--allow-empty", "--message", "Change under review"},
	} {
		cmd := git.New(ctx, dir, args...)
		cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		cmd.Stdin = strings.NewReader(paths.String())
		if err := git.Run(cmd); err != nil {
			return err
		}
	}
	return nil
}

// Check runs the scenario's checks on the project with diff applied.
func (p *project) Check(ctx context.Context, diff workspace.Diff) ([]scenario.CheckResult, error) {
	return p.scenario.RunChecks(ctx, scenario.Work{Base: p.base, Diff: diff, Box: p.box, Tools: p.tools()})
}

// CheckSolution is Check for the scenario's own solution.
func (p *project) CheckSolution(ctx context.Context) ([]scenario.CheckResult, error) {
	diff, err := p.base.DiffOf(func(dir string) error {
		solution, err := workspace.Overlay(p.scenario.Solution(), "")
		return errors.Join(err, solution.Apply(dir))
	})
	if err != nil {
		return nil, err
	}
	return p.Check(ctx, diff)
}
