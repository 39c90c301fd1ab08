package stats_test

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rigkit-dev/rigkit/shared/stats"
)

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6), cmpopts.IgnoreUnexported(stats.Ratio{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func tallies(repeats int, passes ...int) []stats.Tally {
	out := make([]stats.Tally, len(passes))
	for i, p := range passes {
		out[i] = stats.Tally{Passed: p, Scored: repeats}
	}
	return out
}

func pair(variantPassed, variantScored, baselinePassed, baselineScored int) stats.Pair {
	return stats.Pair{
		Variant:  stats.Tally{Passed: variantPassed, Scored: variantScored},
		Baseline: stats.Tally{Passed: baselinePassed, Scored: baselineScored},
	}
}

func singleRepeats(wins, losses, ties int) []stats.Pair {
	return slices.Concat(
		slices.Repeat([]stats.Pair{pair(1, 1, 0, 1)}, wins),
		slices.Repeat([]stats.Pair{pair(0, 1, 1, 1)}, losses),
		slices.Repeat([]stats.Pair{pair(1, 1, 1, 1)}, ties))
}

func TestWilson(t *testing.T) {
	for _, c := range []struct {
		passed, n int
		low, high float64
	}{
		{0, 1, 0, 0.793451}, {3, 3, 0.438503, 1}, {0, 10, 0, 0.277533}, {5, 10, 0.236593, 0.763407},
		{8, 10, 0.490162, 0.943318}, {10, 10, 0.722467, 1}, {30, 40, 0.598060, 0.858129}, {81, 263, 0.255289, 0.366210},
	} {
		check(t, "interval", stats.Wilson(float64(c.passed)/float64(c.n), c.n), stats.Interval{Low: c.low, High: c.high})
	}
	check(t, "no units", stats.Wilson(0, 0), stats.Interval{Low: 0, High: 1})
}

func TestMcNemar(t *testing.T) {
	for _, c := range []struct {
		wins, losses int
		p            float64
	}{
		{0, 0, 1}, {4, 4, 1}, {5, 0, 0.0625}, {6, 0, 0.03125}, {5, 2, 0.453125},
		{8, 1, 0.039063}, {13, 1, 0.001831}, {15, 5, 0.041389},
	} {
		d, _ := stats.CompareTasks(singleRepeats(c.wins, c.losses, 3))
		check(t, "p", d.P, c.p)
		check(t, "counts", []int{d.Wins, d.Losses, d.Ties}, []int{c.wins, c.losses, 3})
	}
}

func TestPassK(t *testing.T) {
	for _, c := range []struct {
		n, passed, k int
		any, all     float64
	}{
		{5, 2, 1, 0.4, 0.4}, {5, 2, 2, 0.7, 0.1}, {5, 2, 4, 1, 0},
		{10, 3, 5, 0.916667, 0}, {10, 8, 3, 1, 0.466667}, {200, 37, 10, 0.877375, 0},
	} {
		atK, _ := stats.PassAtK(tallies(c.n, c.passed), c.k)
		allK, _ := stats.PassAllK(tallies(c.n, c.passed), c.k)
		check(t, "pass@k, pass^k", []float64{atK, allK}, []float64{c.any, c.all})
	}
	if _, ok := stats.PassAtK(tallies(2, 1), 3); ok {
		t.Error("pass@3 is defined for two repeats")
	}
}

func TestSignFlip(t *testing.T) {
	for _, c := range []struct {
		differences []int
		p           float64
	}{
		{[]int{3, 2, 1, 0, -1, 2, 1, 3}, 0.0625},
		{[]int{1, 1, 1, 1, 1, -3}, 0.84375},
		{[]int{5, 5, 5, 5, 5}, 0.0625},
		{[]int{0, 0, 0}, 1},
	} {
		check(t, "counts", stats.SignFlip(c.differences), c.p)

		var amounts []stats.Amounts
		for _, d := range c.differences {
			amounts = append(amounts, stats.Amounts{Variant: math.Exp(float64(d)), Baseline: 1})
		}
		r, _ := stats.CompareAmounts(amounts)
		check(t, "log ratios", r.P, c.p)
	}
}

func TestHolm(t *testing.T) {
	check(t, "four", stats.Holm([]float64{0.01, 0.04, 0.03, 0.005}), []float64{0.03, 0.06, 0.06, 0.02})
	check(t, "ties", stats.Holm([]float64{0.02, 0.02, 0.6}), []float64{0.06, 0.06, 0.6})
	check(t, "capped", stats.Holm([]float64{0.4, 0.6, 0.7}), []float64{1, 1, 1})
}

func TestDifferenceInterval(t *testing.T) {
	for _, c := range []struct {
		wins, losses, ties int
		low, high          float64
	}{{13, 1, 26, 0.120255, 0.451174}, {0, 0, 10, -0.230984, 0.230984}, {6, 0, 0, 0.291655, 1}} {
		d, _ := stats.CompareTasks(singleRepeats(c.wins, c.losses, c.ties))
		check(t, "interval", d.Interval, stats.Interval{Low: c.low, High: c.high})
	}
}

func TestEvidence(t *testing.T) {
	wins := func(n int) []float64 { return slices.Repeat([]float64{1}, n) }
	check(t, "7 wins", stats.Evidence(wins(7)), 15.629923)
	check(t, "8 wins", stats.Evidence(wins(8)), 27.601509)
	check(t, "13 wins, 1 loss", stats.Evidence(append(wins(13), -1)), 83.957761)
	if e := stats.Evidence(wins(5000)); math.IsInf(e, 0) {
		t.Error("the e-value overflows, and JSON cannot hold it")
	}
}

// A paired t interval would name a winner here.
func TestEightTasksFiveRepeats(t *testing.T) {
	a, b := tallies(5, 5, 4, 3, 5, 1, 2, 4, 3), tallies(5, 2, 2, 2, 5, 2, 0, 3, 0)
	row := func(tasks []stats.Tally) []float64 {
		r, _ := stats.PassRate(tasks)
		atK, _ := stats.PassAtK(tasks, 3)
		allK, _ := stats.PassAllK(tasks, 3)
		return []float64{r.Mean, *r.StandardError, r.Interval.Low, r.Interval.High, atK, allK}
	}
	check(t, "A", row(a), []float64{0.675, 0.099553, 0.345484, 0.890974, 0.9375, 0.375})
	check(t, "B", row(b), []float64{0.4, 0.113389, 0.151531, 0.713350, 0.7, 0.1375})

	var pairs []stats.Pair
	var differences []float64
	for i := range a {
		pairs = append(pairs, stats.Pair{Variant: a[i], Baseline: b[i]})
		differences = append(differences, a[i].Rate()-b[i].Rate())
	}
	d, _ := stats.CompareTasks(pairs)
	check(t, "A - B", d, stats.Difference{
		Estimate: 0.275, Interval: stats.Interval{Low: -0.100620, High: 0.540620}, P: 0.0625, Wins: 6, Losses: 1, Ties: 1,
	})
	check(t, "E", stats.Evidence(differences), 1.621543)
	check(t, "verdict", stats.Decide(d.Estimate, d.P), stats.Inconclusive)
}

func TestNothingToCompare(t *testing.T) {
	oneSided := []stats.Pair{pair(1, 1, 0, 0)}
	_, tasks := stats.CompareTasks(oneSided)
	_, trials := stats.CompareTrials(oneSided)
	_, amounts := stats.CompareAmounts([]stats.Amounts{{Variant: 0, Baseline: 1}})
	_, rate := stats.PassRate(tallies(0, 0))
	check(t, "ok", []bool{tasks, trials, amounts, rate}, make([]bool, 4))
}

func TestAMissingRunDoesNotLetFewTasksDecide(t *testing.T) {
	pairs := []stats.Pair{pair(20, 20, 0, 19), pair(20, 20, 0, 20)}
	d, _ := stats.CompareTasks(pairs)
	check(t, "p", d.P, 0.5)
}

func TestCompareTrials(t *testing.T) {
	// One scenario is Fisher's exact test; the interval is Newcombe's example (a).
	d, _ := stats.CompareTrials([]stats.Pair{pair(3, 4, 1, 4)})
	check(t, "tea tasting", d.P, 34.0/70)
	d, _ = stats.CompareTrials([]stats.Pair{pair(56, 70, 48, 80)})
	if math.Abs(d.Interval.Low-0.0524) > 1e-4 || math.Abs(d.Interval.High-0.3339) > 1e-4 {
		t.Errorf("interval = %v, want 0.0524 to 0.3339", d.Interval)
	}
	d, _ = stats.CompareTrials([]stats.Pair{pair(3, 3, 0, 3), pair(3, 3, 0, 3), pair(3, 3, 3, 3)})
	check(t, "two perfect splits", d.P, 2.0/400)
}

func TestCompareAmounts(t *testing.T) {
	var tasks []stats.Amounts
	for _, a := range [][2]float64{{1, 2}, {1, 4}, {10, 20}, {3, 6}, {5, 5.1}, {1, 8}} {
		tasks = append(tasks, stats.Amounts{Variant: a[0], Baseline: a[1]})
	}
	r, _ := stats.CompareAmounts(tasks)
	check(t, "six tasks", r, stats.Ratio{
		Estimate: math.Pow(5/5.1/256, 1.0/6), Interval: &stats.Interval{Low: 0.125, High: 5 / 5.1}, P: 0.03125,
	})
	if r, _ = stats.CompareAmounts(tasks[:5]); r.Interval != nil {
		t.Errorf("five tasks gave the interval %v", *r.Interval)
	}
}

func TestSmallestDesigns(t *testing.T) {
	for variants := 1; variants <= 40; variants++ {
		n := stats.FewestTasks(variants)
		enough, _ := stats.CompareTasks(singleRepeats(n, 0, 0))
		tooFew, _ := stats.CompareTasks(singleRepeats(n-1, 0, 0))
		if m := float64(variants); enough.P*m > stats.Alpha || tooFew.P*m <= stats.Alpha {
			t.Errorf("FewestTasks(%d) = %d, but p is %g there and %g just below", variants, n, enough.P, tooFew.P)
		}
	}
	for scenarios := 1; scenarios <= 8; scenarios++ {
		n := stats.FewestTrials(scenarios)
		enough, _ := stats.CompareTrials(slices.Repeat([]stats.Pair{pair(n, n, 0, n)}, scenarios))
		tooFew, ok := stats.CompareTrials(slices.Repeat([]stats.Pair{pair(n-1, n-1, 0, n-1)}, scenarios))
		if enough.P > stats.Alpha || ok && tooFew.P <= stats.Alpha {
			t.Errorf("FewestTrials(%d) = %d, but p is %g there and %g just below", scenarios, n, enough.P, tooFew.P)
		}
	}
}

func TestManyTasks(t *testing.T) {
	// The normal approximation with continuity correction is close at this size.
	d, _ := stats.CompareTasks(singleRepeats(10150, 9850, 30000))
	if want := math.Erfc(299 / math.Sqrt(20000) / math.Sqrt2); math.Abs(d.P-want) > 1e-4 {
		t.Errorf("p = %g, want about %g", d.P, want)
	}
	if d, _ = stats.CompareTasks(singleRepeats(5000, 0, 0)); d.P <= 0 {
		t.Errorf("p = %g; a permutation p-value is never zero", d.P)
	}
}
