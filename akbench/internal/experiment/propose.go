package experiment

import "github.com/rigkit-dev/rigkit/shared/stats"

const (
	// MostRepetitions bounds a proposal. Further ones add next to nothing.
	MostRepetitions = 10
	// coarsestDifference is the largest that is worth looking for when the user names none.
	coarsestDifference = 0.3
	// worthwhile is how far further repetitions must lower what a design can show, for it to be proposed.
	worthwhile = 0.95
	// sparingTasks is how many more runs a proposal takes, where that means mining fewer tasks.
	sparingTasks = 1.25
)

// Goal is what a proposal is to reach. Zero leaves a field open.
type Goal struct {
	// Detect is a difference in success, as a share. Without it, the goal is the file's
	// margin, or else the smallest difference that can be had.
	Detect  float64
	MaxCost float64
}

// Proposal is a size for an experiment.
type Proposal struct {
	// Aim is "difference" or "margin", and Target is the largest one that counts as an answer.
	Aim        string   `json:"aim"`
	Target     float64  `json:"target"`
	MaxCostUSD *float64 `json:"max_cost_usd"`
	CanAnswer  bool     `json:"can_answer"`
	// Size is the cheapest that answers, or else the best that can be had. It has no
	// tasks if the budget does not pay for one.
	Size
	Reach
	// Needs is a size that would answer, where none can be had. It may have more tasks than there are.
	Needs  *Size `json:"needs,omitempty"`
	ToMine int   `json:"tasks_to_mine"`
}

// Size is how large an experiment is, if it runs to its end.
type Size struct {
	Tasks       int     `json:"tasks"`
	Repetitions int     `json:"repetitions"`
	Runs        int     `json:"runs"`
	CostUSD     float64 `json:"cost_usd"`
}

func (p Planner) size(tasks, repetitions int) Size {
	runs := tasks * repetitions * p.Variants
	return Size{tasks, repetitions, runs, float64(runs) * p.RunCost.Value}
}

// An aim is a thing to show: how many tasks a target takes, and the inverse of that.
type aim struct {
	name     string
	needed   func(stats.Design, float64) int
	smallest func(stats.Design, int) (float64, bool)
}

var (
	findDifference = aim{"difference", stats.Design.TasksToDetect, stats.Design.Detectable}
	proveMargin    = aim{"margin", stats.Design.TasksToProve, stats.Design.Provable}
)

// Propose sizes the experiment for a goal.
func (p Planner) Propose(goal Goal) *Proposal {
	aim, target, open := findDifference, goal.Detect, false
	if target == 0 && p.Decision.Margin > 0 {
		aim, target = proveMargin, p.Decision.Margin/100
	} else if target == 0 {
		target, open = coarsestDifference, true
	}
	proposal := &Proposal{Aim: aim.name, Target: target}
	if goal.MaxCost > 0 {
		proposal.MaxCostUSD = &goal.MaxCost
	}
	cheapest := p.cheapest(aim, target)
	proposal.CanAnswer = cheapest.Tasks <= p.affordable(cheapest.Repetitions, goal.MaxCost)
	if proposal.Size = cheapest; open || !proposal.CanAnswer {
		proposal.Size = p.best(aim, goal.MaxCost)
	}
	if proposal.CanAnswer && proposal.Tasks < aim.needed(p.Design(proposal.Repetitions), target) {
		proposal.Size = cheapest // best may leave out the repetition that reaches the target
	}
	if !proposal.CanAnswer {
		proposal.Needs, proposal.ToMine = &cheapest, max(0, cheapest.Tasks-p.Available)
	}
	proposal.Reach = p.Reach(proposal.Tasks, proposal.Repetitions)
	return proposal
}

// cheapest returns the fewest runs that reach the target with the available tasks. Failing that, it adds tasks.
func (p Planner) cheapest(aim aim, target float64) Size {
	// A new task tells more than a repetition, so the fewest repetitions cost least.
	for repetitions := 1; repetitions <= MostRepetitions; repetitions++ {
		if tasks := aim.needed(p.Design(repetitions), target); tasks <= p.Available {
			return p.size(tasks, repetitions)
		}
	}
	least := p.size(aim.needed(p.Design(1), target), 1)
	size := least
	for repetitions := 2; repetitions <= MostRepetitions; repetitions++ {
		if s := p.size(aim.needed(p.Design(repetitions), target),
			repetitions); float64(s.Runs) <= sparingTasks*float64(least.Runs) {
			size = s
		}
	}
	return size
}

// best returns the size that shows the most within the budget.
func (p Planner) best(aim aim, maxCost float64) Size {
	best, reach := p.size(p.affordable(1, maxCost), 1), 1.0
	for repetitions := 1; repetitions <= MostRepetitions; repetitions++ {
		tasks := p.affordable(repetitions, maxCost)
		if smallest, ok := aim.smallest(p.Design(repetitions), tasks); ok && smallest < worthwhile*reach {
			best, reach = p.size(tasks, repetitions), smallest
		}
	}
	return best
}

// affordable is how many of the available tasks the budget pays for.
func (p Planner) affordable(repetitions int, maxCost float64) int {
	perTask := p.size(1, repetitions).CostUSD
	if maxCost == 0 || perTask*float64(p.Available) <= maxCost {
		return p.Available
	}
	return int(maxCost / perTask)
}
