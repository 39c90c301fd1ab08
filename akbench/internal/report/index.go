package report

import (
	"cmp"
	"slices"
)

// indexPage lists the experiments and tasks. It ranks nothing, since
// experiments differ in their tasks.
type indexPage struct {
	frame
	Experiments []indexEntry
	Trends      []trend
	Tasks       []*taskPage
	RunCount    int
	Outcomes    []outcomeCount
	KnownCost   *float64
	KnownTokens *float64
}

type indexEntry struct {
	*Experiment
	Href string
	Arms []armView

	// setups names the versions and models that each arm ran with, by its uid.
	setups map[string]string
}

type outcomeCount struct {
	outcome
	Runs int
}

func (p *indexPage) add(e *Experiment, marks []mark) {
	p.Experiments = append(p.Experiments, indexEntry{e, pageOf(experimentsDir, e.UID), armViews(e), setupsOf(marks)})
	p.RunCount += len(marks)
	p.KnownCost, p.KnownTokens = addKnown(p.KnownCost, e.Cost), addKnown(p.KnownTokens, float64(e.Tokens))
	for _, m := range marks {
		i := slices.IndexFunc(p.Outcomes, func(c outcomeCount) bool { return c.outcome == m.Outcome })
		if i < 0 {
			i, p.Outcomes = len(p.Outcomes), append(p.Outcomes, outcomeCount{outcome: m.Outcome})
		}
		p.Outcomes[i].Runs++
	}
	slices.SortStableFunc(p.Outcomes, func(a, b outcomeCount) int { return cmp.Compare(b.Runs, a.Runs) })
}

// addKnown leaves a total unknown until something is known to have been spent.
func addKnown(total *float64, amount float64) *float64 {
	if amount == 0 {
		return total
	}
	return new(*cmp.Or(total, new(0.0)) + amount)
}
