package stats

import "math"

// MarginP is the one-sided p-value against "the variant loses margin or more",
// for per-task differences in [-1, 1]. A small one shows non-inferiority.
//
// It is a score test whose variance is that of the likeliest differences with a
// mean of -margin. That allows for losses that the sample happened to miss, which
// the observed variance would not. With one repeat it is Tango's test.
func MarginP(differences []float64, margin float64) float64 {
	return newSample(differences).p(-margin)
}

// WorstCase is the lowest mean difference that [MarginP] does not reject at the one-sided level tail.
func WorstCase(differences []float64, tail float64) float64 {
	s := newSample(differences)
	return bisect(-1, s.mean, func(mean float64) bool { return s.p(mean) <= tail })
}

// ScoreInterval holds the mean differences that [MarginP] rejects in neither direction, at the two-sided level.
func ScoreInterval(differences []float64, level float64) Interval {
	negated := make([]float64, len(differences))
	for i, d := range differences {
		negated[i] = -d
	}
	return Interval{WorstCase(differences, level/2), -WorstCase(negated, level/2)}
}

// sample is a set of differences. They take few values, so each is held once, with its share of the tasks.
type sample struct {
	values, shares []float64
	mean, size     float64
}

func newSample(differences []float64) sample {
	s := sample{mean: Mean(differences), size: float64(len(differences))}
	index := map[float64]int{}
	for _, d := range differences {
		i, seen := index[d]
		if !seen {
			i, index[d] = len(s.values), len(s.values)
			s.values, s.shares = append(s.values, d), append(s.shares, 0)
		}
		s.shares[i] += 1 / s.size
	}
	return s
}

// p tests whether the true mean is above null.
func (s sample) p(null float64) float64 {
	if s.size == 0 {
		return 1
	}
	if math.Abs(s.mean-null) < tolerance {
		return 0.5
	}
	p := upperTail((s.mean - null) * math.Sqrt(s.size/s.varianceAt(null)))
	if s.mean < null {
		return p
	}
	// The normal tail is too thin for few tasks. No p can be below the chance that
	// they all missed the total losses that would bring their mean down to null.
	return max(p, math.Pow((1+null)/(1+s.mean), s.size), smallestP)
}

// varianceAt is the variance of the likeliest distribution on [-1, 1] whose mean is null.
// That one divides each share by 1 + tilt·(value - null), and puts what is left on an end of the range.
func (s sample) varianceAt(null float64) float64 {
	end := -math.Copysign(1, s.mean-null)
	tilt := bisect(0, 1/(null-end), func(tilt float64) bool {
		excess := 0.0
		for i, v := range s.values {
			excess += s.shares[i] * (v - null) / (1 + tilt*(v-null))
		}
		return excess*end < 0
	})
	return (s.mean - null) / tilt
}

// bisect returns the point between from and to at which holds turns false.
func bisect(from, to float64, holds func(float64) bool) float64 {
	for range 24 {
		if middle := (from + to) / 2; holds(middle) {
			from = middle
		} else {
			to = middle
		}
	}
	return (from + to) / 2
}

// upperTail is the chance that a standard normal value exceeds z.
func upperTail(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }

// critical is the inverse of upperTail.
func critical(tail float64) float64 { return math.Sqrt2 * math.Erfcinv(2*tail) }
