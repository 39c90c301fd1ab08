package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
)

// chart sets success against what a run costs. Positions are shares of the
// plot, so it fits any width while its text keeps one size.
type chart struct {
	Title, Axis string
	// Instead explains why the chart does not show money.
	Instead string
	Ticks   []tick
	Points  []point
}

type tick struct {
	At    float64
	Label string
}

type point struct {
	armView
	X, Y, Top, Bottom float64
	// Shift moves a point aside, in pixels, from those that it would cover.
	Shift int
}

// newChart plots cost or, where that is unknown, tokens or time. It returns nil
// if there is nothing to plot, as among controls alone.
func newChart(arms []armView) *chart {
	if !slices.ContainsFunc(arms, func(a armView) bool { return !a.Control }) {
		return nil
	}
	instead := ""
	for _, axis := range []struct {
		title, name, unit string
		figure            func(armView) analysis.Figure
	}{
		{"Cost", "cost", "usd", func(a armView) analysis.Figure { return a.Cost }},
		{"Tokens", "tokens", "tokens", func(a armView) analysis.Figure { return a.Tokens }},
		{"Time", "time", "seconds", func(a armView) analysis.Figure { return a.Seconds }},
	} {
		points, unknown := plot(arms, axis.figure)
		largest := 0.0
		for _, p := range points {
			largest = max(largest, p.X)
		}
		if unknown == "" && largest > 0 {
			c := &chart{Title: axis.title + " against success", Axis: "mean " + axis.name +
				" of a run", Instead: instead, Points: points}
			c.scale(largest, axis.unit)
			return c
		}
		if instead == "" && unknown != "" {
			instead = fmt.Sprintf("The %s is unknown for %s.", axis.name, unknown)
		}
	}
	return nil
}

func plot(arms []armView, figure func(armView) analysis.Figure) (points []point, unknown string) {
	for _, a := range arms {
		switch f := figure(a); {
		case a.Success == nil || a.Learning:
		case f.Value != nil:
			points = append(points, point{
				armView: a, X: *f.Value, Y: 1 - a.Success.Mean, Top: 1 - a.Success.Interval.High,
				Bottom: 1 - a.Success.Interval.Low,
			})
		case !a.Control:
			return nil, a.Label + ": " + f.Reason
		}
	}
	return points, ""
}

// scale ends the axis at a round number, about four ticks from zero.
func (c *chart) scale(largest float64, unit string) {
	step := math.Pow(10, math.Floor(math.Log10(largest/4)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if largest/(step*factor) <= 4 {
			step *= factor
			break
		}
	}
	ticks := math.Ceil(largest / step)
	for i := 0.0; i <= ticks; i++ {
		c.Ticks = append(c.Ticks, tick{i / ticks, metrics.Format(unit, new(i*step))})
	}
	for i := range c.Points {
		p := &c.Points[i]
		p.X /= ticks * step
		for _, earlier := range c.Points[:i] {
			if math.Abs(earlier.X-p.X) < 0.015 && math.Abs(earlier.Y-p.Y) < 0.05 {
				p.Shift += int(math.Copysign(17, 0.5-p.X))
			}
		}
	}
}

// Levels are the lines of the success axis.
func (c *chart) Levels() []tick {
	return []tick{{0, "100%"}, {0.25, "75%"}, {0.5, "50%"}, {0.75, "25%"}, {1, "0%"}}
}

// percent spells a position for SVG.
func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
