package analysis

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Judging sums up what model judges made of an arm's scored runs.
type Judging struct {
	Criteria []*CriterionMean `json:"criteria"`
	// CostUSD is the judges' total, and no part of the arm's cost. It is nil if any of it is unknown.
	CostUSD *float64 `json:"cost_usd"`
}

// CriterionMean is an arm's score for one criterion: the mean over tasks of each task's mean.
type CriterionMean struct {
	Name string  `json:"name"`
	Runs int     `json:"runs"`
	Mean float64 `json:"mean"`

	byTask map[string][]float64
}

func (a *arm) addJudgements(task string, e *record.Evaluation) {
	if e == nil {
		return
	}
	for _, j := range e.Judgements {
		if a.Judging == nil {
			a.Judging = &Judging{Criteria: []*CriterionMean{}, CostUSD: new(0.0)}
		}
		a.Judging.add(task, j)
	}
}

// addUnjudged notes a run whose grading broke. If that was a judge's failure, its cost counts all the same.
func (d *data) addUnjudged(a *arm, e *record.Evaluation) {
	if e == nil {
		return
	}
	unscored := slices.Clone(e.Judgements)
	for i := range unscored {
		unscored[i].Criteria = nil
	}
	a.addJudgements("", &record.Evaluation{Judgements: unscored})
	d.unjudged += count(slices.ContainsFunc(e.Judgements, func(j record.Judgement) bool { return j.Error != "" }))
}

func restsOnJudge(e *record.Evaluation) bool {
	return e != nil && slices.ContainsFunc(e.Judgements, func(j record.Judgement) bool {
		return j.Decides && j.Error == ""
	})
}

// judgeSentences say how far the answer is a model's opinion.
func (r *Result) judgeSentences() (sentences []string) {
	if r.Judged > 0 {
		sentences = append(sentences, fmt.Sprintf("A model judge decided %d of the %s.", r.Judged,
			output.Count(r.Scored, "result")))
	}
	if r.Unjudged > 0 {
		sentences = append(sentences, fmt.Sprintf(`Not counted: %s whose judge failed; "experiment regrade" asks it again.`,
			output.Count(r.Unjudged, "run")))
	}
	return sentences
}

func (g *Judging) add(task string, j record.Judgement) {
	if g.CostUSD == nil || j.Cost.USD == nil {
		g.CostUSD = nil
	} else {
		*g.CostUSD += *j.Cost.USD
	}
	for _, score := range j.Criteria {
		i := slices.IndexFunc(g.Criteria, func(c *CriterionMean) bool { return c.Name == score.Name })
		if i < 0 {
			i = len(g.Criteria)
			g.Criteria = append(g.Criteria, &CriterionMean{Name: score.Name, byTask: map[string][]float64{}})
		}
		c := g.Criteria[i]
		c.Runs, c.byTask[task] = c.Runs+1, append(c.byTask[task], score.Score)
	}
}

func (a *arm) summarizeJudgements() {
	if a.Judging == nil {
		return
	}
	for _, c := range a.Judging.Criteria {
		var means []float64
		for _, task := range slices.Sorted(maps.Keys(c.byTask)) {
			means = append(means, stats.Mean(c.byTask[task]))
		}
		c.Mean = stats.Mean(means)
	}
}

// RubricTable gives each arm's mean score for each criterion, and what its judging cost.
func (r *Result) RubricTable() Table {
	t := Table{Title: "Rubric", Header: []string{"criterion", "variant", "mean score", "runs", "judges' cost"}}
	var costs [][]string
	for _, a := range r.Arms {
		if a.Judging == nil {
			continue
		}
		for _, c := range a.Judging.Criteria {
			t.Rows = append(t.Rows, []string{c.Name, a.Name(), fmt.Sprintf("%.2f", c.Mean), fmt.Sprint(c.Runs), ""})
		}
		costs = append(costs, []string{"(all)", a.Name(), "", "", metrics.Format("usd", a.Judging.CostUSD)})
	}
	slices.SortStableFunc(t.Rows, func(a, b []string) int { return slices.Compare(a[:1], b[:1]) })
	t.Rows = append(t.Rows, costs...)
	return t
}

// judgeCaveats says how far a run's result is a model's opinion.
func judgeCaveats(e *record.Evaluation) (caveats []string) {
	if e == nil {
		return nil
	}
	for _, j := range e.Judgements {
		switch {
		case j.Error != "":
			caveats = append(caveats, "the judge "+j.Judge+" failed, so its scores are missing")
		case j.Decides:
			caveats = append(caveats, "the verdict rests on the judge "+j.Judge)
		}
		if j.Error == "" && j.Cost.USD == nil {
			caveats = append(caveats, "the cost of the judge is unknown, and so is in no total or budget")
		}
	}
	return caveats
}

// DescribeJudgement names a judge, and says what it cost.
func DescribeJudgement(j record.Judgement) string {
	cost := "its cost is unknown"
	if j.Cost.USD != nil {
		cost = "it cost " + metrics.Format("usd", j.Cost.USD) + ", apart from the agent"
	}
	if j.Error != "" {
		return fmt.Sprintf("The judge %s failed; %s.", j.Judge, cost)
	}
	return fmt.Sprintf("Scored by %s; %s.", j.Judge, cost)
}
