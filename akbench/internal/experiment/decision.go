package experiment

import (
	"math/rand/v2"
	"slices"
)

// DefaultMargin is the loss, in points, that a comparison of versions sets out to exclude.
const DefaultMargin = 10

// Decision says what an experiment sets out to show, and whether it ends once that is settled.
type Decision struct {
	StopEarly  bool    `json:"stop_early,omitempty" doc:"Start no more runs once the answer is in, or it is clear that none will come."`
	Margin     float64 `json:"margin_points,omitempty" check:"min=0,max=99" doc:"Try to show that no variant's success is more than this many points below the baseline's."`
	CostMargin float64 `json:"cost_margin_percent,omitempty" check:"min=0,max=1000" doc:"Try to show that no variant costs more than this many percent above the baseline."`
	SealedUse  int     `json:"sealed_use,omitempty" check:"min=1" doc:"Set by akbench improve: this is the Nth test on these sealed tasks. Each after the first halves the level."`
}

// Strictness divides the level of every verdict. Halving it at each use of the same sealed
// tasks keeps the chance of any false verdict, however often they are used, within twice that of one test.
func (d Decision) Strictness() int {
	const strictest = 20 // no p-value that we compute could pass beyond this
	return 1 << min(max(0, d.SealedUse-1), strictest)
}

// Chosen records that an experiment's tasks were picked by how earlier runs went.
type Chosen struct {
	From int      `json:"from" check:"required,min=1" doc:"How many tasks there were to choose from."`
	By   []string `json:"by" check:"required" doc:"The experiments whose runs chose the tasks."`
}

// CheckDecision notes a decision that the rest of the file could not support.
func (d *Design) CheckDecision() {
	f := d.File
	if f.Decision.StopEarly && f.Knowledge != nil {
		d.Fail("decision.stop_early", "stopping_unavailable", "remove the key",
			"a knowledge_replay experiment runs in phases, so it cannot stop early")
	}
	if f.Dataset.Chosen != nil && f.Decision.Margin+f.Decision.CostMargin > 0 {
		d.Fail("decision", "tasks_chosen", "remove dataset.chosen and the task_ids, or else the margin",
			"the tasks were chosen to find a gain, so they cannot rule out a loss")
	}
}

// Draw returns n of the tasks, at random by the seed, in their own order. With too few, it returns them all.
func Draw[T any](tasks []T, n int, seed uint64) []T {
	picks := rand.New(rand.NewPCG(seed, 1)).Perm(len(tasks))[:min(n, len(tasks))]
	slices.Sort(picks)
	drawn := make([]T, len(picks))
	for i, pick := range picks {
		drawn[i] = tasks[pick]
	}
	return drawn
}
