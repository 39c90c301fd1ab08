package experiment

import (
	"math/big"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// The strategies that vary many factors of two values in few variants.
const (
	Screening         = "screening"
	MirroredScreening = "mirrored_screening"
)

// MaxScreened is the most factors that a screening design varies.
const MaxScreened = 47

// Screens reports whether the strategy is a screening design.
func (f *Factors) Screens() bool { return f.Strategy == Screening || f.Strategy == MirroredScreening }

// Varied returns the factors that have more than one value.
func (d *Design) Varied() []*Factor {
	return slices.DeleteFunc(slices.Clone(d.Factors), func(f *Factor) bool { return len(f.Values) < 2 })
}

// screen returns a Plackett-Burman design that starts with the pinned row. Any two factors
// take each pair of values equally often. Its mirror image frees each effect of the interactions of pairs.
func screen(pinned Row, factors []*Factor, mirrored bool) ([]Row, error) {
	if len(factors) > MaxScreened {
		return nil, exitcode.New("strategy_failed", "a screening design takes at most %d factors", MaxScreened).
			WithHint("give some of them a single value")
	}
	for _, f := range factors {
		if len(f.Values) != 2 || !contains(f.Values, f.Pinned) {
			return nil, exitcode.New("strategy_failed", "a screening design needs two values of %s", f.ID).
				WithHint("list two, one of them the baseline's, or use the strategy pairwise")
		}
	}
	var rows, mirror []Row
	for _, changes := range hadamard(len(factors) + 1) {
		row, image := pinned, pinned
		for i, f := range factors {
			other := f.Values[slices.IndexFunc(f.Values, func(v any) bool { return !Same(v, f.Pinned) })]
			if changes[i+1] {
				row = row.with(f.ID, other)
			} else {
				image = image.with(f.ID, other)
			}
		}
		rows, mirror = append(rows, row), append(mirror, image)
	}
	if mirrored {
		rows = append(rows, mirror...)
	}
	return rows, nil
}

// hadamard returns a Hadamard matrix of at least that order, with true for -1. Its first row and column are false.
func hadamard(atLeast int) [][]bool {
	for order := (atLeast + 3) / 4 * 4; ; order += 4 {
		if big.NewInt(int64(order - 1)).ProbablyPrime(0) {
			return paley(order - 1)
		}
		if order%8 == 0 {
			return doubled(hadamard(order / 2))
		}
	}
}

// paley builds the matrix from the squares modulo a prime that is one short of a multiple of four.
func paley(prime int) [][]bool {
	isSquare := make([]bool, prime)
	for i := range prime {
		isSquare[i*i%prime] = true
	}
	matrix := [][]bool{make([]bool, prime+1)}
	for shift := range prime {
		matrix = append(matrix, slices.Concat([]bool{false}, isSquare[shift:], isSquare[:shift]))
	}
	return matrix
}

// doubled is Sylvester's construction.
func doubled(half [][]bool) (matrix [][]bool) {
	for _, row := range half {
		negated := make([]bool, len(row))
		for i, sign := range row {
			negated[i] = !sign
		}
		matrix = append(matrix, slices.Concat(row, row), slices.Concat(row, negated))
	}
	return matrix
}
