package improve

import (
	"fmt"
	"math"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

const (
	fewestLearning = 10
	mostLearning   = 60
	// With these many runs on each side of a part, and of a candidate, a difference of 20 points is seldom missed.
	runsPerSide      = 120
	runsPerCandidate = 60
	// testRepetitions are run where the money allows, even if the margin takes fewer, to find a smaller gain.
	testRepetitions = 3
	// prunings is the most candidates that need no model.
	prunings = 2
	// runsPerProposal is what a proposal is taken to cost, in runs.
	runsPerProposal = 3
	// A plan leaves more room than is later insisted on, so that a slightly low estimate does not stop it.
	plannedHeadroom = 1.25
	keptHeadroom    = 1.1
)

// Plan is the split of the tasks and the size of each step. It is fixed before the first run.
type Plan struct {
	Learning []string `json:"learning_tasks"`
	Sealed   []string `json:"sealed_tasks"`
	// SealedUse is 1 if no earlier test has had the sealed tasks.
	SealedUse int `json:"sealed_use"`
	// Margin is in points.
	Margin    float64 `json:"margin_points"`
	Proposals int     `json:"proposals"`

	Screen Step `json:"screen"`
	// Choose is as large as it can get, until the candidates are known.
	Choose Step `json:"choose"`
	Test   Step `json:"test"`

	Assumptions experiment.Assumptions `json:"assumptions"`
	// Reach is what the test can show.
	Reach experiment.Reach `json:"reach"`
}

// Step is one of an attempt's experiments.
type Step struct {
	Tasks       int `json:"tasks"`
	Variants    int `json:"variants"`
	Repetitions int `json:"repetitions"`
	// Experiment is its uid, once it has begun.
	Experiment string  `json:"experiment,omitempty"`
	CostUSD    float64 `json:"cost_usd"`
	Done       bool    `json:"done"`
}

// Runs returns the number of the step's cells.
func (s Step) Runs() int { return s.Tasks * s.Variants * s.Repetitions }

// CostUSD estimates what the whole attempt will cost.
func (p *Plan) CostUSD() float64 {
	runs := p.Screen.Runs() + p.Proposals*runsPerProposal + p.Choose.Runs() + p.Test.Runs()
	return float64(runs) * p.Assumptions.RunCost.Value
}

// Limits are what a plan has to keep within, and what it goes by.
type Limits struct {
	experiment.Assumptions
	MaxCost, Margin float64
	Seed            int
	// Variants is how many the screening has.
	Variants, Proposals, Concurrency int
}

// NewPlan sizes the test so that it can prove the margin, and gives the learning what is left.
func NewPlan(groups []Group, limits Limits) (*Plan, error) {
	p := &Plan{Margin: limits.Margin, Proposals: limits.Proposals, Assumptions: limits.Assumptions}
	if err := p.seal(groups, limits); err != nil {
		return nil, err
	}
	tasks, candidates := min(len(p.Learning), mostLearning), 1+limits.Proposals
	if limits.Variants > 1 {
		candidates += prunings
	}
	p.Screen = Step{Tasks: tasks, Variants: limits.Variants, Repetitions: 1}
	if limits.Variants > 1 {
		p.Screen.Repetitions = divideUp(runsPerSide, tasks*limits.Variants/2)
	}
	p.Choose = Step{Tasks: tasks, Variants: candidates, Repetitions: divideUp(runsPerCandidate, tasks)}
	fewest := p.Test.Repetitions
	p.Test.Repetitions = max(fewest, testRepetitions)
	needs := func() float64 {
		return p.CostUSD()*plannedHeadroom + float64(limits.Concurrency)*limits.RunCost.Value
	}
	for needs() > limits.MaxCost {
		if !p.shrink(fewest) {
			return nil, exitcode.New("budget_too_small",
				"this takes at least %s, and --max-cost is %s: the final test is %d runs, at %s",
				dollars(roundUp(needs())), dollars(limits.MaxCost), p.Test.Runs(), p.PerRun()).
				WithHint("raise --max-cost, allow a wider --margin, or say what a run costs with --run-cost%s",
					ifMoreTasks(p.tester(), p.Test.Runs()))
		}
	}
	p.Learning = p.Learning[:p.Screen.Tasks]
	p.Reach = p.tester().Reach(p.Test.Tasks, p.Test.Repetitions)
	return p, nil
}

func (p *Plan) tester() experiment.Planner {
	return experiment.Planner{Assumptions: p.Assumptions, Decision: p.decision(), Variants: p.Test.Variants}
}

// ifMoreTasks ends a hint with the number of tasks that would make a test of that many runs much cheaper, if any would.
func ifMoreTasks(test experiment.Planner, runs int) string {
	test.Available = 0
	cheap := test.Propose(experiment.Goal{}).Needs
	if cheap.Runs > runs*3/4 {
		return ""
	}
	return fmt.Sprintf("; with %d tasks, the test would take %d runs instead of %d", cheap.Tasks+fewestLearning,
		cheap.Runs, runs)
}

// PerRun says what a run is taken to cost.
func (p *Plan) PerRun() string {
	cost := p.Assumptions.RunCost
	if cost.Measured {
		return dollars(cost.Value) + " a run, as in the history"
	}
	return "an assumed " + dollars(cost.Value) + " a run"
}

// shrink takes something off the plan, and reports whether there was anything to take. The test keeps the
// fewest repetitions that prove the margin.
func (p *Plan) shrink(fewest int) bool {
	switch {
	case p.Test.Repetitions > max(fewest, p.Screen.Repetitions, p.Choose.Repetitions):
		p.Test.Repetitions--
	case p.Screen.Repetitions > 1 && p.Screen.Repetitions >= p.Choose.Repetitions:
		p.Screen.Repetitions--
	case p.Choose.Repetitions > 1:
		p.Choose.Repetitions--
	case p.Screen.Tasks > fewestLearning:
		p.Screen.Tasks, p.Choose.Tasks = p.Screen.Tasks-1, p.Choose.Tasks-1
	default:
		return false
	}
	return true
}

// seal takes fresh tasks if they are enough. Otherwise it takes used ones, of which the stricter test needs more.
func (p *Plan) seal(groups []Group, limits Limits) error {
	total, mostUses := 0, 0
	for _, g := range groups {
		total, mostUses = total+len(g.Tasks), max(mostUses, g.Uses)
	}
	planner := experiment.Planner{Assumptions: limits.Assumptions, Variants: 2}
	for use := 1; use <= mostUses+1; use++ {
		planner.Decision = experiment.Decision{Margin: limits.Margin, SealedUse: use}
		usable := 0
		for _, g := range groups {
			if g.Uses < use {
				usable += len(g.Tasks)
			}
		}
		for _, kept := range []int{max(fewestLearning, min(mostLearning, total/3)), fewestLearning} {
			planner.Available = max(0, min(usable, total-kept))
			size := planner.Propose(experiment.Goal{})
			sealed, actualUse, rest := Split(groups, size.Tasks, limits.Seed)
			if size.CanAnswer && len(sealed) >= size.Tasks && actualUse <= use {
				p.Sealed, p.SealedUse, p.Learning = sealed, actualUse, rest
				p.Test = Step{Tasks: len(sealed), Variants: 2, Repetitions: size.Repetitions}
				return nil
			}
		}
	}
	return tooFewTasks(planner, total, len(groups), mostUses)
}

// tooFewTasks takes the planner of the strictest use, at which every task may be sealed.
func tooFewTasks(planner experiment.Planner, total, groups, mostUses int) error {
	margin := planner.Decision.Margin
	sealed := planner.Design(experiment.MostRepetitions).TasksToProve(margin / 100)
	have := "there are " + output.Count(total, "task")
	if groups < total {
		have += ", in " + output.Count(groups, "group") + " that must each stay together"
	}
	if mostUses > 0 {
		have += ", and earlier tests on them make the next one stricter"
	}
	return exitcode.New("too_few_tasks",
		"a margin of %g points takes at least %d tasks, %d to seal and %d to learn from; %s",
		margin, sealed+fewestLearning, sealed, fewestLearning, have).
		WithHint(`make more with "akbench dataset mine", or allow a wider --margin%s`,
			ifMoreTasks(planner, sealed*planner.Variants*experiment.MostRepetitions))
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// roundUp gives an amount that is still enough once it is spelled.
func roundUp(usd float64) float64 { return math.Ceil(usd*100) / 100 }

func dollars(usd float64) string { return metrics.Format("usd", &usd) }

func (p *Plan) decision() experiment.Decision {
	return experiment.Decision{Margin: p.Margin, SealedUse: p.SealedUse}
}
