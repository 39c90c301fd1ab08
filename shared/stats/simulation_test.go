package stats_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/stats"
)

// simulator draws experiments whose tasks' pass rates follow Beta(½, ½).
type simulator struct{ *rand.Rand }

func newSimulator() simulator { return simulator{rand.New(rand.NewPCG(6, 2027))} }

func (s simulator) tally(repeats int, rate float64) (t stats.Tally) {
	for range repeats {
		t.Add(s.Float64() < rate)
	}
	return t
}

// pairs gives the variant a sure pass on the fixed share of the tasks.
func (s simulator) pairs(tasks, variantRepeats, baselineRepeats int, fixed float64) []stats.Pair {
	pairs := make([]stats.Pair, tasks)
	for i := range pairs {
		rate := math.Pow(math.Sin(s.Float64()*math.Pi/2), 2)
		pairs[i].Baseline = s.tally(baselineRepeats, rate)
		if s.Float64() < fixed {
			rate = 1
		}
		pairs[i].Variant = s.tally(variantRepeats, rate)
	}
	return pairs
}

func share(simulations int, happened func() bool) float64 {
	var t stats.Tally
	for range simulations {
		t.Add(happened())
	}
	return t.Rate()
}

func TestEqualArmsRarelyGetAVerdict(t *testing.T) {
	for name, compare := range map[string]func([]stats.Pair) (stats.Difference, bool){
		"tasks": stats.CompareTasks, "trials": stats.CompareTrials,
	} {
		for _, design := range [][3]int{{6, 1, 1}, {12, 3, 3}, {30, 5, 5}, {100, 1, 1}, {10, 1, 5}, {12, 5, 4}} {
			s := newSimulator()
			got := share(2000, func() bool {
				d, _ := compare(s.pairs(design[0], design[1], design[2], 0))
				return stats.Decide(d.Estimate, d.P) != stats.Inconclusive
			})
			if got > stats.Alpha {
				t.Errorf("%s, design %v: %.1f%% false verdicts", name, design, 100*got)
			}
		}
	}
}

func TestHolmKeepsAFamilyWithinAlpha(t *testing.T) {
	s := newSimulator()
	got := share(1000, func() bool {
		ps := make([]float64, 5)
		for i := range ps {
			d, _ := stats.CompareTasks(s.pairs(30, 3, 3, 0))
			ps[i] = d.P
		}
		for _, p := range stats.Holm(ps) {
			if p <= stats.Alpha {
				return true
			}
		}
		return false
	})
	if got > stats.Alpha {
		t.Errorf("%.1f%% of families held a false verdict", 100*got)
	}
}

func TestLookingAfterEveryTask(t *testing.T) {
	s := newSimulator()
	got := share(400, func() bool {
		var differences []float64
		for _, p := range s.pairs(60, 1, 1, 0) {
			differences = append(differences, p.Variant.Rate()-p.Baseline.Rate())
			if stats.Evidence(differences) >= 1/stats.Alpha {
				return true
			}
		}
		return false
	})
	if got > stats.Alpha {
		t.Errorf("%.1f%% false alarms", 100*got)
	}
}

// An experiment visits its tasks once for each repetition, so a task's difference changes between looks.
func TestLookingAfterEveryRunOfSeveralRepetitions(t *testing.T) {
	s := newSimulator()
	got := share(200, func() bool {
		const tasks, repetitions = 30, 5
		pairs, chances, differences := make([]stats.Pair, tasks), make([]float64, tasks), make([]float64, tasks)
		for i := range chances {
			chances[i] = s.Float64()
		}
		for range repetitions {
			for _, i := range s.Perm(tasks) {
				for _, arm := range s.Perm(2) {
					p := &pairs[i]
					[]*stats.Tally{&p.Variant, &p.Baseline}[arm].Add(s.Float64() < chances[i])
					if p.Variant.Scored > 0 && p.Baseline.Scored > 0 {
						differences[i] = p.Variant.Rate() - p.Baseline.Rate()
					}
					if stats.Evidence(differences) >= 1/stats.Alpha {
						return true
					}
				}
			}
		}
		return false
	})
	if got > stats.Alpha {
		t.Errorf("%.1f%% false alarms", 100*got)
	}
}

func TestARealEffectIsFoundAndCovered(t *testing.T) {
	s := newSimulator()
	var found, covered stats.Tally
	for range 1000 {
		d, _ := stats.CompareTasks(s.pairs(50, 3, 3, 0.4))
		found.Add(stats.Decide(d.Estimate, d.P) == stats.Better)
		covered.Add(d.Interval.Low <= 0.2 && 0.2 <= d.Interval.High)
	}
	if found.Rate() < 0.85 || covered.Rate() < 0.95 {
		t.Errorf("a 20-point gain was found in %.1f%% and covered in %.1f%%", 100*found.Rate(), 100*covered.Rate())
	}
}

// This test is exact rather than conservative, so its rate is only near Alpha.
func TestEqualAmountsRarelyGetAVerdict(t *testing.T) {
	s := newSimulator()
	for _, design := range []struct{ tasks, simulations int }{{8, 4000}, {20, 200}} {
		got := share(design.simulations, func() bool {
			amounts := make([]stats.Amounts, design.tasks)
			for i := range amounts {
				size := s.ExpFloat64()
				amounts[i] = stats.Amounts{Variant: size * s.ExpFloat64(), Baseline: size * s.ExpFloat64()}
			}
			r, _ := stats.CompareAmounts(amounts)
			if excludesOne := r.Interval.Low > 1 || r.Interval.High < 1; excludesOne != (r.P <= stats.Alpha) {
				t.Fatalf("the interval %v disagrees with p = %g", *r.Interval, r.P)
			}
			return r.P <= stats.Alpha
		})
		if stats.Wilson(got, design.simulations).Low > stats.Alpha {
			t.Errorf("%d tasks: %.1f%% false verdicts", design.tasks, 100*got)
		}
	}
}
