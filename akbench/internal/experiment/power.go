package experiment

import (
	"math"

	"github.com/rigkit-dev/rigkit/shared/stats"
)

// What a plan assumes where past runs do not say.
const (
	assumedNoise      = 0.2
	assumedCostSpread = 0.4
	assumedRunCost    = 1.0
)

// Assumptions are what the sums of a plan rest on.
type Assumptions struct {
	// Noise is the chance that two runs of one task end differently.
	Noise Assumed `json:"noise"`
	// CostSpread is the standard deviation of the logarithm of cost, between runs of one task.
	CostSpread Assumed `json:"cost_spread"`
	RunCost    Assumed `json:"run_cost_usd"`
}

// Assumed is a figure, and whether past runs gave it.
type Assumed struct {
	Value    float64 `json:"value"`
	Measured bool    `json:"measured"`
}

// Assume takes from the past runs of the tasks what they tell, and states the rest.
func Assume(tasks []string, pasts []*Past) Assumptions {
	var noises, logVariances []float64
	for _, p := range pasts {
		for _, uid := range tasks {
			s := p.byTask[uid]
			if s.Runs > 1 {
				noises = append(noises, float64(2*s.Passed*(s.Runs-s.Passed))/float64(s.Runs*(s.Runs-1)))
			}
			if n := float64(s.Priced); n > 1 && s.Cost > 0 {
				mean := s.Cost / n
				variance := max(0, s.CostSquares-n*mean*mean) / (n - 1)
				logVariances = append(logVariances, math.Log1p(variance/(mean*mean)))
			}
		}
	}
	a := Assumptions{Assumed{Value: assumedNoise}, Assumed{Value: assumedCostSpread}, Assumed{Value: assumedRunCost}}
	if len(noises) >= stats.FewestTasks(1) {
		a.Noise = Assumed{stats.Mean(noises), true}
	}
	if len(logVariances) >= stats.FewestTasks(1) {
		a.CostSpread = Assumed{math.Sqrt(stats.Mean(logVariances)), true}
	}
	return a
}

// Planner says what an experiment could show at any size.
type Planner struct {
	Assumptions
	Decision Decision
	Variants int
	// Screened is how many factors a screening design varies, and 0 in any other.
	Screened int
	// Available is how many tasks there are to draw from.
	Available int
}

// Design returns the comparison whose power the planner works out.
func (p Planner) Design(repetitions int) stats.Design {
	if p.Screened > 0 { // half of the variants have each value
		return stats.Design{
			Noise: p.Noise.Value, Repeats: repetitions * p.Variants / 2, Comparisons: p.Screened,
			Stops: p.Decision.StopEarly,
		}
	}
	return stats.Design{
		Noise: p.Noise.Value, Repeats: repetitions, Comparisons: (p.Variants - 1) * p.Decision.Strictness(),
		Stops: p.Decision.StopEarly,
	}
}

// Reach is what an experiment of some size can show, at [stats.Power]. Its figures are
// shares, so 0.1 is ten points or percent, and are nil where it can show nothing.
type Reach struct {
	Difference *float64 `json:"detectable_difference"`
	// Saving is in cost or tokens.
	Saving *float64 `json:"detectable_saving"`
	// Margin is the smallest that equal arms would prove, and MarginIfTied that of arms which tie on every task.
	Margin       *float64 `json:"provable_margin"`
	MarginIfTied *float64 `json:"provable_margin_if_tied"`
}

// Reach says what that many tasks and repetitions can show.
func (p Planner) Reach(tasks, repetitions int) Reach {
	if p.Variants < 2 {
		return Reach{}
	}
	known := func(value float64, ok bool) *float64 {
		if !ok {
			return nil
		}
		return &value
	}
	design := p.Design(repetitions)
	return Reach{
		Difference: known(design.Detectable(tasks)), Saving: known(design.DetectableSaving(tasks, p.CostSpread.Value)),
		Margin: known(design.Provable(tasks)), MarginIfTied: known(tied(p.Variants).Provable(tasks)),
	}
}

func tied(variants int) stats.Design { return stats.Design{Repeats: 1, Comparisons: variants - 1} }

// MarginNeeds is what it takes to prove the margin of an experiment's file.
type MarginNeeds struct {
	Size        float64 `json:"size"`
	Tasks       int     `json:"tasks_needed"`
	TasksIfTied int     `json:"tasks_needed_if_tied"`
	// ToMine is how many of Tasks the project lacks.
	ToMine int `json:"tasks_to_mine"`
}

// MarginNeeds returns nil if there is no margin to prove.
func (p Planner) MarginNeeds(repetitions int) *MarginNeeds {
	size := p.Decision.Margin / 100
	if size == 0 || p.Variants < 2 {
		return nil
	}
	tasks := p.Design(repetitions).TasksToProve(size)
	return &MarginNeeds{size, tasks, tied(p.Variants).TasksToProve(size), max(0, tasks-p.Available)}
}

// CheckMargin warns of a margin, as a share, that even arms which always tie could not prove.
func (d *Design) CheckMargin(size float64, m Matrix) {
	design := tied(len(m.Variants))
	if size == 0 || len(m.Variants) < 2 || len(m.Tasks) == 0 || design.TasksToProve(size) <= len(m.Tasks) {
		return
	}
	smallest, _ := design.Provable(len(m.Tasks))
	needed := design.TasksToProve(size)
	d.Warn("decision", "margin_out_of_reach", `make more with "akbench dataset mine", or allow a wider margin`,
		"a margin of %.3g points takes at least %d tasks, which is %d more; the smallest that these can prove is %.3g",
		100*size, needed, needed-len(m.Tasks), 100*smallest)
}
