package stats

import (
	"cmp"
	"math"
	"slices"
)

// Verdict is the outcome of one comparison. Inconclusive does not mean equal.
type Verdict string

// The verdicts.
const (
	Better       Verdict = "better"
	Worse        Verdict = "worse"
	Inconclusive Verdict = "inconclusive"
	// Equivalent is neither better nor worse, with a loss beyond a margin ruled out. [Decide] never gives it.
	Equivalent Verdict = "equivalent"
)

// Decide turns a p-value into a verdict. A positive gain favours the variant.
func Decide(gain, p float64) Verdict {
	switch {
	case p > Alpha || gain == 0:
		return Inconclusive
	case gain > 0:
		return Better
	default:
		return Worse
	}
}

// Holm adjusts a family of p-values, so that the chance of any false verdict
// among them stays within [Alpha]. The result is in the order given.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ps[a], ps[b]) })
	adjusted := make([]float64, len(ps))
	running := 0.0
	for rank, i := range order {
		running = min(1, max(running, ps[i]*float64(len(ps)-rank)))
		adjusted[i] = running
	}
	return adjusted
}

// Evidence is a betting e-value against "no difference", for per-task
// differences in [-1, 1]. Unlike a p-value it may be looked at after every
// task: between equal arms it reaches 1/[Alpha] with a chance of at most Alpha.
func Evidence(differences []float64) float64 {
	stakes := [...]float64{-0.9, -0.7, -0.5, -0.3, -0.1, 0.1, 0.3, 0.5, 0.7, 0.9}
	mean := 0.0
	for _, stake := range stakes {
		logWealth := 0.0
		for _, d := range differences {
			logWealth += math.Log1p(stake * d)
		}
		mean += math.Exp(logWealth) / float64(len(stakes))
	}
	return min(mean, math.MaxFloat64)
}

// FewestTasks is how many tasks must differ before [CompareTasks] can give a
// verdict, however many repeats are run, when that many variants are each
// compared with one baseline. It is six for one variant.
func FewestTasks(variants int) int {
	return int(math.Ceil(math.Log2(2 * float64(max(1, variants)) / Alpha)))
}

// FewestTrials is how many trials per arm and scenario [CompareTrials] needs
// before even a perfect split can give a verdict.
func FewestTrials(scenarios int) int {
	trials := 1
	for 2*math.Exp(-float64(max(1, scenarios))*logChoose(2*trials, trials)) > Alpha {
		trials++
	}
	return trials
}
