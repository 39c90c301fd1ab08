package analysis

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// MainEffect sets one value of a factor against another, pooled over the other
// factors. Its Variant and Baseline name the two values, and have no uids.
type MainEffect struct {
	Factor string `json:"factor"`
	Comparison
}

// A contrast sets the arms that have one value of a factor against those that have another.
type contrast struct {
	factor string
	armPair
}

// contrasts returns one for each value of each factor but its first, where the design can tell them apart.
func (d *data) contrasts() (all []contrast) {
	variants := d.experiment.Variants
	factors := variedFactors(variants)
	if len(factors) < 2 || d.experiment.Type == history.Standalone ||
		slices.ContainsFunc(variants, func(v history.Variant) bool { return memoryArm(v) != "" }) {
		return nil
	}
	baseline := variants[slices.Index(d.arms, d.baseline)]
	for _, factor := range factors {
		if factor == experiment.RuntimeEnvKey {
			continue
		}
		from := baseline.Values[factor]
		if _, isSwitch := from.(bool); isSwitch {
			from = false // the effect of a plugin is that of having it
		}
		others := slices.DeleteFunc(slices.Clone(factors), func(id string) bool { return id == factor })
		for _, value := range valuesOf(variants, factor) {
			with, without := having(variants, factor, value), having(variants, factor, from)
			if !balanced(with, without, others) {
				with, without = matched(with, without, others), matched(without, with, others)
			}
			if len(with) > 0 && !experiment.Same(value, from) {
				all = append(all, contrast{factor, armPair{
					d.poolOf(factor, with), d.poolOf(factor, without), func(string) bool { return true },
				}})
			}
		}
	}
	return all
}

func variedFactors(variants []history.Variant) []string {
	ids := map[string]any{}
	for _, v := range variants {
		maps.Copy(ids, v.Values)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(ids)), func(id string) bool {
		return len(valuesOf(variants, id)) < 2
	})
}

func valuesOf(variants []history.Variant, factor string) (values []any) {
	for _, v := range variants {
		values = append(values, v.Values[factor])
	}
	return experiment.Distinct(values)
}

func having(variants []history.Variant, factor string, value any) []history.Variant {
	return slices.DeleteFunc(slices.Clone(variants), func(v history.Variant) bool {
		return !reflect.DeepEqual(v.Values[factor], value)
	})
}

// balanced reports whether each value of each factor has the same share of both sets of variants.
func balanced(a, b []history.Variant, factors []string) bool {
	for _, factor := range factors {
		for _, value := range valuesOf(a, factor) {
			if len(having(a, factor, value))*len(b) != len(having(b, factor, value))*len(a) {
				return false
			}
		}
	}
	return true
}

// matched returns those of the variants that agree with one of the others in all the factors.
func matched(variants, others []history.Variant, factors []string) []history.Variant {
	return slices.DeleteFunc(slices.Clone(variants), func(v history.Variant) bool {
		twins := others
		for _, factor := range factors {
			twins = having(twins, factor, v.Values[factor])
		}
		return len(twins) == 0
	})
}

func (d *data) poolOf(factor string, variants []history.Variant) *arm {
	arms := make([]*arm, len(variants))
	for i, v := range variants {
		arms[i] = d.byUID[v.UID]
	}
	return pool(factor+"="+experiment.Label(variants[0].Values[factor]), arms)
}

func armPairsOf(contrasts []contrast) (armPairs []armPair) {
	for _, c := range contrasts {
		armPairs = append(armPairs, c.armPair)
	}
	return armPairs
}

// mainEffects judges the contrasts as families of their own. A margin is about whole variants, so they have none.
func mainEffects(l look, contrasts []contrast) []MainEffect {
	effects := []MainEffect{}
	for i, c := range (judge{look: l}).compare(armPairsOf(contrasts)) {
		effects = append(effects, MainEffect{contrasts[i/(1+len(amounts))].factor, c})
	}
	return effects
}

// effectsSentence names the values that raise or lower success.
func (r *Result) effectsSentence() string {
	var clauses, unverified []string
	open := 0
	for _, e := range r.Effects {
		name := e.Variant
		if len(r.Parts) > 0 {
			name = e.Factor
		}
		switch {
		case e.Metric != metrics.Success:
		case e.Verdict == Unverified:
			unverified = append(unverified, name)
		case e.Verdict == stats.Inconclusive:
			open++
		default:
			clauses = append(clauses, fmt.Sprintf("%s with %s (95%% interval %s, %s)", e.Change(), name, e.Range(),
				e.Significance()))
		}
	}
	noun, sentences := "effect", []string{}
	if len(r.Parts) > 0 {
		noun = "part"
	}
	if len(clauses) > 0 {
		noun = "other " + noun
		sentences = append(sentences, "Pooled over the other factors, success changes by "+and(clauses)+".")
	}
	if open > 0 {
		sentences = append(sentences, fmt.Sprintf("Success is inconclusive for %s, which does not show that there is "+
			"no difference.", output.Count(open, noun)))
	}
	if len(unverified) > 0 {
		sentences = append(sentences, "There is no verdict on "+output.Some(unverified, mostNamed)+".")
	}
	return strings.Join(sentences, " ")
}

// EffectTable gives each factor's effects.
func (r *Result) EffectTable() Table {
	t := Table{Title: "Main effects", Header: append([]string{"factor", "against", "metric"}, effectHeader...)}
	for _, e := range r.Effects {
		if e.Reason != controlReason {
			against := strings.TrimPrefix(e.Baseline, e.Factor+"=")
			t.Rows = append(t.Rows, append([]string{e.Variant, against, e.Subject()}, e.cells()...))
		}
	}
	return t
}
