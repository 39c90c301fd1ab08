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
	// KeyX and KeyY are where the arm's letter stands: on the point, or else on the nearest free spot.
	KeyX, KeyY float64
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
			var end float64
			c.Ticks, end = ticksUpTo(largest, axis.unit)
			for i := range points {
				points[i].X /= end
			}
			placeKeys(points)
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

// ticksUpTo ends an axis at a round number, about four ticks from zero.
func ticksUpTo(largest float64, unit string) (ticks []tick, end float64) {
	step := math.Pow(10, math.Floor(math.Log10(largest/4)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if largest/(step*factor) <= 4 {
			step *= factor
			break
		}
	}
	steps := math.Ceil(largest / step)
	for i := 0.0; i <= steps; i++ {
		ticks = append(ticks, tick{i / steps, metrics.Format(unit, new(i*step))})
	}
	return ticks, steps * step
}

// keySpan is the room that an arm's letter takes, as a share of the plot on the narrowest phone, where that is square.
const keySpan = 0.12

// mostPlaced is more letters than a plot has room for.
const mostPlaced = 100

// placeKeys finds each letter a spot that covers neither another letter nor another point. The points never move.
func placeKeys(points []point) {
	for i := range points {
		p := &points[i]
		p.KeyX, p.KeyY = p.X, p.Y
		if len(points) > mostPlaced {
			continue
		}
		nearest := math.Inf(1)
		for dx := -1.0; dx <= 1; dx += 1.0 / 32 {
			for dy := -1.0; dy <= 1; dy += 1.0 / 32 {
				x, y, distance := p.X+dx, p.Y+dy, math.Hypot(dx, dy)
				if distance < nearest && min(x, y) >= 0 && max(x, y) <= 1 && isFree(x, y, points, i) {
					p.KeyX, p.KeyY, nearest = x, y, distance
				}
			}
		}
	}
}

// isFree reports whether the letter of points[own] fits at x and y, once those before it are placed.
func isFree(x, y float64, points []point, own int) bool {
	for i, p := range points {
		if i != own && math.Hypot(p.X-x, p.Y-y) < 0.7*keySpan || i < own && math.Hypot(p.KeyX-x, p.KeyY-y) < keySpan {
			return false
		}
	}
	return true
}

// Levels are the lines of the success axis.
func (*chart) Levels() []tick { return successLevels() }

func successLevels() []tick {
	return []tick{{0, "100%"}, {0.25, "75%"}, {0.5, "50%"}, {0.75, "25%"}, {1, "0%"}}
}

// percent spells a position for SVG.
func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
