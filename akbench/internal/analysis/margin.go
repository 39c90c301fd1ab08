package analysis

import (
	"fmt"
	"maps"
	"math"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Margins says, by metric, how much worse than the baseline a variant may be.
// 0.1 is ten points of success, or ten percent of cost, tokens or time.
type Margins map[string]float64

// marginsOf returns those of an experiment's file, with overrides laid over them.
func marginsOf(d experiment.Decision, overrides Margins) Margins {
	margins := Margins{}
	if d.Margin > 0 {
		margins[metrics.Success] = d.Margin / 100
	}
	if d.CostMargin > 0 {
		margins[metrics.Cost] = d.CostMargin / 100
	}
	maps.Copy(margins, overrides)
	return margins
}

// Margin is the outcome of a test of non-inferiority.
type Margin struct {
	// Size and WorstCase are on the scale of the effect's difference.
	Size float64 `json:"size"`
	// WorstCase is the worst difference that the runs do not rule out. It is nil if they rule out none.
	WorstCase *float64 `json:"worst_case"`
	// Shown says that WorstCase lies within the margin.
	Shown bool `json:"shown"`
}

// testMargin bounds the effect at a two-sided level, of which it uses one side.
func (e *Effect) testMargin(size, level float64) {
	e.Margin = &Margin{Size: size}
	if e.UnadjustedP == nil || e.Verdict == Unverified {
		return
	}
	if !e.Relative {
		worst := stats.WorstCase(e.gains, level/2)
		e.Margin.WorstCase, e.Margin.Shown = &worst, worst > -size
	} else if interval := e.ratio.IntervalAt(level); interval != nil {
		e.Margin.WorstCase, e.Margin.Shown = new(interval.High-1), interval.High-1 <= size
	}
}

// marginOutOfReach reports whether the rest of the runs have almost no chance to show the margin.
func (e *Effect) marginOutOfReach(share float64) bool {
	if e.Relative {
		return e.Interval != nil && e.Interval.Low > e.Margin.Size
	}
	return stats.MarginUnlikely(e.gains, e.Margin.Size, share)
}

// amountOf spells a share on the effect's scale, without its sign: "10 points" or "20%".
func (e Effect) amountOf(share float64) string {
	text := fmt.Sprintf("%g", math.Round(1000*math.Abs(share))/10)
	switch {
	case e.Relative:
		return text + "%"
	case text == "1":
		return "1 point"
	}
	return text + " points"
}

// marginClause says what the test of the margin found.
func (e Effect) marginClause() string {
	harm := "a loss"
	if e.Relative {
		harm = "a rise"
	}
	switch m := e.Margin; {
	case m.Shown:
		return fmt.Sprintf("%s of more than %s is ruled out", harm, e.amountOf(m.Size))
	case m.WorstCase == nil:
		return fmt.Sprintf("%s of more than %s is not ruled out", harm, e.amountOf(m.Size))
	default:
		return fmt.Sprintf("%s of up to %s is not ruled out, and the margin is %s", harm, e.amountOf(*m.WorstCase),
			e.amountOf(m.Size))
	}
}
