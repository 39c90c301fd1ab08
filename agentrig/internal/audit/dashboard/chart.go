package dashboard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

const (
	chartedRuns = 30
	colours     = 4
)

// A chart plots pass rates run by run. Its coordinates are percentages, so
// that it fits any width without shrinking its text.
type chart struct {
	Series      []*series
	First, Last string
}

type series struct {
	Name, Class string
	Points      []point
}

type point struct {
	X, Y, Low, High float64
	FromX, FromY    float64 // the point before, or itself
	Title           string
}

// newChart plots the latest of runs, which are oldest first. It is nil if none was scored.
func newChart(runs []results.Run) *chart {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r results.Run) bool { return r.Scored == 0 })
	if runs = runs[max(0, len(runs)-chartedRuns):]; len(runs) == 0 {
		return nil
	}
	var ids []results.Name
	for _, r := range runs {
		if !slices.Contains(ids, r.Run) {
			ids = append(ids, r.Run)
		}
	}
	c := &chart{First: minute(runs[0].Timestamp), Last: minute(runs[len(runs)-1].Timestamp)}
	for _, r := range runs {
		// The baseline stands a little aside, so that two intervals never hide each other.
		slot := float64(slices.Index(ids, r.Run)) + 0.5
		if r.Variant == results.Baseline {
			slot += 0.08
		}
		c.seriesOf(r.Variant).add(100*slot/float64(len(ids)), r)
	}
	slices.SortFunc(c.Series, func(a, b *series) int { return cmp.Compare(a.Class, b.Class) })
	return c
}

func (c *chart) seriesOf(variant results.Name) *series {
	name := string(cmp.Or(variant, "untagged"))
	if i := slices.IndexFunc(c.Series, func(s *series) bool { return s.Name == name }); i >= 0 {
		return c.Series[i]
	}
	s := &series{Name: name, Class: "plain"}
	if variant != results.Baseline {
		others := slices.DeleteFunc(slices.Clone(c.Series), func(s *series) bool { return s.Name == results.Baseline })
		s.Class = fmt.Sprint("colour", len(others)%colours)
	}
	c.Series = append(c.Series, s)
	return s
}

func (s *series) add(x float64, r results.Run) {
	y := func(rate float64) float64 { return 100 * (1 - rate) }
	interval := stats.Wilson(r.Rate(), r.Scored)
	p := point{X: x, Y: y(r.Rate()), Low: y(interval.Low), High: y(interval.High)}
	p.Title = fmt.Sprintf("%s, %s: %d of %d passed", s.Name, minute(r.Timestamp), r.Passed, r.Scored)
	if p.FromX, p.FromY = p.X, p.Y; len(s.Points) > 0 {
		p.FromX, p.FromY = s.Points[len(s.Points)-1].X, s.Points[len(s.Points)-1].Y
	}
	s.Points = append(s.Points, p)
}
