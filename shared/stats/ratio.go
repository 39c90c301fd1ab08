package stats

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

const (
	// exactUpTo is the most tasks for which every subset is listed.
	exactUpTo = 14
	// draws is the number of subsets sampled beyond that.
	draws = 19999
)

// Amounts is one task's mean cost, time or token count in both arms.
type Amounts struct {
	Variant, Baseline float64
}

// Ratio is the geometric mean, over tasks, of variant divided by baseline.
type Ratio struct {
	Estimate float64
	// Interval holds the ratios that the test would not reject. It is nil with
	// fewer than [FewestTasks] tasks, where the test can reject none.
	Interval *Interval
	P        float64 // two-sided, from flipping the signs of the log ratios

	means []float64 // of subsets of the log ratios, sorted
}

// IntervalAt is Interval at another two-sided level.
func (r Ratio) IntervalAt(level float64) *Interval {
	// Hartigan: the sorted subset means cut the line into equally likely parts.
	outside := int(level / 2 * float64(len(r.means)+1))
	if outside == 0 {
		return nil
	}
	return &Interval{math.Exp(r.means[outside-1]), math.Exp(r.means[len(r.means)-outside])}
}

// CompareAmounts compares costs, times or token counts with the task as the
// unit. A task where an arm's amount is zero has no ratio and is left out; it
// reports false if that leaves none.
func CompareAmounts(tasks []Amounts) (Ratio, bool) {
	var logs []float64
	for _, t := range tasks {
		if t.Variant > 0 && t.Baseline > 0 {
			logs = append(logs, math.Log(t.Variant/t.Baseline))
		}
	}
	if len(logs) == 0 {
		return Ratio{}, false
	}
	means := subsetMeans(logs)
	slices.Sort(means)
	r := Ratio{Estimate: math.Exp(Mean(logs)), P: flipP(means), means: means}
	r.Interval = r.IntervalAt(Alpha)
	return r, true
}

// flipP is the two-sided sign-flip p-value. Flipping a subset leaves the sum
// at least as extreme exactly when the subset's mean is on the other side of
// zero; the added one is the choice that flips nothing.
func flipP(subsetMeans []float64) float64 {
	var atMostZero, atLeastZero int
	for _, m := range subsetMeans {
		if m <= tolerance {
			atMostZero++
		}
		if m >= -tolerance {
			atLeastZero++
		}
	}
	return min(1, 2*float64(min(atMostZero, atLeastZero)+1)/float64(len(subsetMeans)+1))
}

// subsetMeans returns the mean of every non-empty subset of values or, where
// those are too many, of a fixed-seed sample of them.
func subsetMeans(values []float64) []float64 {
	if len(values) <= exactUpTo {
		sums := subsetSums(values)
		for subset := 1; subset < len(sums); subset++ {
			sums[subset] /= float64(bits.OnesCount(uint(subset)))
		}
		return sums[1:]
	}
	random := rand.NewPCG(1, 2)
	means, sizes := make([]float64, draws), make([]int, draws)
	// One look-up settles eight values.
	for group := range slices.Chunk(values, 8) {
		sums := subsetSums(group)
		for i := range means {
			subset := random.Uint64() & uint64(len(sums)-1)
			means[i] += sums[subset]
			sizes[i] += bits.OnesCount64(subset)
		}
	}
	for i := range means {
		means[i] /= float64(max(1, sizes[i]))
	}
	return means
}

// subsetSums is indexed by the bit mask of a subset.
func subsetSums(values []float64) []float64 {
	sums := make([]float64, 1<<len(values))
	for subset := 1; subset < len(sums); subset++ {
		sums[subset] = sums[subset&(subset-1)] + values[bits.TrailingZeros(uint(subset))]
	}
	return sums
}
