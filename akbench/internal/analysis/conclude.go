package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

func (d *data) conclude(k int) *Result {
	r := &Result{ExperimentUID: d.experiment.UID, Status: d.experiment.Status(), K: k}
	r.Stop, r.Chosen, r.Judged, r.Unjudged = d.stop, d.experiment.Chosen, d.judged, d.unjudged
	for _, a := range d.arms {
		a.summarize(k)
		r.Arms = append(r.Arms, a.Arm)
		r.Planned += a.Planned
		r.Scored += a.Scored
	}
	look := d.look(r).stricter(d.experiment.Decision.Strictness())
	if d.stop != nil {
		r.Planned = d.experiment.Planned
	}
	r.Comparisons = judge{look, d.margins, len(d.contenders())}.compare(d.armPairs())
	contrasts := d.contrasts()
	r.Effects = mainEffects(look, contrasts)
	r.Parts = d.parts(look, contrasts, r.Effects)
	r.Lifts = d.lifts(judge{look: look})
	r.Warnings = d.warnings(r, look.unplanned)
	r.Answer = r.answer()
	return r
}

func (d *data) look(r *Result) look {
	switch looks := looksOf(d.experiment); {
	case d.stop != nil:
		return d.stop.look
	// Cells that were never tried mean that someone chose when to stop.
	case r.Planned-r.Scored > d.faults || d.experiment.Type == history.Standalone:
		return unplannedLook
	case len(looks) > 1:
		return plannedLook(looks[len(looks)-1], true)
	default:
		return onlyLook
	}
}

func (a *arm) summarize(k int) {
	var scored, ifFailed, ifPassed []stats.Tally
	var cost, tokens, seconds mean
	for _, key := range a.taskKeys() {
		c := a.tasks[key]
		a.Planned, a.Scored, a.Passed = a.Planned+c.Scored+c.missing, a.Scored+c.Scored, a.Passed+c.Passed
		a.Faults += c.faulted
		scored = append(scored, c.Tally)
		ifFailed = append(ifFailed, c.ifMissingFailed())
		ifPassed = append(ifPassed, c.ifMissingPassed())
		cost, tokens, seconds = cost.plus(c.cost), tokens.plus(c.tokens), seconds.plus(c.seconds)
	}
	a.Success = known(stats.PassRate(scored))
	a.PassAtK, a.PassAllK = known(stats.PassAtK(scored, k)), known(stats.PassAllK(scored, k))
	if a.Scored < a.Planned {
		low, _ := stats.PassRate(ifFailed)
		high, _ := stats.PassRate(ifPassed)
		a.IfMissing = &stats.Interval{Low: low.Mean, High: high.Mean}
	}

	a.Cost, a.Tokens, a.Seconds = a.figure(cost, a.costReason), a.figure(tokens, metrics.NoTokens), a.figure(seconds, "")
	switch {
	case cost.n < a.Scored || a.Scored == 0:
		a.CostPerSolve.Reason = a.Cost.Reason
	case a.Passed == 0:
		a.CostPerSolve.Reason = "nothing was solved"
	default:
		a.CostPerSolve.Value = new(cost.sum / float64(a.Passed))
	}
	a.summarizeChecks()
	a.summarizeJudgements()
	for _, p := range a.Plugins {
		if doubt := p.doubt(); doubt != "" {
			a.Unverified = append(a.Unverified, doubt)
		}
	}
}

func (m mean) plus(other mean) mean { return mean{m.sum + other.sum, m.n + other.n} }

func (a *arm) figure(m mean, whyUnknown string) Figure {
	switch {
	case a.Scored == 0:
		return Figure{Reason: "no run has a result"}
	case m.n == 0:
		return Figure{Reason: whyUnknown}
	case m.n < a.Scored:
		return Figure{new(m.value()), fmt.Sprintf("unknown for %d of %d runs: %s", a.Scored-m.n, a.Scored, whyUnknown)}
	default:
		return Figure{Value: new(m.value())}
	}
}

func known[T any](value T, ok bool) *T {
	if !ok {
		return nil
	}
	return &value
}

// contenders are the arms that are set against the baseline.
func (d *data) contenders() []*arm {
	return slices.DeleteFunc(slices.Clone(d.arms), func(a *arm) bool { return a == d.baseline || a.Learning })
}

func (d *data) armPairs() (armPairs []armPair) {
	for _, a := range d.contenders() {
		armPairs = append(armPairs, armPair{a, d.baseline, func(string) bool { return true }})
	}
	return armPairs
}

// compare gives verdicts in two families: success, which is the experiment's
// question, and what that success cost.
func (j judge) compare(armPairs []armPair) []Comparison {
	var all []Comparison
	for i, success := range j.successEffects(armPairs) {
		c := armPairs[i]
		a, b := c.variant, c.baseline
		all = append(all, Comparison{a.Label, a.UID, b.Label, b.UID, metrics.Success, success})
		for _, amount := range amounts {
			all = append(all, Comparison{a.Label, a.UID, b.Label, b.UID, amount.metric, j.amountEffect(amount, c)})
		}
	}
	var spending []*Effect
	for i := range all {
		if c := &all[i]; c.Metric != metrics.Success {
			spending = append(spending, &c.Effect)
		}
	}
	j.decide(spending)
	return all
}

// lifts compares each replay arm with the fresh arm of the same configuration.
func (d *data) lifts(j judge) (lifts []Lift) {
	var armPairs []armPair
	types := slices.Compact(slices.Sorted(maps.Values(d.scenarioTypes)))
	for _, v := range d.experiment.Variants {
		if memoryArm(v) != record.Replay {
			continue
		}
		control := maps.Clone(v.Values)
		control[history.MemoryFactor] = string(record.Fresh)
		i := slices.IndexFunc(d.experiment.Variants, func(v history.Variant) bool {
			return reflect.DeepEqual(v.Values, control)
		})
		if i < 0 {
			continue
		}
		replay, fresh := d.byUID[v.UID], d.byUID[d.experiment.Variants[i].UID]
		for _, scenarioType := range types {
			armPairs = append(armPairs,
				armPair{replay, fresh, func(task string) bool { return d.scenarioTypes[task] == scenarioType }})
			lifts = append(lifts, Lift{Variant: v.Label, ScenarioType: scenarioType})
		}
	}
	for i, effect := range j.successEffects(armPairs) {
		lifts[i].Effect = effect
	}
	return lifts
}

func doubtBetween(a, b *arm) string {
	return cmp.Or(a.doubtAgainst(b), b.doubtAgainst(a), a.unseenDifference(b), b.unseenDifference(a),
		a.otherModel(b), b.otherModel(a))
}
