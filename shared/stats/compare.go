package stats

import "math"

// Pair is one task, or one scenario, as both arms did it.
type Pair struct {
	Variant, Baseline Tally
}

func (p Pair) difference() float64 { return p.Variant.Rate() - p.Baseline.Rate() }

// Difference is a variant's pass rate minus its baseline's. Interval and P come
// from different methods, and can disagree in a close case: P decides.
type Difference struct {
	Estimate float64
	Interval Interval
	P        float64 // two-sided
	// Wins, Losses and Ties count the pairs that both arms scored.
	Wins, Losses, Ties int
}

// CompareTasks compares pass rates with the task as the unit, which supports a
// claim about "tasks like these". It reports false if no task was scored in
// both arms.
func CompareTasks(pairs []Pair) (Difference, bool) {
	pairs, d := scoredInBoth(pairs)
	if len(pairs) == 0 {
		return Difference{}, false
	}
	differences := make([]float64, len(pairs))
	counts := make([]int, len(pairs))
	balanced, fewest, most := true, math.MaxInt, 0
	for i, p := range pairs {
		differences[i] = p.difference()
		counts[i] = p.Variant.Passed - p.Baseline.Passed
		balanced = balanced && p.Variant.Scored == p.Baseline.Scored
		fewest, most = min(fewest, p.Variant.Scored), max(most, p.Variant.Scored)
	}
	d.Estimate = Mean(differences)
	d.Interval = differenceInterval(differences)
	if balanced && most-fewest <= 1 { // as in the middle of a repetition
		d.P = SignFlip(counts)
	} else {
		// Flipping signs assumes equal repeats. Shuffling labels does not, but
		// alone it would let one task decide. Both must agree.
		d.P = max(shuffleWithinPairs(pairs), flipP(subsetMeans(differences)))
	}
	return d, true
}

// CompareTrials compares pass rates with the trial as the unit, by an exact
// permutation of the arms within each scenario. It supports a claim about these
// scenarios only. It reports false if no scenario was scored in both arms.
func CompareTrials(scenarios []Pair) (Difference, bool) {
	scenarios, d := scoredInBoth(scenarios)
	if len(scenarios) == 0 {
		return Difference{}, false
	}
	// Mantel-Haenszel weights, so that the estimate and the test point the same way.
	var variant, baseline, total float64
	var variantTrials, baselineTrials int
	for _, s := range scenarios {
		weight := float64(s.Variant.Scored*s.Baseline.Scored) / float64(s.Variant.Scored+s.Baseline.Scored)
		variant += weight * s.Variant.Rate()
		baseline += weight * s.Baseline.Rate()
		total += weight
		variantTrials += s.Variant.Scored
		baselineTrials += s.Baseline.Scored
	}
	variant, baseline = variant/total, baseline/total
	d.Estimate = variant - baseline

	// Newcombe's combination of the two Wilson intervals.
	v, b := Wilson(variant, variantTrials), Wilson(baseline, baselineTrials)
	d.Interval = Interval{
		Low:  d.Estimate - math.Hypot(variant-v.Low, b.High-baseline),
		High: d.Estimate + math.Hypot(v.High-variant, baseline-b.Low),
	}
	d.P = shuffleWithinPairs(scenarios)
	return d, true
}

func scoredInBoth(pairs []Pair) ([]Pair, Difference) {
	var scored []Pair
	var d Difference
	for _, p := range pairs {
		if p.Variant.Scored == 0 || p.Baseline.Scored == 0 {
			continue
		}
		scored = append(scored, p)
		switch difference := p.difference(); {
		case difference > 0:
			d.Wins++
		case difference < 0:
			d.Losses++
		default:
			d.Ties++
		}
	}
	return scored, d
}

// differenceInterval adds a made-up win and loss before taking a normal
// interval. With one repeat this is Bonett and Price's interval.
func differenceInterval(differences []float64) Interval {
	padded := append([]float64{1, -1}, differences...)
	centre := Mean(padded)
	margin := z * math.Sqrt(squaredDeviations(padded)) / float64(len(padded))
	return Interval{max(-1, centre-margin), min(1, centre+margin)}
}
