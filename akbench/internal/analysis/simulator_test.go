package analysis

import (
	"fmt"
	"math/rand/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// A world gives a new task its chance to pass in the baseline and in a variant, which on average differ by effect.
type world func(random *rand.Rand, effect float64) (baseline, variant float64)

// halfTie has tasks that always pass or always fail, and as many that are a toss-up and carry the whole effect.
func halfTie(random *rand.Rand, effect float64) (baseline, variant float64) {
	if random.IntN(2) == 0 {
		fixed := float64(random.IntN(2))
		return fixed, fixed
	}
	return 0.5 - effect, 0.5 + effect
}

// turning is what the planner assumes: the variant fixes or breaks some tasks outright, and the rest have that noise.
func turning(noise float64) world {
	return func(random *rand.Rand, effect float64) (baseline, variant float64) {
		switch u := random.Float64(); {
		case u < effect:
			return 0, 1
		case u < -effect:
			return 1, 0
		case random.Float64() < 2*noise:
			return 0.5, 0.5
		}
		return 1, 1
	}
}

// trading helps some tasks as much as it harms others, beyond the effect.
func trading(random *rand.Rand, effect float64) (baseline, variant float64) {
	if random.Float64() < (1+effect/0.6)/2 {
		return 0.2, 0.8
	}
	return 0.8, 0.2
}

// A trial is an experiment in a world. It takes the real order of cells, choice
// of tasks, looks and analysis, and leaves out only the agents and the database.
type trial struct {
	world                     world
	effect                    float64
	tasks, repetitions, extra int // extra counts the arms beyond two
	decision                  experiment.Decision
	// choose runs a pilot of two repetitions first, and lets it choose the tasks.
	choose bool
	// faults is the chance that a run has no result. If priced, failures cost much more than passes.
	faults float64
	priced bool
	// surcharge is the share by which a variant's runs cost more.
	surcharge float64
}

func (t trial) run(seed uint64) *Result {
	random := rand.New(rand.NewPCG(seed, 23))
	e := &history.Experiment{Design: history.Design{Decision: t.decision}}
	m := experiment.Matrix{Repetitions: max(1, t.repetitions), Seed: seed}
	for i := range 2 + t.extra {
		m.Variants = append(m.Variants, fmt.Sprint("arm", i))
		e.Variants = append(e.Variants, history.Variant{UID: m.Variants[i], Label: m.Variants[i]})
	}
	chances := map[string][2]float64{}
	for i := range t.tasks {
		baseline, variant := t.world(random, t.effect)
		m.Tasks = append(m.Tasks, fmt.Sprint("task", i))
		chances[m.Tasks[i]] = [2]float64{baseline, variant}
	}
	passes := func(task string, arm int) bool { return random.Float64() < chances[task][arm] }
	if t.choose {
		m.Tasks, e.Chosen = chooseByPilot(m, passes)
	}
	e.Planned = m.Runs()

	runs := make([]history.Summary, e.Planned)
	for i, c := range m.Cells() {
		run := history.Summary{
			TaskUID: c.TaskUID, VariantUID: c.VariantUID, Repetition: c.Repetition, Position: c.Position,
			State: record.Completed, Verdict: new(record.VerdictFailed),
		}
		arm := count(c.VariantUID != m.Variants[0])
		if passes(c.TaskUID, arm) {
			*run.Verdict = record.VerdictPassed
		}
		if t.priced {
			run.Cost = new((3 - 2*float64(count(run.Passed())) + random.Float64()/5) * (1 + t.surcharge*float64(arm)))
		}
		if random.Float64() < t.faults {
			run.State = record.InfrastructureError
		}
		runs[i] = run
	}
	return play(e, runs)
}

func chooseByPilot(m experiment.Matrix, passes func(task string, arm int) bool) ([]string, *experiment.Chosen) {
	var pilot []experiment.Sample
	for _, task := range m.Tasks {
		for _, arm := range []int{0, 1, 0, 1} {
			pilot = append(pilot, experiment.Sample{TaskUID: task, Runs: 1, Passed: count(passes(task, arm))})
		}
	}
	if tasks, chosen := experiment.Choose(m.Tasks, []*experiment.Past{experiment.NewPast("", pilot)},
		m.Seed); chosen != nil {
		return tasks, chosen
	}
	return m.Tasks, nil
}

// play takes the runs up to the first look that settles the experiment, and concludes.
func play(e *history.Experiment, runs []history.Summary) *Result {
	d, margins := newData(e), marginsOf(e.Decision, nil)
	stop, _ := d.firstSettled(func(yield func(history.Summary, error) bool) {
		for _, run := range runs {
			if !yield(run, nil) {
				return
			}
		}
	}, nil, func(Stop) {})
	d = newData(e)
	d.stop, d.margins, d.baseline.Baseline = stop, margins, true
	for i, run := range runs {
		if d.counts(i) {
			d.addTries(runs[i : i+1])
			d.byUID[run.VariantUID].cell(run.TaskUID).missing += count(!run.State.Scored())
		}
	}
	return d.conclude(1)
}
