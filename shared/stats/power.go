package stats

import "math"

// Power is the chance of success for which experiments are sized.
const Power = 0.8

// Design is a comparison of pass rates before it is run. Its sums are normal approximations.
type Design struct {
	// Noise is the chance that two runs of one arm on one task end differently.
	Noise   float64
	Repeats int
	// Comparisons is how many variants, or factors, share the level. Zero stands for one.
	Comparisons int
	// Stops says that it has [Looks].
	Stops bool
}

func (d Design) tail() float64 { return Alpha / 2 / float64(max(1, d.Comparisons)) }

// TasksToDetect is how many tasks it takes to get a verdict on a true difference in (0, 1]. It assumes
// the hard case, in which the variant turns some tasks wholly and leaves the rest alone.
func (d Design) TasksToDetect(difference float64) int {
	// An exact test needs a little more than the normal one; this is fitted to McNemar's.
	const discreteness = 1.3
	square := difference + (1-difference)*d.Noise/float64(d.Repeats)
	tasks := tasksFor(difference, square, square-difference*difference, d.tail())
	tail := d.tail()
	if d.Stops {
		tasks, tail = tasks*stoppingSize, tail*lastLevel/Alpha
	}
	return int(math.Ceil(max(tasks+discreteness/difference, -math.Log2(tail))))
}

// Detectable is the smallest difference for which that many tasks are enough. It reports false if there is none.
func (d Design) Detectable(tasks int) (float64, bool) { return smallest(tasks, d.TasksToDetect) }

// TasksToProve is how many tasks it takes to show that an equal variant loses less than margin, in (0, 1].
func (d Design) TasksToProve(margin float64) int {
	ifAllTie := max(math.Log(d.tail())/math.Log1p(-margin), math.Pow(critical(d.tail()), 2)*(1-margin)/margin)
	if d.Noise == 0 {
		return max(1, int(math.Ceil(ifAllTie)))
	}
	step := 1 / math.Sqrt(float64(d.Repeats))
	equal := sample{values: []float64{-step, 0, step}, shares: []float64{d.Noise / 2, 1 - d.Noise, d.Noise / 2}}
	return int(math.Ceil(max(ifAllTie, tasksFor(margin, equal.varianceAt(-margin), d.Noise*step*step, d.tail()))))
}

// Provable is the smallest margin for which that many tasks are enough. It reports false if there is none.
func (d Design) Provable(tasks int) (float64, bool) { return smallest(tasks, d.TasksToProve) }

// DetectableSaving is the smallest share by which a variant must lower an amount, such as cost, for that many
// tasks to show it. spread is the standard deviation of the amount's logarithm between runs of one task.
func (d Design) DetectableSaving(tasks int, spread float64) (float64, bool) {
	if tasks < FewestTasks(d.Comparisons) {
		return 0, false
	}
	// Two tasks are taken off for the estimate of the spread, as in a t-test.
	deviation := spread * math.Sqrt(2/float64(d.Repeats)/float64(tasks-2))
	if d.Stops {
		deviation *= math.Sqrt(stoppingSize)
	}
	return -math.Expm1(-(critical(d.tail()) + critical(1-Power)) * deviation), true
}

// tasksFor sizes a test of a mean, given one task's variance under the null hypothesis and in truth.
func tasksFor(distance, nullVariance, trueVariance, tail float64) float64 {
	root := (critical(tail)*math.Sqrt(nullVariance) + critical(1-Power)*math.Sqrt(trueVariance)) / distance
	return root * root
}

// smallest inverts needed, rounding up to a thousandth.
func smallest(tasks int, needed func(float64) int) (float64, bool) {
	const almostAll = 0.999
	if needed(almostAll) > tasks {
		return 0, false
	}
	return math.Ceil(1000*bisect(0, almostAll, func(size float64) bool { return needed(size) > tasks })) / 1000, true
}
