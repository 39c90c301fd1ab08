package results

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Verdict says what a variant did to the pass rate. Inconclusive does not mean equal.
type Verdict string

// The verdicts.
const (
	Helps        Verdict = "HELPS"
	Hurts        Verdict = "HURTS"
	Inconclusive Verdict = "INCONCLUSIVE"
)

var verdicts = map[stats.Verdict]Verdict{stats.Better: Helps, stats.Worse: Hurts, stats.Inconclusive: Inconclusive}

// Claim states how far a verdict reaches.
const Claim = "The verdict is about these scenarios only: the unit is the trial, with arms permuted within each scenario."

// A Comparison sets each variant against the baseline.
type Comparison struct {
	Baseline Name   `json:"baseline"`
	Variants []Arm  `json:"variants"`
	Lift     []Lift `json:"lift"`
	Claim    string `json:"claim"`
	// Skipped says which scenarios were left out, and why.
	Skipped []string `json:"skipped"`
}

// An Arm is the latest trials of one variant.
type Arm struct {
	Variant        Name     `json:"variant"`
	N              int      `json:"n"`
	MeanAggregate  *float64 `json:"meanAggregate"`
	StdevAggregate *float64 `json:"stdevAggregate"`
	PassRate       *float64 `json:"passRate"`
	Judge          Name     `json:"judge"`
}

// A Lift is one variant minus the baseline.
type Lift struct {
	Variant       Name           `json:"variant"`
	Verdict       Verdict        `json:"verdict"`
	Scenarios     []string       `json:"scenarios"`
	N             int            `json:"n"` // the variant's scored trials
	PassRateDelta float64        `json:"passRateDelta"`
	Interval      stats.Interval `json:"interval"`
	// PValue is adjusted by Holm's method when there are several variants.
	PValue float64 `json:"pValue"`
	// TokenDelta is per trial, and nil where a client reported no tokens.
	TokenDelta *float64 `json:"tokenDelta"`
	// MedianDelta, of the aggregate, and the three counts are over scenarios.
	MedianDelta float64            `json:"medianDelta"`
	Wins        int                `json:"wins"`
	Losses      int                `json:"losses"`
	Ties        int                `json:"ties"`
	AxisDelta   map[string]float64 `json:"axisDelta"`
}

// A pair is one scenario as both arms did it.
type pair struct{ variant, baseline trials }

// Compare sets the latest run of each variant in records against that of baseline.
func Compare(records []Record, baseline Name) (*Comparison, error) {
	c := &Comparison{Baseline: baseline, Claim: Claim}
	arms := map[Name][]trials{}
	for _, t := range latest(records) {
		if t[0].Variant != "" {
			arms[t[0].Variant] = append(arms[t[0].Variant], t)
		}
	}
	var ps []float64
	for _, name := range slices.Sorted(maps.Keys(arms)) {
		c.Variants = append(c.Variants, arm(slices.Concat(arms[name]...)))
		if name == baseline {
			continue
		}
		if pairs := c.match(arms[name], arms[baseline]); len(pairs) > 0 {
			l := lift(pairs)
			c.Lift, ps = append(c.Lift, l), append(ps, l.PValue)
		}
	}
	if len(c.Lift) == 0 {
		return nil, c.nothingToCompare()
	}
	for i, p := range stats.Holm(ps) {
		c.Lift[i].PValue, c.Lift[i].Verdict = p, verdicts[stats.Decide(c.Lift[i].PassRateDelta, p)]
	}
	return c, nil
}

// Harm returns an error if any variant hurts.
func (c *Comparison) Harm() error {
	if i := slices.IndexFunc(c.Lift, func(l Lift) bool { return l.Verdict == Hurts }); i >= 0 {
		return exitcode.New("hurts", "%s does worse than %s", c.Lift[i].Variant, c.Baseline).
			WithHint("read the transcripts of its failed trials")
	}
	return nil
}

func (c *Comparison) nothingToCompare() error {
	reason := fmt.Sprintf("no results are tagged with a variant besides %q", c.Baseline)
	if len(c.Skipped) > 0 {
		reason = c.Skipped[0]
	}
	return exitcode.New("nothing_to_compare", "nothing to compare: %s", reason).
		WithHint(`run both arms with "agentrig eval --compare"`)
}

// match pairs the scenarios that both arms ran under the same conditions.
func (c *Comparison) match(variant, baseline []trials) []pair {
	var pairs []pair
	for _, v := range variant {
		var reason string
		switch i := slices.IndexFunc(baseline, func(b trials) bool { return b[0].Scenario == v[0].Scenario }); {
		case i < 0:
			reason = fmt.Sprintf("it has no run tagged %q", c.Baseline)
		case v[0].Setup != baseline[i][0].Setup:
			reason = "its arms ran with different models, or it was edited between them"
		case v.summary().Scored == 0 || baseline[i].summary().Scored == 0:
			reason = "one arm has no scored trial"
		default:
			pairs = append(pairs, pair{v, baseline[i]})
			continue
		}
		c.Skipped = append(c.Skipped, fmt.Sprintf("%s is left out of %s because %s", v[0].Scenario, v[0].Variant, reason))
	}
	return pairs
}

func arm(t trials) Arm {
	s := t.summary()
	a := Arm{Variant: t[0].Variant, N: s.Scored, MeanAggregate: s.Aggregate, Judge: t[0].Judge}
	if s.Scored > 0 {
		a.PassRate = new(judge.Round(s.Rate()))
	}
	if s.Scored > 1 {
		var squares float64
		for _, value := range t.aggregates() {
			squares += (value - *s.Aggregate) * (value - *s.Aggregate)
		}
		a.StdevAggregate = new(judge.Round(math.Sqrt(squares / float64(s.Scored-1))))
	}
	return a
}

func lift(pairs []pair) Lift {
	l := Lift{Variant: pairs[0].variant[0].Variant, AxisDelta: axisDelta(pairs)}
	var tallies []stats.Pair
	var aggregates, tokens []float64
	for _, p := range pairs {
		v, b := p.variant.summary(), p.baseline.summary()
		l.Scenarios, l.N = append(l.Scenarios, p.variant[0].Scenario), l.N+v.Scored
		tallies = append(tallies, stats.Pair{Variant: v.Tally, Baseline: b.Tally})
		aggregates = append(aggregates, *v.Aggregate-*b.Aggregate)
		if v.Tokens != nil && b.Tokens != nil {
			tokens = append(tokens, *v.Tokens-*b.Tokens)
		}
	}
	d, _ := stats.CompareTrials(tallies) // every pair was scored in both arms
	l.PassRateDelta, l.Interval, l.PValue = judge.Round(d.Estimate), d.Interval, d.P
	l.Wins, l.Losses, l.Ties, l.TokenDelta = d.Wins, d.Losses, d.Ties, mean(tokens)
	slices.Sort(aggregates)
	l.MedianDelta = judge.Round((aggregates[(len(aggregates)-1)/2] + aggregates[len(aggregates)/2]) / 2)
	return l
}

func axisDelta(pairs []pair) map[string]float64 {
	differences := map[string][]float64{}
	for _, p := range pairs {
		baseline := p.baseline.axisMeans()
		for name, v := range p.variant.axisMeans() {
			if b, ok := baseline[name]; ok {
				differences[name] = append(differences[name], v-b)
			}
		}
	}
	delta := map[string]float64{}
	for name, values := range differences {
		delta[name] = *mean(values)
	}
	return delta
}
