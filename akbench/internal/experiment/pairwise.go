package experiment

import "slices"

// maxPairs bounds the work of finding a cover.
const maxPairs = 200_000

// A pair is value a of factor i with value b of factor j, by index, where i < j.
type pair struct{ i, a, j, b int }

// pairwise returns few rows in which each value of every factor meets each
// value of every other. It starts from the pinned row, so that the baseline is
// among them, and is greedy: each further row begins with the first pair not yet met.
func pairwise(pinned Row, factors []*Factor) ([]Row, error) {
	if len(factors) < 3 {
		return cross(pinned, factors)
	}
	var pairs []pair
	for j, later := range factors {
		for i, earlier := range factors[:j] {
			if n := len(earlier.Values) * len(later.Values); n > MaxVariants || len(pairs)+n > maxPairs {
				return nil, errTooManyVariants
			}
			for a := range earlier.Values {
				for b := range later.Values {
					pairs = append(pairs, pair{i, a, j, b})
				}
			}
		}
	}

	c := cover{factors: factors, met: map[pair]bool{}}
	first := make([]int, len(factors))
	for i, f := range factors {
		first[i] = max(0, slices.IndexFunc(f.Values, func(v any) bool { return identity(v) == identity(f.Pinned) }))
	}
	c.add(first)
	for _, p := range pairs {
		if !c.met[p] {
			c.add(c.complete(p))
		}
	}
	return c.rows, nil
}

type cover struct {
	factors []*Factor
	met     map[pair]bool
	rows    []Row
}

// add appends the row that gives factor i its value number choice[i].
func (c *cover) add(choice []int) {
	r := Row{}
	for j, f := range c.factors {
		r[f.ID] = f.Values[choice[j]]
		for i := range j {
			c.met[pair{i, choice[i], j, choice[j]}] = true
		}
	}
	c.rows = append(c.rows, r)
}

// complete gives each factor outside the pair the value that meets the most new pairs.
func (c *cover) complete(p pair) []int {
	const open = -1
	choice := slices.Repeat([]int{open}, len(c.factors))
	choice[p.i], choice[p.j] = p.a, p.b
	for k, f := range c.factors {
		if choice[k] != open {
			continue
		}
		gains := make([]int, len(f.Values))
		for v := range gains {
			for other, w := range choice {
				if w != open && !c.met[pair{k, v, other, w}] && !c.met[pair{other, w, k, v}] {
					gains[v]++
				}
			}
		}
		choice[k] = slices.Index(gains, slices.Max(gains))
	}
	return choice
}
