package improve

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// suspectLevel is the two-sided p below which a part looks harmful. It can be lax, since the final test decides.
const suspectLevel = 0.1

// Prune returns, by their factors, the parts that look harmful, and those together with the ones that
// look idle. The margin is in points. It never takes a safety rule, a part that was not seen to load,
// or one whose behaviour check may need it.
func Prune(parts []analysis.Part, margin float64) (harmful, unneeded []string) {
	for _, p := range parts {
		advised, success := p.Advice == analysis.Remove, p.Success
		open := p.Advice == analysis.NotKnown && !p.Safety && len(p.Checks) == 0 &&
			success.Verdict != analysis.Unverified && success.Difference != nil
		if !advised && !open {
			continue
		}
		if *success.Difference < 0 && *success.UnadjustedP <= suspectLevel {
			harmful = append(harmful, p.Factor)
		}
		if advised || *success.Difference < margin/100/2 {
			unneeded = append(unneeded, p.Factor)
		}
	}
	return harmful, unneeded
}

// savingWeight lets cost decide only a close call: halving it counts as two points of success.
const savingWeight = 0.04

// Choose returns the index of the comparison whose candidate goes to the test, or -1 if none could pass it.
// shorter marks those that remove a part.
func Choose(r *analysis.Result, shorter []bool) int {
	best, bestScore := -1, 0.0
	for i, success := range r.Of(metrics.Success) {
		if success.Difference == nil || success.Verdict == analysis.Unverified || success.Interval.High <= 0 {
			continue
		}
		saving := -*cmp.Or(spending(r, i).Difference, new(0.0))
		if *success.Difference <= 0 && saving <= 0 && !shorter[i] {
			continue
		}
		if score := *success.Difference + saving*savingWeight; best < 0 || score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// spending returns a variant's comparison of cost or, where the model is free, of tokens.
func spending(r *analysis.Result, variant int) analysis.Comparison {
	free := !slices.ContainsFunc(r.Arms, func(a *analysis.Arm) bool { return a.Cost.Value == nil || *a.Cost.Value > 0 })
	if free {
		return r.Of(metrics.Tokens)[variant]
	}
	return r.Of(metrics.Cost)[variant]
}

// Answer is how an attempt ends.
type Answer string

// The answers.
const (
	Better           Answer = "better"
	AsGoodAndCheaper Answer = "as_good_and_cheaper"
	NotShown         Answer = "not_shown"
)

// Conclusion is the answer and its grounds.
type Conclusion struct {
	Answer Answer `json:"answer"`
	// Reason says it in a sentence or two.
	Reason string `json:"reason"`
	// Success and Cost set the chosen candidate against the original on the sealed tasks. They are nil without a test.
	Success *analysis.Comparison `json:"success"`
	Cost    *analysis.Comparison `json:"cost"`
}

// Decide reads the answer from the final test, which has one variant besides the original, and a margin.
func Decide(r *analysis.Result) Conclusion {
	success, cost := r.Of(metrics.Success)[0], spending(r, 0)
	c := Conclusion{Answer: NotShown, Success: &success, Cost: &cost}
	if success.Difference == nil || success.Verdict == analysis.Unverified {
		c.Reason = "Not shown: the test has no verdict, since " + success.Reason + "."
		return c
	}
	margin := fmt.Sprintf("a loss of more than %.3g points", 100*success.Margin.Size)
	switch {
	case success.Verdict == stats.Better:
		c.Answer, c.Reason = Better, "Better."
	case success.Verdict == stats.Worse:
		c.Reason = "Not shown: the candidate is worse."
	case success.Verdict != stats.Equivalent:
		c.Reason = "Not shown: the candidate is not shown to be better, and " + margin + " is not ruled out."
	case cost.Verdict != stats.Better:
		c.Reason = "Not shown: " + margin + " is ruled out, but the candidate is not shown to be better or cheaper."
	default:
		c.Answer, c.Reason = AsGoodAndCheaper, "As good, and cheaper: "+margin+" is ruled out."
	}
	c.Reason += fmt.Sprintf(" On %d sealed tasks, success changes by %s", success.Tasks, spell(success))
	if cost.Difference != nil {
		c.Reason += fmt.Sprintf(", and %s by %s", cost.Subject(), spell(cost))
	}
	c.Reason += "."
	return c
}

func spell(c analysis.Comparison) string {
	if c.Interval == nil {
		return fmt.Sprintf("%s (%s)", c.Change(), c.Significance())
	}
	return fmt.Sprintf("%s (interval %s, %s)", c.Change(), c.Range(), c.Significance())
}
