package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/stats"
)

// pool makes one arm of several, in which each has the same weight on every task.
func pool(label string, arms []*arm) *arm {
	pooled := &arm{Arm: &Arm{Label: label}, tasks: map[string]*cell{}, checks: checkTallies{}}
	for _, a := range arms {
		pooled.Planned, pooled.Scored = pooled.Planned+a.Planned, pooled.Scored+a.Scored
		pooled.Control = pooled.Control || a.Control
		pooled.Cost.Reason = cmp.Or(pooled.Cost.Reason, a.Cost.Reason)
		pooled.Tokens.Reason = cmp.Or(pooled.Tokens.Reason, a.Tokens.Reason)
		pooled.checks.merge(a.checks)
		for task := range a.tasks {
			if pooled.tasks[task] == nil {
				pooled.tasks[task] = poolCells(arms, task)
			}
		}
		for _, p := range a.Plugins {
			// A plugin that varies among the arms is another factor's business.
			if !slices.ContainsFunc(arms, func(b *arm) bool { return b.Scored > 0 && b.enables(p.ID) != p.Enabled }) {
				pooled.plugin(p.ID, p.Enabled).merge(p)
			}
		}
	}
	return pooled
}

func poolCells(arms []*arm, task string) *cell {
	pooled := &cell{}
	for _, a := range arms {
		c := cmp.Or(a.tasks[task], &cell{})
		pooled.members, pooled.faulted = append(pooled.members, c), pooled.faulted+c.faulted
		pooled.rules = append(pooled.rules, c.rules...)
	}
	pooled.Scored = slices.MinFunc(pooled.members, func(a, b *cell) int { return a.Scored - b.Scored }).Scored
	pooled.cost = meanOfAll(pooled.members, func(c *cell) mean { return c.cost })
	pooled.tokens = meanOfAll(pooled.members, func(c *cell) mean { return c.tokens })
	pooled.seconds = meanOfAll(pooled.members, func(c *cell) mean { return c.seconds })
	return pooled
}

// meanOfAll averages the cells' means. It is empty unless each cell has one.
func meanOfAll(cells []*cell, of func(*cell) mean) (all mean) {
	for _, c := range cells {
		if of(c).n == 0 {
			return mean{}
		}
		all.add(of(c).value())
	}
	return all
}

// tally counts a cell's runs. A pooled one has none unless each member has some,
// since with an arm left out the other factors no longer cancel.
func (c *cell) tally(read reading) stats.Tally {
	if c.members == nil {
		return read(c)
	}
	rates, repeats := 0.0, 0
	for _, member := range c.members {
		t := read(member)
		if t.Scored == 0 {
			return stats.Tally{}
		}
		rates, repeats = rates+t.Rate(), max(repeats, t.Scored)
	}
	return stats.Tally{Passed: int(math.RoundToEven(rates * float64(repeats))), Scored: repeats * len(c.members)}
}

func (p *Plugin) merge(other *Plugin) {
	p.Runs, p.Installed, p.Loaded = p.Runs+other.Runs, p.Installed+other.Installed, p.Loaded+other.Loaded
	p.toolTokens = max(p.toolTokens, other.toolTokens)
	if other.Used != nil {
		p.Used = new(*cmp.Or(p.Used, new(0)) + *other.Used)
	}
	for id, seen := range other.differed {
		p.differed[id] = p.differed[id] || seen
	}
}
