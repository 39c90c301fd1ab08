package analysis

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// An ablation is an experiment on parts named p0, p1 and so on, each of which adds its effect to the chance of a pass.
type ablation struct {
	strategy string
	effects  []float64
	tasks    int
	// base is every task's chance before the effects. If it is 0, each task draws its own.
	base float64
}

func (a ablation) data(t *testing.T, seed uint64) *data {
	t.Helper()
	file := &experiment.File{}
	file.Factors.Strategy = a.strategy
	e := &history.Experiment{Design: history.Design{Strategy: a.strategy}}
	for i := range a.effects {
		id := fmt.Sprint("p", i)
		file.Factors.Dimensions = append(file.Factors.Dimensions, experiment.FactorRef{ID: id})
		e.Parts = append(e.Parts, history.Part{Factor: id})
	}
	rows, err := experiment.NewDesign(file, func(id string) (experiment.Dimension, error) {
		return experiment.Dimension{DimensionSpec: descriptor.DimensionSpec{
			Source: "plugin." + id + ".enabled", Values: []any{false, true}, Default: true, Controllable: true,
		}}, nil
	}).Rows()
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range rows {
		e.Variants = append(e.Variants, history.Variant{UID: fmt.Sprint(i), Label: fmt.Sprint(i), Values: row})
	}
	d, random := newData(e), rand.New(rand.NewPCG(seed, 24))
	d.margins = marginsOf(experiment.Decision{Margin: experiment.DefaultMargin}, nil)
	for task := range a.tasks {
		base := a.base
		if base == 0 {
			base = 0.2 + 0.6*random.Float64()
		}
		for _, v := range e.Variants {
			chance, verdict := base, record.VerdictFailed
			for i, effect := range a.effects {
				chance += effect * float64(count(v.Values[e.Parts[i].Factor] == true))
			}
			if random.Float64() < chance {
				verdict = record.VerdictPassed
			}
			d.addTries([]history.Summary{{
				TaskUID: fmt.Sprint(task), VariantUID: v.UID, State: record.Completed, Verdict: &verdict,
			}})
		}
	}
	return d
}

// verdicts returns those on the success of each part.
func (a ablation) verdicts(t *testing.T, seed uint64) (verdicts []stats.Verdict) {
	t.Helper()
	for _, e := range (judge{look: onlyLook}).successEffects(armPairsOf(a.data(t, seed).contrasts())) {
		verdicts = append(verdicts, e.Verdict)
	}
	return verdicts
}

func TestAblationNamesAHelpfulAndAHarmfulPartAmongTen(t *testing.T) {
	t.Parallel()
	const seeds = 200
	a, named := ablation{experiment.Screening, []float64{2: 0.2, 7: -0.2, 9: 0}, 60, 0}, 0
	for seed := range uint64(seeds) {
		v := a.verdicts(t, seed)
		named += count(v[2] == stats.Better && v[7] == stats.Worse)
	}
	if t.Logf("both named in %d of %d", named, seeds); named < seeds*9/10 {
		t.Fail()
	}
}

func TestAblationSeldomNamesAnIdlePart(t *testing.T) {
	t.Parallel()
	const seeds = 1000
	a, named := ablation{experiment.Screening, make([]float64, 10), 60, 0}, 0
	for seed := range uint64(seeds) {
		all := fmt.Sprint(a.verdicts(t, seed))
		named += count(strings.Count(all, string(stats.Inconclusive)) < len(a.effects))
	}
	if t.Logf("a part named in %d of %d", named, seeds); named > seeds/20 {
		t.Fail()
	}
}

func TestAblationAdvice(t *testing.T) {
	advice := func(r *Result) (all []Advice) {
		for _, p := range r.Parts {
			all = append(all, p.Advice)
		}
		return all
	}
	a := ablation{experiment.Screening, []float64{0.3, -0.3, 0, 0, -0.2}, 400, 0.6}
	d := a.data(t, 1)
	d.experiment.Parts[3].Safety, d.experiment.Parts[4].Safety = true, true
	if r := d.conclude(1); fmt.Sprint(advice(r)) != "[keep remove remove not known not known]" ||
		!strings.Contains(r.Answer, "with p0") || !strings.Contains(r.Answer, "to keep p0, and to remove p1 and p2.") ||
		!strings.Contains(fmt.Sprint(r.Warnings), "Interactions") {
		t.Errorf("%v: %s %v", advice(r), r.Answer, r.Warnings)
	}
	a.tasks = 10
	if p := a.data(t, 1).conclude(1).Parts[2]; p.Advice != NotKnown || !strings.Contains(p.Why, "tasks would rule out") {
		t.Errorf("on ten tasks, an idle part is %s: %s", p.Advice, p.Why)
	}
}

// No part bears on success. The rule of p0 is followed only with it, that of p1 always, that of p2
// never applies, and that of p3 is never followed.
func TestAblationHeedsBehaviourChecks(t *testing.T) {
	d := ablation{experiment.Screening, make([]float64, 4), 100, 1}.data(t, 1)
	for i, a := range d.arms {
		for task := range a.tasks {
			a.addChecks(task, []record.CheckOutcome{
				{Name: "p0", Applied: true, Followed: d.experiment.Variants[i].Values["p0"] == true},
				{Name: "p1/tabs", Applied: true, Followed: true}, {Name: "p2"}, {Name: "p3", Applied: true},
			})
		}
	}
	rows := d.conclude(1).PartTable().Rows
	for i, want := range [][2]string{
		{"with 100% (96% to 100%), without 0% (", "keep"},
		{"tabs, with 100% (", "remove: its rule is followed anyway"},
		{"with: never", "not known"},
		{"with 0% (", "remove: its rule is ignored either way"},
	} {
		if !strings.HasPrefix(rows[i][3], want[0]) || !strings.HasPrefix(rows[i][5], want[1]) {
			t.Errorf("the row is %q", rows[i])
		}
	}
}

// Only p0 matters, and it decides every run, so any difference for p1 would be a leak.
func TestMainEffectsKeepFactorsApart(t *testing.T) {
	for _, strategy := range []string{"full_factorial", "one_factor_at_a_time", experiment.MirroredScreening} {
		d := ablation{strategy, []float64{2, 0, 0}, 12, -1}.data(t, 1)
		d.experiment.Parts = nil
		*d.arms[0].tasks["3"] = cell{missing: 1}
		r := d.conclude(1)
		first, second := r.Effects[0], r.Effects[1+len(amounts)]
		if first.Factor != "p0" || first.Verdict != stats.Better || *first.Difference != 1 || *second.Difference != 0 {
			t.Errorf("%s: p0 has %s, and p1 %s", strategy, first.Change(), second.Change())
		}
		if !strings.HasPrefix(r.Answer, "Pooled") || r.Tables()[0].Title != "Main effects" {
			t.Errorf("%s: the summary starts with %s", strategy, r.Answer)
		}
	}
}
