package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
)

// setup names what can change under an unchanged experiment: the agent's version, and the model that answered.
type setup = unique.Handle[string]

func setupOf(run history.Run) setup {
	name := strings.TrimSpace(run.AgentID + " " + run.AgentVersion)
	if model := cmp.Or(run.Observations.ObservedModel, run.RequestedModel); model != "" {
		name += " with " + model
	}
	return unique.Make(name)
}

// setupsOf names the setups of each arm. A run that broke off may not show its model, and does not count.
func setupsOf(marks []mark) map[string]string {
	seen := map[string][]string{}
	for _, m := range marks {
		if uid := m.Arm.UID; m.Outcome.graded() && !slices.Contains(seen[uid], m.setup.Value()) {
			seen[uid] = append(seen[uid], m.setup.Value())
		}
	}
	setups := map[string]string{}
	for uid, names := range seen {
		slices.Sort(names)
		setups[uid] = strings.Join(names, " and ")
	}
	return setups
}

// trend follows one experiment through its rounds and versions.
type trend struct {
	ID string
	// Arms are matched by their labels, since each version has its own uids.
	Arms    []armView
	Plots   []trendPlot
	Dates   []tick
	Changes []change
	Table   analysis.Table

	entries []indexEntry // oldest first
}

// trendPlot is one figure by date. As in a chart, positions are shares of the plot.
type trendPlot struct {
	Title  string
	Levels []tick
	Points []trendPoint
}

type trendPoint struct {
	Colour int
	Title  string
	// A line comes from the arm's point before.
	X, Y, FromX, FromY float64
}

// change is a date at which some arm ran with another setup than before.
type change struct {
	Number    int
	X         float64
	UID, What string
}

// trendsOf takes the experiments newest first, and returns a trend for each id that has results from several.
func trendsOf(entries []indexEntry) (trends []trend) {
	for _, e := range entries {
		if e.Type == history.Standalone || e.Result.Scored == 0 {
			continue
		}
		id, _, _ := strings.Cut(e.UID, "@")
		i := slices.IndexFunc(trends, func(t trend) bool { return t.ID == id })
		if i < 0 {
			i, trends = len(trends), append(trends, trend{ID: id})
		}
		trends[i].entries = slices.Insert(trends[i].entries, 0, e)
	}
	trends = slices.DeleteFunc(trends, func(t trend) bool { return len(t.entries) < 2 })
	for i := range trends {
		t := &trends[i]
		t.describe()
		t.plot("Success", "ratio", func(a armView) *float64 {
			if a.Success == nil {
				return nil
			}
			return &a.Success.Mean
		})
		if !t.plot("Cost of a run", "usd", func(a armView) *float64 { return a.Cost.Value }) {
			t.plot("Tokens of a run", "tokens", func(a armView) *float64 { return a.Tokens.Value })
		}
	}
	return trends
}

func (t *trend) span() (start time.Time, length time.Duration) {
	start = t.entries[0].CreatedAt
	return start, max(t.entries[len(t.entries)-1].CreatedAt.Sub(start), time.Millisecond)
}

func (t *trend) x(e indexEntry) float64 {
	start, length := t.span()
	return float64(e.CreatedAt.Sub(start)) / float64(length)
}

func (t *trend) arm(label string) int {
	return slices.IndexFunc(t.Arms, func(a armView) bool { return a.Label == label })
}

// describe fills in all but the plots.
func (t *trend) describe() {
	start, length := t.span()
	layout := "2 Jan 2006"
	if length < 72*time.Hour {
		layout = "2 Jan 15:04"
	}
	t.Dates = []tick{{0, start.UTC().Format(layout)}, {1, start.Add(length).UTC().Format(layout)}}
	t.Table.Header = []string{"experiment", "date", "variant", "tasks", "success", "95% interval", "cost/run"}
	last := map[string]string{}
	for _, e := range t.entries {
		var changes []string
		for _, a := range e.Arms {
			if t.arm(a.Label) < 0 {
				t.Arms = append(t.Arms, armView{Arm: a.Arm, Colour: len(t.Arms) % colours})
			}
			was, is := last[a.Label], e.setups[a.UID]
			if what := was + " became " + is; was != "" && is != "" && was != is && !slices.Contains(changes, what) {
				changes = append(changes, what)
			}
			last[a.Label] = cmp.Or(is, was)
			t.Table.Rows = append(t.Table.Rows, []string{
				e.UID, e.CreatedAt.UTC().Format(layout), a.Name(), fmt.Sprint(len(e.Tasks)), a.Rate(), a.Range(),
				metrics.Format("usd", a.Cost.Value),
			})
		}
		if len(changes) > 0 {
			t.Changes = append(t.Changes, change{len(t.Changes) + 1, t.x(e), e.UID, strings.Join(changes, "; ")})
		}
	}
}

// plot adds a plot of a figure, unless that is nowhere known to be more than zero.
func (t *trend) plot(title, unit string, figure func(armView) *float64) bool {
	p, largest := trendPlot{Title: title}, 0.0
	last := map[string]trendPoint{}
	for _, e := range t.entries {
		for _, a := range e.Arms {
			if value := figure(a); value != nil {
				point := trendPoint{Colour: t.Arms[t.arm(a.Label)].Colour, X: t.x(e), Y: *value}
				point.Title = a.Name() + " in " + e.UID + ": " + metrics.Format(unit, value)
				from := cmp.Or(last[a.Label], point)
				point.FromX, point.FromY = from.X, from.Y
				p.Points, last[a.Label], largest = append(p.Points, point), point, max(largest, *value)
			}
		}
	}
	end := 1.0
	switch {
	case unit == "ratio":
		p.Levels = successLevels()
	case largest == 0:
		return false
	default:
		p.Levels, end = ticksUpTo(largest, unit)
		for i := range p.Levels {
			p.Levels[i].At = 1 - p.Levels[i].At
		}
	}
	for i := range p.Points {
		point := &p.Points[i]
		point.Y, point.FromY = 1-point.Y/end, 1-point.FromY/end
	}
	t.Plots = append(t.Plots, p)
	return true
}
