package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// firstFailures holds an arm's runs that failed ungraded under the first rules. Later rules agree on such runs.
type firstFailures struct {
	runs []history.Summary
	// refused counts those of them whose work was finished, but was not taken.
	refused int
}

// addRules notes which rules decided a run. A timeout or a crash is a failure under all of them.
func (a *arm) addRules(c *cell, run history.Summary) {
	switch {
	case run.State == record.Completed:
		c.addGraded(run)
	case run.State == record.Failed && run.GradingRules == record.FirstGradingRules:
		a.firstFailures.runs = append(a.firstFailures.runs, run)
	}
}

func (c *cell) addGraded(run history.Summary) {
	if !slices.Contains(c.rules, run.GradingRules) {
		c.rules = append(c.rules, run.GradingRules)
	}
	if run.GradingRules != record.GradingRules {
		c.outdated.Add(run.Passed())
	}
}

// readUngraded finds the failures that the first rules decided without grading.
func (d *data) readUngraded(ctx context.Context, store *history.Store) error {
	for _, a := range d.arms {
		for _, summary := range a.firstFailures.runs {
			run, err := store.Runs.Get(ctx, summary.UID)
			if err != nil {
				return err
			}
			if run.AgentStatus == transcript.Completed {
				a.cell(d.taskKey(summary.TaskUID, summary.TaskDigest)).addGraded(summary)
				a.firstFailures.refused++
			}
		}
	}
	return nil
}

// mixesRules reports whether the results of a pair of arms were not all decided alike.
func (c armPair) mixesRules() bool {
	var versions []int
	for _, cells := range c.cells() {
		if cells.variant.Scored > 0 && cells.baseline.Scored > 0 {
			versions = append(append(versions, cells.variant.rules...), cells.baseline.rules...)
		}
	}
	return len(slices.Compact(versions)) > 1
}

// ifOutdatedFailed is read, with every result of other rules than the present ones counted as a failure.
func (read reading) ifOutdatedFailed(c *cell) stats.Tally {
	t := read(c)
	t.Passed -= c.outdated.Passed
	return t
}

func (read reading) ifOutdatedPassed(c *cell) stats.Tally {
	t := read(c)
	t.Passed += c.outdated.Scored - c.outdated.Passed
	return t
}

// doubtMixedRules withdraws each verdict that the present rules could change, were they to grade the outdated results.
// Leaving those out instead would be unfair to the arm whose passes they were.
func (j judge) doubtMixedRules(armPairs []armPair, effects []Effect) {
	if !slices.ContainsFunc(armPairs, armPair.mixesRules) {
		return
	}
	scored := reading((*cell).asScored)
	worst := j.read(armPairs, scored.ifOutdatedFailed, scored.ifOutdatedPassed)
	best := j.read(armPairs, scored.ifOutdatedPassed, scored.ifOutdatedFailed)
	worstWithMissing := judge{look: onlyLook}.read(armPairs,
		reading((*cell).ifMissingFailed).ifOutdatedFailed, reading((*cell).ifMissingPassed).ifOutdatedPassed)
	for i, c := range armPairs {
		e := &effects[i]
		if !c.mixesRules() || e.Verdict == Unverified {
			continue
		}
		e.Margin, e.mayBeWorse = worst[i].Margin, cmp.Or(e.mayBeWorse, worst[i].mayBeWorse)
		if worst[i].Verdict != e.Verdict || best[i].Verdict != e.Verdict {
			*e = e.unless("it depends on runs that were graded by another version of the grading rules")
			if e.Margin != nil {
				e.Margin = &Margin{Size: e.Margin.Size}
			}
			continue
		}
		e.Reason = strings.TrimPrefix(e.Reason+"; it holds whether the runs of other grading rules pass or fail", "; ")
		if c.incomplete() && e.Verdict != stats.Worse && worstWithMissing[i].Verdict == stats.Worse {
			e.mayBeWorse = "the runs that have no result by the present grading rules could make it so"
		}
	}
}

func (d *data) rulesWarnings() (warnings []string) {
	var earlier, refused, crashed int
	var current bool
	for _, a := range d.arms {
		for _, c := range a.tasks {
			earlier, current = earlier+c.outdated.Scored, current || slices.Contains(c.rules, record.GradingRules)
		}
		failures := a.firstFailures
		refused, crashed = refused+failures.refused, crashed+len(failures.runs)-failures.refused
	}
	warn := func(runs int, format string, args ...any) {
		if runs > 0 {
			warnings = append(warnings,
				"Earlier grading rules "+fmt.Sprintf(format, append([]any{output.Count(runs, "run")}, args...)...))
		}
	}
	if d.experiment.Type == history.Standalone {
		warn(earlier, "decided %s. Standalone runs cannot be regraded, so file new ones under another name.")
		return warnings
	}
	warn(earlier-refused,
		`decided %s. "akbench experiment regrade %s" applies the present ones, or says why it cannot.`, d.experiment.UID)
	warn(refused,
		"failed %s without keeping the work, which so cannot be regraded. Raise the experiment's version to "+
			"start afresh.")
	if current {
		warn(crashed, "counted %s as crashed, and took some faults of a provider for crashes.")
	}
	return warnings
}
