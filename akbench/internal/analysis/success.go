package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// An armPair sets two arms against each other on some of the tasks.
type armPair struct {
	variant, baseline *arm
	wanted            func(task string) bool
}

// cellPair is one task in the two arms.
type cellPair struct{ variant, baseline *cell }

// cells matches the two arms' tasks, whether or not they have results.
func (c armPair) cells() (pairs []cellPair) {
	for _, task := range c.variant.taskKeys() {
		if b := c.baseline.tasks[task]; b != nil && c.wanted(task) {
			pairs = append(pairs, cellPair{c.variant.tasks[task], b})
		}
	}
	return pairs
}

// pairedRuns counts the variant's results that have one of the baseline's to go with them.
func (c armPair) pairedRuns() (runs int) {
	for _, cells := range c.cells() {
		runs += min(cells.variant.Scored, cells.baseline.Scored)
	}
	return runs
}

// A reading is one way to count a cell's runs.
type reading func(*cell) stats.Tally

func (c *cell) asScored() stats.Tally { return c.Tally }

func (c *cell) ifMissingFailed() stats.Tally {
	return stats.Tally{Passed: c.Passed, Scored: c.Scored + c.missing}
}

func (c *cell) ifMissingPassed() stats.Tally {
	return stats.Tally{Passed: c.Passed + c.missing, Scored: c.Scored + c.missing}
}

// ifFaultsFailed counts a run that met a fault as failed, however a later try ended.
func (c *cell) ifFaultsFailed() stats.Tally {
	return stats.Tally{Passed: c.Passed - c.retried.Passed, Scored: c.Scored - c.retried.Scored + c.faulted}
}

func (a *arm) retried() (sum stats.Tally) {
	for _, c := range a.tasks {
		sum.Passed, sum.Scored = sum.Passed+c.retried.Passed, sum.Scored+c.retried.Scored
	}
	return sum
}

// successEffects gives verdicts to a family of pairs, and checks each
// against what the faults, the missing runs and other grading rules may hide.
func (j judge) successEffects(armPairs []armPair) []Effect {
	effects := j.read(armPairs, (*cell).asScored, (*cell).asScored)
	j.doubtMixedRules(armPairs, effects)
	if slices.ContainsFunc(armPairs, armPair.incomplete) {
		for i, worst := range (judge{look: onlyLook}).read(armPairs, (*cell).ifMissingFailed, (*cell).ifMissingPassed) {
			if worst.Verdict == stats.Worse && effects[i].Verdict != stats.Worse && armPairs[i].incomplete() {
				effects[i].mayBeWorse = "the runs that have no result could make it so"
			}
		}
	}
	if slices.ContainsFunc(armPairs, func(c armPair) bool { return c.faultier() != nil }) {
		for i, strict := range j.read(armPairs, (*cell).ifFaultsFailed, (*cell).ifFaultsFailed) {
			if a := armPairs[i].faultier(); a != nil && effects[i].P != nil {
				effects[i].mustSurvive(strict, a)
			}
		}
	}
	return effects
}

// read judges the pairs by one way of counting each side's runs.
func (j judge) read(armPairs []armPair, variant, baseline reading) []Effect {
	effects, family := make([]Effect, len(armPairs)), make([]*Effect, len(armPairs))
	for i, c := range armPairs {
		doubt := doubtBetween(c.variant, c.baseline)
		effects[i], family[i] = c.success(variant, baseline).unless(doubt), &effects[i]
		if e := family[i]; e.Interval != nil {
			e.Interval = j.interval(e.gains, *e.Interval)
		}
		j.bound(family[i], metrics.Success)
	}
	j.decide(family)
	return effects
}

func (c armPair) success(variant, baseline reading) Effect {
	e := Effect{Verdict: stats.Inconclusive}
	var pairs []stats.Pair
	for _, cells := range c.cells() {
		if v, b := cells.variant.tally(variant), cells.baseline.tally(baseline); v.Scored > 0 && b.Scored > 0 {
			pairs = append(pairs, stats.Pair{Variant: v, Baseline: b})
			e.addTask(v.Rate() - b.Rate())
		}
	}
	d, ok := stats.CompareTasks(pairs)
	if !ok {
		e.Reason = noSharedTask
		return e
	}
	e.Difference, e.Interval, e.UnadjustedP, e.gain = &d.Estimate, &d.Interval, &d.P, d.Estimate
	return e
}

func (c armPair) incomplete() bool {
	return c.variant.Scored < c.variant.Planned || c.baseline.Scored < c.baseline.Planned
}

// faultier returns the arm that met clearly more faults, if one did: by two
// standard errors, which is four against none. Faults that both arms met on a
// task cancel out, so that a broken task does not hide an arm's own.
func (c armPair) faultier() *arm {
	lead, unmatched := 0, 0
	for _, cells := range c.cells() {
		more := cells.variant.faulted - cells.baseline.faulted
		lead, unmatched = lead+more, unmatched+max(more, -more)
	}
	switch {
	case lead == 0 || lead*lead < 4*unmatched:
		return nil
	case lead > 0:
		return c.variant
	default:
		return c.baseline
	}
}

// mustSurvive withdraws a verdict that strict, which counts faults as failures,
// does not share. An arm's faults may be its own failures in disguise.
func (e *Effect) mustSurvive(strict Effect, faultier *arm) {
	if e.Verdict == Unverified {
		return
	}
	if m := e.Margin; m != nil && *strict.Margin.WorstCase < *m.WorstCase {
		e.Margin = strict.Margin
	}
	note := fmt.Sprintf("%s met clearly more faults, and counting faults as failures gives %s (%s, %s)",
		faultier.inSentence(), strict.Verdict, strict.Change(), strict.Significance())
	if strict.Verdict == e.Verdict {
		e.Reason = strings.TrimPrefix(e.Reason+"; "+note, "; ")
		return
	}
	if e.Verdict == stats.Worse || strict.Verdict == stats.Worse {
		e.mayBeWorse = note
	}
	e.Verdict, e.Reason = stats.Inconclusive, note
}
