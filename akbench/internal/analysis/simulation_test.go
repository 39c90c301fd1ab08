package analysis

import (
	"cmp"
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

var seeds = flag.Int("seeds", 100, "simulate this many experiments for each figure; the docs give those of 2000")

var (
	stopping   = experiment.Decision{StopEarly: true}
	withMargin = experiment.Decision{StopEarly: true, Margin: experiment.DefaultMargin}
)

// measure returns the share of the seeds in which something happened, and the mean number of runs.
func (t trial) measure(happened func(*Result) bool) (share, runs float64) {
	for seed := range uint64(*seeds) {
		r := t.run(seed)
		share += float64(count(happened(r))) / float64(*seeds)
		if r.Stop != nil {
			r.Planned = r.Stop.Runs
		}
		runs += float64(r.Planned) / float64(*seeds)
	}
	return share, runs
}

// slack allows for the error of a share near p, so that few seeds serve as a quick test.
func slack(p float64) float64 { return 2 * math.Sqrt(p*(1-p)/float64(*seeds)) }

func better(r *Result) bool { return r.Comparisons[0].Verdict == stats.Better }

func anyVerdictOn(metric string) func(*Result) bool {
	return func(r *Result) bool {
		return slices.ContainsFunc(r.Of(metric), func(c Comparison) bool {
			return c.Verdict == stats.Better || c.Verdict == stats.Worse
		})
	}
}

func passesGate(r *Result) bool { return Gate{Margins: Margins{metrics.Success: 0.1}}.Check(r) == nil }

func planner(noise float64, decision experiment.Decision) experiment.Planner {
	return experiment.Planner{
		Assumptions: experiment.Assumptions{Noise: experiment.Assumed{Value: noise}},
		Decision:    decision, Variants: 2, Available: 10_000,
	}
}

func TestSimulatedSavings(t *testing.T) {
	const planned = 0.15
	for column, repetitions := range []int{1, 3} {
		var full float64
		for _, design := range []struct {
			name string
			trial
			// sizes are the tasks that give 80% power in this world, which is kinder than the planner assumes.
			sizes  [2]int
			target float64
		}{
			{"in full", trial{}, [2]int{103, 38}, 1},
			{"stopping", trial{decision: stopping}, [2]int{116, 43}, 0.7},
			{"stopping and choosing", trial{decision: stopping, choose: true}, [2]int{122, 47}, 0.5},
			{"stopping with a margin", trial{decision: withMargin}, [2]int{110, 41}, 0.8},
		} {
			design.world, design.tasks, design.repetitions = halfTie, design.sizes[column], repetitions
			found, runs := make([]float64, 3), make([]float64, 3)
			for i := range runs {
				design.effect = planned * float64(i)
				found[i], runs[i] = design.measure(better)
			}
			full = cmp.Or(full, stats.Mean(runs))
			power, share := found[1], stats.Mean(runs)/full
			t.Logf("%s, %d x %d: power %.1f%%, runs %.0f, %.2f of those in full", design.name, design.tasks, repetitions,
				100*power, runs, share)
			if share > design.target || power < stats.Power-slack(stats.Power) {
				t.Errorf("%s takes %.2f of the runs for %.1f%% power", design.name, share, 100*power)
			}
		}
	}
}

func TestSimulatedFalseVerdicts(t *testing.T) {
	onSuccess := anyVerdictOn(metrics.Success)
	for name, scenario := range map[string]struct {
		trial
		wrong func(*Result) bool
	}{
		"20 tasks x 3":                {trial{world: halfTie, tasks: 20, repetitions: 3}, onSuccess},
		"120 tasks":                   {trial{world: halfTie, tasks: 120}, onSuccess},
		"400 toss-ups":                {trial{world: turning(0.5), tasks: 400}, onSuccess},
		"60 tasks x 5":                {trial{world: halfTie, tasks: 60, repetitions: 5}, onSuccess},
		"gains that match losses":     {trial{world: trading, tasks: 60, repetitions: 3}, onSuccess},
		"five arms":                   {trial{world: turning(0.5), tasks: 100, extra: 3}, onSuccess},
		"a tenth missing":             {trial{world: halfTie, tasks: 24, repetitions: 3, faults: 0.1}, onSuccess},
		"three arms, a fifth missing": {trial{world: turning(0.5), tasks: 120, extra: 1, faults: 0.2}, onSuccess},
		"chosen tasks":                {trial{world: halfTie, tasks: 120, repetitions: 2, choose: true}, onSuccess},
		"cost that follows success":   {trial{world: turning(0.5), tasks: 40, priced: true}, anyVerdictOn(metrics.Cost)},
	} {
		for _, scenario.decision = range []experiment.Decision{stopping, withMargin}[:2-count(scenario.choose)] {
			share, _ := scenario.measure(scenario.wrong)
			t.Logf("%s, margin %g: %.1f%% false verdicts", name, scenario.decision.Margin, 100*share)
			if share > stats.Alpha+slack(stats.Alpha) {
				t.Errorf("%s: %.1f%% false verdicts", name, 100*share)
			}
		}
	}
}

func TestSimulatedLossOfExactlyTheMargin(t *testing.T) {
	for name, scenario := range map[string]trial{
		"36 steady tasks":     {world: turning(0), tasks: 36},
		"54 steady tasks x 3": {world: turning(0), tasks: 54, repetitions: 3},
		"120 steady tasks":    {world: turning(0), tasks: 120},
		"160 noisy tasks":     {world: turning(0.2), tasks: 160},
		"60 tasks x 3":        {world: halfTie, tasks: 60, repetitions: 3},
		"gains and losses":    {world: trading, tasks: 150, repetitions: 2},
		"a tenth missing":     {world: turning(0.2), tasks: 160, faults: 0.1},
	} {
		scenario.effect = -0.1
		for _, scenario.decision = range []experiment.Decision{{Margin: 10}, withMargin} {
			share, _ := scenario.measure(passesGate)
			t.Logf("%s, stopping %t: %.1f%% pass the gate", name, scenario.decision.StopEarly, 100*share)
			if share > stats.Alpha+slack(stats.Alpha) {
				t.Errorf("%s: %.1f%% pass the gate", name, 100*share)
			}
		}
	}
}

func TestSimulatedIntervalsAllowForStopping(t *testing.T) {
	for _, effect := range []float64{0, 0.15, 0.3} {
		covered, _ := trial{world: halfTie, effect: effect, tasks: 116, decision: stopping}.measure(func(r *Result) bool {
			interval := r.Comparisons[0].Interval
			return interval.Low <= effect && effect <= interval.High
		})
		t.Logf("an effect of %g is covered %.1f%% of the time", effect, 100*covered)
		if covered < 1-stats.Alpha-slack(stats.Alpha) {
			t.Errorf("an effect of %g is covered %.1f%% of the time", effect, 100*covered)
		}
	}
}

func TestSimulatedRiseOfExactlyTheCostMargin(t *testing.T) {
	dearer := trial{
		world: turning(0.5), tasks: 14, repetitions: 3, priced: true, surcharge: 0.2,
		decision: experiment.Decision{StopEarly: true, CostMargin: 20},
	}
	share, _ := dearer.measure(func(r *Result) bool { return Gate{Margins: Margins{metrics.Cost: 0.2}}.Check(r) == nil })
	t.Logf("%.1f%% pass the gate", 100*share)
	if share > stats.Alpha+slack(stats.Alpha) {
		t.Errorf("%.1f%% pass the gate", 100*share)
	}
}

func TestSimulatedPlansKeepTheirPromise(t *testing.T) {
	for _, noise := range []float64{0, 0.2} {
		for _, repetitions := range []int{1, 3} {
			check := func(what string, plan trial, succeeded func(*Result) bool) {
				plan.world, plan.repetitions = turning(noise), repetitions
				power, runs := plan.measure(succeeded)
				t.Logf("%s, noise %g, %d x %d: power %.1f%% in %.0f runs", what, noise, plan.tasks, repetitions,
					100*power, runs)
				if power < stats.Power-slack(stats.Power) {
					t.Errorf("%s with noise %g and %d repetitions has %.1f%% power", what, noise, repetitions, 100*power)
				}
			}
			for _, decision := range []experiment.Decision{{}, stopping} {
				tasks := planner(noise, decision).Design(repetitions).TasksToDetect(0.2)
				check("20 points", trial{effect: 0.2, tasks: tasks, decision: decision}, better)
			}
			tasks := planner(noise, withMargin).MarginNeeds(repetitions).Tasks
			check("a margin of 10", trial{tasks: tasks, decision: withMargin}, passesGate)
		}
	}
}

func TestSimulatedEditThatBreaksEverything(t *testing.T) {
	for _, repetitions := range []int{1, 3, 10} {
		for _, decision := range []experiment.Decision{stopping, withMargin} {
			broken := trial{world: turning(0), effect: -1, tasks: 120, repetitions: repetitions, decision: decision}
			if r := broken.run(1); r.Stop == nil || r.Stop.Runs > 60 || r.Comparisons[0].Verdict != stats.Worse {
				t.Errorf("with %d repetitions and %+v: %s", repetitions, decision, r.Answer)
			}
		}
	}
}
