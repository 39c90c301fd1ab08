package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// mostNamed is how many variants one sentence names before it counts them.
const mostNamed = 3

// Name is a variant's label, which for a control says so.
func Name(label string, control bool) string {
	if control {
		return label + " (control)"
	}
	return label
}

// Name is the arm's label, which for a control says so.
func (a *Arm) Name() string { return Name(a.Label, a.Control) }

// Shown returns the comparisons for people, who need no telling that a control spends nothing.
func (r *Result) Shown() []Comparison {
	return slices.DeleteFunc(slices.Clone(r.Comparisons), func(c Comparison) bool { return c.Reason == controlReason })
}

// Of returns the comparisons on one metric.
func (r *Result) Of(metric string) []Comparison {
	var comparisons []Comparison
	for _, c := range r.Comparisons {
		if c.Metric == metric {
			comparisons = append(comparisons, c)
		}
	}
	return comparisons
}

func (r *Result) answer() string {
	sentences := slices.Concat([]string{r.verdictSentence()}, r.adviceSentences(), r.judgeSentences())
	if r.Chosen != nil {
		sentences = append(sentences, fmt.Sprintf(
			"This is about tasks chosen from %d, mostly because earlier runs differed on them, and not about all %[1]d.",
			r.Chosen.From))
	}
	if r.Stop != nil {
		sentences = append(sentences, r.Stop.sentence(r.Planned))
	}
	return strings.Join(sentences, " ")
}

func (r *Result) verdictSentence() string {
	switch success := r.Of(metrics.Success); {
	case r.Scored == 0:
		return "No run has a result yet."
	case len(r.Parts) > 0:
		return r.effectsSentence()
	case len(r.Effects) > 0:
		return r.effectsSentence() + " " + r.answerForMany(success)
	case len(success) == 1:
		return r.answerForOne(success[0])
	case len(success) > 1:
		return r.answerForMany(success)
	default:
		a := r.Arms[0]
		return fmt.Sprintf("%s passed %s of the time on %s (95%% interval %s).",
			a.Name(), a.Rate(), output.Count(a.Success.Tasks, "task"), a.Range())
	}
}

func (r *Result) answerForOne(c Comparison) string {
	variant, baseline := r.Arm(c.VariantUID).inSentence(), r.Arm(c.BaselineUID).inSentence()
	if c.Verdict == Unverified || c.Difference == nil {
		return fmt.Sprintf("There is no verdict on %s against %s: %s.", variant, baseline, c.Reason)
	}
	evidence := fmt.Sprintf("%s in success over %s (95%% interval %s, %s)", c.Change(), output.Count(c.Tasks, "task"),
		c.Range(), c.Significance())
	if c.Verdict == stats.Equivalent {
		return fmt.Sprintf("%s is as good as %s within %s%s: %s.", variant, baseline, c.amountOf(c.Margin.Size),
			r.spendingClause(), evidence)
	}
	if c.Verdict == stats.Inconclusive && c.Reason != "" {
		evidence += "; " + c.Reason
	}
	if c.Margin != nil {
		evidence += "; " + c.marginClause()
	}
	if c.Verdict == stats.Inconclusive {
		return fmt.Sprintf("It is inconclusive whether %s is better or worse than %s: %s.", variant, baseline, evidence)
	}
	return fmt.Sprintf("%s is %s than %s: %s.", variant, c.Verdict, baseline, evidence)
}

// spendingClause gives the only variant's verdict on cost, or on tokens where the cost is unknown.
func (r *Result) spendingClause() string {
	c, less, more := r.Of(metrics.Cost)[0], ", and %.0f%% cheaper", ", but costs %.0f%% more"
	if c.Difference == nil {
		c, less, more = r.Of(metrics.Tokens)[0], ", and uses %.0f%% fewer tokens", ", but uses %.0f%% more tokens"
	}
	switch {
	case c.Difference == nil || math.Abs(*c.Difference) < 0.005:
		return ""
	case c.Verdict == stats.Better:
		return fmt.Sprintf(less, -100**c.Difference)
	case c.Verdict == stats.Worse:
		return fmt.Sprintf(more, 100**c.Difference)
	default:
		return ""
	}
}

func (r *Result) answerForMany(success []Comparison) string {
	var clauses []string
	for _, verdict := range []stats.Verdict{stats.Better, stats.Equivalent, stats.Worse, Unverified, stats.Inconclusive} {
		var names []string
		for _, c := range success {
			if c.Verdict == verdict {
				names = append(names, r.Arm(c.VariantUID).inSentence())
			}
		}
		switch n := len(names); {
		case n == 0:
		case n == len(success) && r.Against != "":
			clauses = append(clauses, fmt.Sprintf("%s for every variant", verdict))
		case n == len(success):
			clauses = append(clauses, fmt.Sprintf("%s for each of the %d other variants", verdict, n))
		case n > mostNamed, n > 1 && verdict == stats.Inconclusive:
			clauses = append(clauses, fmt.Sprintf("%s for %d variants", verdict, n))
		default:
			clauses = append(clauses, fmt.Sprintf("%s for %s", verdict, and(names)))
		}
	}
	against := cmp.Or(r.Against, "the baseline "+r.Arm(success[0].BaselineUID).inSentence())
	return fmt.Sprintf("Against %s, success is %s.", against, strings.Join(clauses, "; "))
}

// inSentence is the arm's name, in quotes if it has commas of its own.
func (a *Arm) inSentence() string {
	if strings.Contains(a.Label, ",") {
		return `"` + a.Name() + `"`
	}
	return a.Name()
}

func and(items []string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Rate spells the arm's success rate.
func (a *Arm) Rate() string {
	if a.Success == nil {
		return metrics.NotMeasured
	}
	return metrics.Percent(a.Success.Mean)
}

// Range spells the interval of the arm's success rate.
func (a *Arm) Range() string {
	if a.Success == nil {
		return ""
	}
	return metrics.Percent(a.Success.Interval.Low) + " to " + metrics.Percent(a.Success.Interval.High)
}

// Change spells the difference: "+12 points" or "-25%".
func (e Effect) Change() string {
	switch {
	case e.Difference == nil:
		return ""
	case e.Relative:
		return e.signed(*e.Difference)
	case e.signed(math.Abs(*e.Difference)) == "+1":
		return e.signed(*e.Difference) + " point"
	default:
		return e.signed(*e.Difference) + " points"
	}
}

// Range spells the interval.
func (e Effect) Range() string {
	if e.Interval == nil {
		return ""
	}
	return e.signed(e.Interval.Low) + " to " + e.signed(e.Interval.High)
}

func (e Effect) signed(share float64) string {
	text := "0"
	if percent := 100 * share; math.Abs(percent) >= 0.95 {
		text = fmt.Sprintf("%+.0f", math.Round(percent))
	} else if math.Abs(percent) >= 0.05 {
		text = fmt.Sprintf("%+.1f", percent)
	}
	if e.Relative {
		text += "%"
	}
	return text
}

// Significance spells the p-value.
func (e Effect) Significance() string {
	switch {
	case e.P == nil:
		return ""
	case *e.P < 0.001:
		return "p < 0.001"
	case *e.P < 0.1:
		return fmt.Sprintf("p = %.3f", *e.P)
	default:
		return fmt.Sprintf("p = %.2f", *e.P)
	}
}

// Subject names the comparison's metric in a word.
func (c Comparison) Subject() string {
	return map[string]string{
		metrics.Success: "success", metrics.Cost: "cost", metrics.Tokens: "tokens", metrics.Time: "time",
	}[c.Metric]
}
