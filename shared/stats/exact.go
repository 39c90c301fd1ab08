package stats

import "math"

const (
	// negligible tail probabilities are dropped, which keeps a table's width
	// near the square root of the number of tasks.
	negligible = 1e-22
	// smallestP stands for every p too small to survive that trimming.
	smallestP = 1e-15
	// tolerance makes sums that differ only by rounding count as ties.
	tolerance = 1e-9
)

// SignFlip is the exact two-sided p-value for paired count differences: the
// share of all sign choices whose sum is as far from zero as the one seen.
// For differences of ±1 it is McNemar's exact test.
func SignFlip(differences []int) float64 {
	var terms []distribution
	positive, total := 0, 0
	for _, d := range differences {
		if d == 0 {
			continue
		}
		size := max(d, -d)
		chances := make([]float64, size+1)
		chances[0], chances[size] = 0.5, 0.5
		terms = append(terms, distribution{chances: chances})
		positive += max(d, 0)
		total += size
	}
	return sumOf(terms).twoSidedP(positive, float64(total)/2)
}

// shuffleWithinPairs is the exact two-sided p-value for the variant's passes
// when each pair's outcomes are dealt to the two arms at random.
func shuffleWithinPairs(pairs []Pair) float64 {
	terms := make([]distribution, len(pairs))
	seen, expected := 0, 0.0
	for i, p := range pairs {
		passes, trials := p.Variant.Passed+p.Baseline.Passed, p.Variant.Scored+p.Baseline.Scored
		terms[i] = hypergeometric(trials, passes, p.Variant.Scored)
		seen += p.Variant.Passed
		expected += float64(passes*p.Variant.Scored) / float64(trials)
	}
	return sumOf(terms).twoSidedP(seen, expected)
}

// distribution gives the chance of each integer from first upwards.
type distribution struct {
	first   int
	chances []float64
}

// hypergeometric is the number of passes among drawn of the trials.
func hypergeometric(trials, passes, drawn int) distribution {
	d := distribution{first: max(0, drawn-(trials-passes))}
	for k := d.first; k <= min(passes, drawn); k++ {
		d.chances = append(d.chances,
			math.Exp(logChoose(passes, k)+logChoose(trials-passes, drawn-k)-logChoose(trials, drawn)))
	}
	return d.trimmed()
}

func logChoose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		v, _ := math.Lgamma(float64(n + 1))
		return v
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// sumOf is the distribution of the sum of independent terms. Halving keeps the
// work at each level proportional to the number of terms.
func sumOf(terms []distribution) distribution {
	switch len(terms) {
	case 0:
		return distribution{chances: []float64{1}}
	case 1:
		return terms[0]
	}
	a, b := sumOf(terms[:len(terms)/2]), sumOf(terms[len(terms)/2:])
	sum := distribution{a.first + b.first, make([]float64, len(a.chances)+len(b.chances)-1)}
	for i, p := range a.chances {
		if p == 0 {
			continue
		}
		for j, q := range b.chances {
			sum.chances[i+j] += p * q
		}
	}
	return sum.trimmed()
}

func (d distribution) trimmed() distribution {
	for d.chances[0] < negligible {
		d.first, d.chances = d.first+1, d.chances[1:]
	}
	for d.chances[len(d.chances)-1] < negligible {
		d.chances = d.chances[:len(d.chances)-1]
	}
	return d
}

func (d distribution) twoSidedP(seen int, centre float64) float64 {
	distance := math.Abs(float64(seen)-centre) - tolerance
	if distance <= 0 {
		return 1
	}
	p := 0.0
	for i, chance := range d.chances {
		if math.Abs(float64(d.first+i)-centre) >= distance {
			p += chance
		}
	}
	return min(1, max(smallestP, p))
}
