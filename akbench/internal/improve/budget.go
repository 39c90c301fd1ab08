package improve

import (
	"context"
	"math"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// plainlyDearer is how many times the estimate the first few runs must cost, for that to be no chance.
const plainlyDearer = 3

// spare is how the budget stands once the runs that the attempt cannot do without are paid for.
type spare struct {
	// usd is negative if the budget does not pay for them.
	usd float64
	// runCost is the mean of the attempt's own runs, or the plan's estimate until they are enough.
	runCost float64
	// dearest is the most that a run has cost, and at least runCost.
	dearest float64
	// needed holds what each step must still spend.
	needed    map[*Step]float64
	testBegun bool
}

func (s spare) runs() float64 {
	if s.runCost == 0 {
		return math.Inf(1)
	}
	return s.usd / s.runCost
}

// limit returns what a step may have cost when its last run starts. The later steps' money is kept back.
func (s spare) limit(step *Step) float64 {
	return max(step.CostUSD+s.needed[step]+s.usd, math.SmallestNonzeroFloat32) // 0 would be no limit
}

// spare brings the steps' costs up to date from the history.
func (im *Improver) spare(ctx context.Context) (spare, error) {
	plan := im.Attempt.Plan
	s := spare{runCost: plan.Assumptions.RunCost.Value, needed: map[*Step]float64{}}
	if im.RunCost > 0 {
		s.runCost = im.RunCost
	}
	steps, left := []*Step{&plan.Screen, &plan.Choose, &plan.Test}, map[*Step]int{}
	var cost float64
	var runs int
	for _, step := range steps {
		totals, err := im.progress(ctx, step)
		if err != nil {
			return s, err
		}
		// A step that was deleted from the history has still been paid for.
		step.CostUSD, cost, runs = max(step.CostUSD, totals.Cost), cost+totals.Cost, runs+totals.Finished
		switch {
		case step.Done:
		case step == &plan.Choose && step.Experiment == "":
			left[step] = step.Tasks * step.Variants // its repetitions can give way
		default:
			left[step] = step.Runs() - totals.Finished
		}
		if totals.Finished == 0 {
			continue
		}
		s.testBegun = step == &plan.Test
		for run, err := range im.Store.Runs.Summaries(ctx, history.Filter{Experiment: step.Experiment, All: true}) {
			if err != nil {
				return s, err
			}
			if run.Cost != nil {
				s.dearest = max(s.dearest, *run.Cost)
			}
		}
	}
	mean := cost / float64(max(1, runs))
	if runs >= min(pilotRuns, plan.Screen.Runs()) || mean > plainlyDearer*s.runCost {
		s.runCost = mean
	}
	s.dearest = max(s.dearest, s.runCost)
	// Runs that are under way when a step reaches its limit still finish.
	s.usd = im.MaxCost - im.Attempt.SpentUSD() - float64(im.Concurrency)*s.dearest
	for _, step := range steps {
		s.needed[step] = float64(left[step]) * s.runCost * keptHeadroom
		s.usd -= s.needed[step]
	}
	return s, nil
}

// atOnce returns how many of a step's runs the budget pays for, if each is as dear as the dearest so far.
func (im *Improver) atOnce(step *Step, s spare) int {
	usd := im.MaxCost - im.Attempt.SpentUSD()
	if test := &im.Attempt.Plan.Test; step != test {
		usd -= s.needed[test]
	}
	if usd >= s.dearest*float64(step.Runs()) || s.dearest == 0 {
		return step.Runs()
	}
	return int(usd / s.dearest)
}

func (im *Improver) overBudget(s spare) error {
	return exitcode.New("budget_too_small",
		"%s has spent %s, and at %s a run it takes about %s in all; --max-cost is %s", im.Attempt.Name(),
		dollars(im.Attempt.SpentUSD()), dollars(s.runCost), dollars(roundUp(im.MaxCost+max(-s.usd, s.runCost))),
		dollars(im.MaxCost)).
		WithHint("run the same command with a higher --max-cost to go on, or delete %s to plan afresh",
			im.Project.Rel(im.dir()))
}
