package report

import (
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// gridGroup is the tasks of one category, or of one difficulty.
type gridGroup struct {
	Name string
	Rows []*gridRow
}

type gridRow struct {
	Task  history.Task
	Cells [][]mark // by variant
}

func newGrid(e *history.Experiment, marks []mark, groupOf func(history.Task) string) []*gridGroup {
	var groups []*gridGroup
	rows := map[string]*gridRow{}
	for _, task := range e.Tasks {
		if rows[task.UID] != nil {
			continue
		}
		i := slices.IndexFunc(groups, func(g *gridGroup) bool { return g.Name == groupOf(task) })
		if i < 0 {
			i, groups = len(groups), append(groups, &gridGroup{Name: groupOf(task)})
		}
		rows[task.UID] = &gridRow{task, make([][]mark, len(e.Variants))}
		groups[i].Rows = append(groups[i].Rows, rows[task.UID])
	}
	columns := map[string]int{}
	for i, v := range e.Variants {
		columns[v.UID] = i
	}
	for _, m := range marks {
		if column, ok := columns[m.Arm.UID]; ok && rows[m.task] != nil {
			cell := &rows[m.task].Cells[column]
			*cell = append(*cell, m)
		}
	}
	return groups
}

// Rates gives each variant's success within the group.
func (g *gridGroup) Rates() []string {
	rates := make([]string, len(g.Rows[0].Cells))
	for column := range rates {
		var tasks []stats.Tally
		for _, row := range g.Rows {
			tasks = append(tasks, tallyOf(row.Cells[column]))
		}
		if rate, ok := stats.PassRate(tasks); ok {
			rates[column] = metrics.Percent(rate.Mean)
		}
	}
	return rates
}

func tallyOf(marks []mark) (t stats.Tally) {
	for _, m := range marks {
		if m.Outcome.scored {
			t.Add(m.Outcome.passed)
		}
	}
	return t
}
