package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

const (
	noSharedTask  = "no task has a result in both arms"
	controlReason = "a control does no real work"
)

func (e *Effect) addTask(gain float64) {
	e.gains = append(e.gains, gain)
	e.Tasks++
	e.Wins += count(gain > 0)
	e.Losses += count(gain < 0)
}

// unless withholds the verdict if there is a doubt about an arm.
func (e Effect) unless(doubt string) Effect {
	if doubt != "" {
		e.Verdict, e.Reason = Unverified, doubt
	}
	return e
}

// amount is a metric of which less is better.
type amount struct {
	metric string
	ofCell func(*cell) mean
	ofArm  func(*arm) Figure
}

var amounts = []amount{
	{metrics.Cost, func(c *cell) mean { return c.cost }, func(a *arm) Figure { return a.Cost }},
	{metrics.Tokens, func(c *cell) mean { return c.tokens }, func(a *arm) Figure { return a.Tokens }},
	{metrics.Time, func(c *cell) mean { return c.seconds }, func(a *arm) Figure { return a.Seconds }},
}

func (j judge) amountEffect(m amount, c armPair) Effect {
	e := m.effect(c.variant, c.baseline, c.cells()).unless(doubtBetween(c.variant, c.baseline))
	if interval := e.ratio.IntervalAt(j.amounts); interval != nil {
		e.Interval = &stats.Interval{Low: interval.Low - 1, High: interval.High - 1}
	}
	j.bound(&e, m.metric)
	e.ratio = stats.Ratio{} // it is large, and an experiment may have thousands
	return e
}

func (m amount) effect(variant, baseline *arm, shared []cellPair) Effect {
	e := Effect{Verdict: stats.Inconclusive, Relative: true}
	if variant.Control || baseline.Control {
		e.Reason = controlReason
		return e
	}
	var tasks []stats.Amounts
	for _, s := range shared {
		if v, b := m.ofCell(s.variant), m.ofCell(s.baseline); v.n > 0 && b.n > 0 {
			tasks = append(tasks, stats.Amounts{Variant: v.value(), Baseline: b.value()})
			e.addTask(float64(cmp.Compare(b.value(), v.value())))
		}
	}
	e.Reason = cmp.Or(m.ofArm(variant).Reason, m.ofArm(baseline).Reason)
	switch {
	case len(tasks) == 0:
		e.Reason = cmp.Or(e.Reason, noSharedTask)
	case slices.ContainsFunc(tasks, func(t stats.Amounts) bool { return t.Variant == 0 || t.Baseline == 0 }):
		e.bySigns(tasks)
	default:
		r, _ := stats.CompareAmounts(tasks)
		e.Difference, e.UnadjustedP, e.gain, e.ratio = new(r.Estimate-1), &r.P, 1-r.Estimate, r
	}
	return e
}

// bySigns compares amounts that have no ratio, as when a local model is free.
func (e *Effect) bySigns(tasks []stats.Amounts) {
	var total stats.Amounts
	signs := make([]int, len(tasks))
	for i, t := range tasks {
		total.Variant, total.Baseline = total.Variant+t.Variant, total.Baseline+t.Baseline
		signs[i] = int(e.gains[i])
	}
	if total.Baseline > 0 {
		e.Difference = new(total.Variant/total.Baseline - 1)
	}
	e.UnadjustedP, e.gain = new(stats.SignFlip(signs)), float64(e.Wins-e.Losses)
	e.Reason = cmp.Or(e.Reason, "zero has no ratio, so only the direction was tested")
}

// decide gives verdicts to a family of effects, with Holm's adjustment. At an
// unplanned look a small p is not enough, since looking often enough produces one.
func (j judge) decide(family []*Effect) {
	family = slices.DeleteFunc(family, func(e *Effect) bool { return e.UnadjustedP == nil })
	ps := make([]float64, len(family))
	for i, e := range family {
		ps[i] = min(1, *e.UnadjustedP*(stats.Alpha/j.level(e)))
	}
	for i, p := range stats.Holm(ps) {
		e := family[i]
		e.P = &p
		if e.Verdict == Unverified {
			continue
		}
		e.Verdict = stats.Decide(e.gain, p)
		if e.Verdict != stats.Inconclusive && j.unplanned && stats.Evidence(e.gains) < float64(len(family))/stats.Alpha {
			if e.Verdict == stats.Worse {
				e.mayBeWorse = "it is worse so far, on evidence that is too weak for a look before the planned end"
			}
			e.Verdict, e.Reason = stats.Inconclusive, "the evidence is too weak for a look before the planned end"
		} else if e.Verdict == stats.Inconclusive && e.Margin != nil && e.Margin.Shown {
			e.Verdict = stats.Equivalent
		} else if why := e.surprise(len(family), j.level(e) < stats.Alpha); why != "" {
			e.Reason = strings.TrimPrefix(e.Reason+"; "+why, "; ")
		}
	}
}

// surprise explains a verdict that the figures beside it would not lead one to expect.
func (e *Effect) surprise(family int, severalLooks bool) string {
	undecided, differing := e.Verdict == stats.Inconclusive, e.Wins+e.Losses
	switch {
	case undecided && *e.UnadjustedP <= stats.Alpha && severalLooks:
		return fmt.Sprintf("p allows for stopping early, and for any other comparisons (%.2g alone)", *e.UnadjustedP)
	case undecided && *e.UnadjustedP <= stats.Alpha && *e.P > stats.Alpha:
		return fmt.Sprintf("p is adjusted for %d comparisons (%.2g alone); the interval is not", family, *e.UnadjustedP)
	case undecided && differing < stats.FewestTasks(1):
		return fmt.Sprintf("the arms differ on %s, and a verdict takes at least %d", output.Count(differing, "task"),
			stats.FewestTasks(1))
	case e.Interval != nil && undecided == (e.Interval.Low > 0 || e.Interval.High < 0):
		return "the interval is approximate, so the exact test decides"
	default:
		return ""
	}
}
