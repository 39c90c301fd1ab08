package eval

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/scenario"
	"github.com/rigkit-dev/rigkit/agentrig/internal/provider"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A Stage is where the trials of one scenario and arm start.
type Stage struct {
	scenario *scenario.Scenario
	box      sandbox.Sandbox
	base     *workspace.Base
	// For a review, before lacks the change that is to be the last commit.
	before *workspace.Base
	change workspace.Diff
}

// NewStage builds, in the new folder dir, the project of a scenario in the
// repository at root, with harness laid over it.
func NewStage(
	ctx context.Context, box sandbox.Sandbox, root, dir string, s *scenario.Scenario, harness *Harness,
) (*Stage, error) {
	for _, program := range s.Requires {
		if _, err := box.LookPath(program); err != nil {
			return nil, exitcode.New("missing_program", "it needs %s", program).
				WithHint("install it, or choose another scenario with --scenario")
		}
	}
	stage := &Stage{scenario: s, box: box}
	first := func(tree string) error { return fill(ctx, root, tree, s, harness) }
	recipe := workspace.Recipe{Fill: first}
	var err error
	if layers := s.Layers(); len(layers) > 1 {
		if stage.change, err = workspace.Overlay(layers[1], ""); err != nil {
			return nil, err
		}
		if stage.before, err = workspace.Build(ctx, filepath.Join(dir, "before"), recipe); err != nil {
			return nil, err
		}
		recipe.Fill = func(tree string) error { return errors.Join(stage.before.Copy(tree), stage.change.Apply(tree)) }
	}
	if s.Setup != "" {
		recipe.Setup = func(tree string) error { return stage.setUp(ctx, tree) }
	}
	stage.base, err = workspace.Build(ctx, filepath.Join(dir, "base"), recipe)
	return stage, err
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

func (s *Stage) tools() []string { return slices.Concat(provider.Toolchains, s.scenario.Requires) }

func (s *Stage) setUp(ctx context.Context, tree string) error {
	var complaint sandbox.Tail
	ended, err := sandbox.Run(ctx, s.box, sandbox.Spec{
		Dir: tree, Tools: s.tools(), Network: sandbox.OpenNetwork, Limits: sandbox.Limits{Time: provider.DefaultTimeout},
	}, sandbox.Command{Args: []string{"sh", "-c", s.scenario.Setup}, Stderr: &complaint})
	if err == nil && !ended.OK() {
		err = exitcode.New("setup_failed", "its setup %s: %s", ended, complaint.String()).
			WithHint("correct setup in scenario.yml")
	}
	return err
}

// checkout makes the agent's workspace in dir.
func (s *Stage) checkout(ctx context.Context, dir string) error {
	if s.before == nil {
		return s.base.Checkout(dir)
	}
	history := dir + ".before"
	defer workspace.Discard(history)
	if err := errors.Join(s.base.Copy(dir), s.before.Checkout(history)); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(history, ".git"), filepath.Join(dir, ".git")); err != nil {
		return err
	}
	var paths strings.Builder
	for _, c := range s.change {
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

// Check runs the scenario's oracles on the project with diff applied.
func (s *Stage) Check(ctx context.Context, diff workspace.Diff) ([]scenario.CheckResult, error) {
	return s.scenario.RunChecks(ctx, scenario.Work{Base: s.base, Diff: diff, Box: s.box, Tools: s.tools()})
}

// CheckSolution is Check for the scenario's own solution.
func (s *Stage) CheckSolution(ctx context.Context) ([]scenario.CheckResult, error) {
	diff, err := s.base.DiffOf(func(dir string) error {
		solution, err := workspace.Overlay(s.scenario.Solution(), "")
		return errors.Join(err, solution.Apply(dir))
	})
	if err != nil {
		return nil, err
	}
	return s.Check(ctx, diff)
}
