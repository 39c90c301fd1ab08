package analysis

import (
	"fmt"
	"iter"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// A look is an occasion on which runs are judged. The more occasions there may be, the stricter each is.
type look struct {
	// success and amounts are the two-sided levels of the verdicts, and margin that of the margins' bounds.
	success, amounts, margin float64
	// unplanned says that someone chose when to look, and may look again.
	unplanned bool
}

var (
	onlyLook = look{success: stats.Alpha, amounts: stats.Alpha, margin: stats.Alpha}
	// The level of its margins keeps false passes under 5% for someone who looks after every run.
	unplannedLook = look{success: stats.Alpha, amounts: stats.Alpha, margin: 0.003, unplanned: true}
)

// plannedLook is one look of an experiment that may stop early.
func plannedLook(l stats.Look, last bool) look {
	// Amounts do not decide when to stop. They only go along with success, for which half the level is allowance
	// enough.
	planned := look{success: l.Level, amounts: max(l.Level, stats.Alpha/2), margin: l.Level}
	if last {
		// A margin is wrongly shown on one side only, which leaves room for the earlier looks.
		planned.margin = stats.Alpha
	}
	return planned
}

// stricter divides every level.
func (l look) stricter(times int) look {
	n := float64(times)
	return look{l.success / n, l.amounts / n, l.margin / n, l.unplanned}
}

func (l look) level(e *Effect) float64 {
	if e.Relative {
		return l.amounts
	}
	return l.success
}

// looksOf returns an experiment's planned looks. It has none unless it may stop early.
func looksOf(e *history.Experiment) []stats.Look {
	if !e.Decision.StopEarly || len(e.Variants) < 2 {
		return nil
	}
	return stats.Looks(e.Planned / len(e.Variants))
}

// Stop says where and why an experiment ended before its last run.
type Stop struct {
	// Runs is how many cells, from the start of the planned order, the verdicts rest on.
	Runs int `json:"runs"`
	// Answered is false if it gave up.
	Answered bool `json:"answered"`

	look look
}

// Reason says why it stopped.
func (s Stop) Reason() string {
	if s.Answered {
		return "the answer was in"
	}
	return "the rest had almost no chance to give an answer"
}

func (s Stop) sentence(planned int) string {
	return fmt.Sprintf("It stopped after %d of %d runs, since %s.", s.Runs, planned, s.Reason())
}

// interimLooks adds runs to d, and pauses at each look before the last whose cells have all been tried.
// Going by the planned order keeps quick runs, which are no fair sample, from deciding.
func (d *data) interimLooks(runs iter.Seq2[history.Summary, error]) iter.Seq2[Stop, error] {
	return func(yield func(Stop, error) bool) {
		looks, tried := looksOf(d.experiment), 0
		for tries, err := range d.byCell(runs) {
			if err != nil {
				yield(Stop{}, err)
				return
			}
			last := tries[len(tries)-1]
			if len(looks) < 2 || last.Position != tried || last.State == record.Cancelled {
				return
			}
			d.addTries(tries)
			if tried++; tried == looks[0].Blocks*len(d.arms) {
				if !yield(Stop{Runs: tried, look: plannedLook(looks[0], false)}, nil) {
					return
				}
				looks = looks[1:]
			}
		}
	}
}

// settles reports whether more runs are of no use to any variant, and notes in stop whether that is for good news or
// bad.
func (d *data) settles(stop *Stop, margins Margins) bool {
	// Pooled runs can still answer for a factor when no single variant will.
	return d.allSettled(stop, judge{stop.look, margins, len(d.arms) - 1}, d.armPairs()) &&
		d.allSettled(stop, judge{look: stop.look}, armPairsOf(d.contrasts()))
}

func (d *data) allSettled(stop *Stop, j judge, armPairs []armPair) bool {
	for i, success := range j.successEffects(armPairs) {
		// Missing runs tell nothing, so they count as still to come.
		share := float64(armPairs[i].pairedRuns()*len(d.arms)) / float64(d.experiment.Planned)
		decided := success.Verdict == stats.Better || success.Verdict == stats.Worse
		if success.P == nil || !decided && !stats.VerdictUnlikely(success.gains, share) {
			return false
		}
		open := j.openMargins(armPairs[i], success)
		if len(open) > 0 && !slices.ContainsFunc(open, func(e Effect) bool { return e.marginOutOfReach(share) }) {
			return false
		}
		stop.Answered = stop.Answered || decided || len(j.margins) > 0 && len(open) == 0
	}
	return true
}

// openMargins returns the pair's effects that have a margin which is not shown yet.
func (j judge) openMargins(c armPair, success Effect) []Effect {
	effects := []Effect{success}
	for _, a := range amounts {
		if _, wanted := j.margins[a.metric]; wanted {
			effects = append(effects, j.amountEffect(a, c))
		}
	}
	return slices.DeleteFunc(effects, func(e Effect) bool { return e.Margin == nil || e.Margin.Shown })
}

// A judge holds what every verdict of one look has in common.
type judge struct {
	look
	margins Margins
	// variants is how many share the level of each margin.
	variants int
}

// bound tests the metric's margin, if it has one.
func (j judge) bound(e *Effect, metric string) {
	if size, wanted := j.margins[metric]; wanted {
		e.testMargin(size, j.margin/float64(max(1, j.variants)))
	}
}

// interval returns that of a difference in success. The plain one is a little narrow where tasks tie,
// which matters to a margin, and knows nothing of other looks.
func (j judge) interval(gains []float64, plain stats.Interval) *stats.Interval {
	_, hasMargin := j.margins[metrics.Success]
	if level := min(j.success, j.margin); hasMargin || j.success < stats.Alpha {
		return new(stats.ScoreInterval(gains, level))
	}
	return &plain
}
