package eval

import (
	"context"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/lint"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/scenario"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/judge"
)

// MaxTrials bounds the trials of one scenario and arm.
const MaxTrials = 1000

// DefaultTrials is one, or for a comparison enough to reach significance even with a single scenario.
func DefaultTrials(compared bool) int {
	if compared {
		return 5
	}
	return 1
}

// A Plan says which trials to run.
type Plan struct {
	Root      string
	Rubric    *judge.Rubric
	Harness   *Harness
	Scenarios []*scenario.Scenario
	// Variants tags the arms. All but results.Baseline get the harness.
	Variants []results.Name

	Agents *Agents
	Trials int // for each scenario and arm
	Seed   int64
	Jobs   int // trials at a time

	// Progress and Finished are told of each trial that ends, by one goroutine at a time.
	Progress func(done, total int)
	Finished func(r *results.Record)

	set  scenario.Set
	repo *plan.Plan
}

// Close removes the files of the bundled scenarios.
func (p *Plan) Close() { p.set.Close() }

// NewPlan reads what a run needs from the repository at root, which fills in
// the fields up to Variants. An empty id selects all its own scenarios.
func NewPlan(ctx context.Context, root, id string, includeBundled bool, variants []results.Name) (_ *Plan, err error) {
	p := &Plan{Root: root, Variants: variants}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	if p.Rubric, err = evaldir.LoadRubric(root); err != nil {
		return nil, err
	}
	p.set = scenario.LoadAll(root, p.Rubric)
	if err := p.set.AddBundled(p.Rubric); err != nil {
		return nil, err
	}
	if p.Scenarios, err = p.set.Select(id, includeBundled); err != nil {
		return nil, err
	}
	repo, err := plan.Open(root)
	if err != nil {
		return nil, err
	}
	p.repo = repo
	if p.Harness, err = readHarness(repo); err != nil {
		return nil, err
	}
	if variants[0] != results.Baseline {
		if err := requireCompiled(ctx, repo); err != nil {
			return nil, err
		}
	}
	if len(variants) > 1 && p.Harness.isEmpty() {
		return nil, exitcode.New("no_harness", "this repository has no agent files, so both arms would be the same").
			WithHint(`run "agentrig init"`)
	}
	return p, nil
}

// requireCompiled keeps tokens from being spent on other instructions than the sources have.
func requireCompiled(ctx context.Context, repo *plan.Plan) error {
	if st, err := state.Load(repo); err != nil || st.IsLegacy() {
		return err // the npm package's outputs cannot be checked, and are taken as they are
	}
	if stale := lint.Stale(ctx, repo.Root(), true); len(stale) > 0 {
		return exitcode.New("drift", "the agents' files are out of date: %s: %s", stale[0].Path, stale[0].Message).
			WithHint("%s", stale[0].Hint)
	}
	return nil
}

// RequireReaches keeps tokens from being spent on an agent that would not get the instructions.
func (p *Plan) RequireReaches(producer string) error {
	agent, err := target.Find(producer)
	if err != nil || p.Variants[0] == results.Baseline || !p.repo.Exists(source.InstructionsFile) ||
		slices.ContainsFunc(slices.Concat(slices.Concat(agent.Instructions.Root...), agent.ExtraInstructions(p.repo)),
			p.repo.Exists) {
		return err
	}
	return exitcode.New("not_a_target", "%s does not read %s, and has no copy of it", agent.Name,
		source.InstructionsFile).
		WithHint(`add %s to targets in %s, and run "agentrig compile"`, agent.ID, source.ConfigFile)
}

// NeedsJudge reports whether any scenario has judged axes.
func (p *Plan) NeedsJudge() bool {
	return slices.ContainsFunc(p.Scenarios, func(s *scenario.Scenario) bool { return len(s.Judged) > 0 })
}
