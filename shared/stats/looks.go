package stats

import "math"

// The levels of a group-sequential design. Between equal arms, the chance that any look gives a verdict is about 4.5%.
const (
	lastLevel = 0.035
	// An earlier look has interimLevel times the square of its share, and at least leastLevel.
	interimLevel = 0.016
	leastLevel   = 0.001
	// stoppingSize is how many more tasks such a design needs for the power of a single test.
	stoppingSize = 1.125

	// firstLook is the fewest blocks whose p can fall below leastLevel, with one to spare.
	firstLook = 12

	// An experiment gives up when its chance of a verdict, or of showing a margin, falls below these.
	leastVerdictChance = 0.05
	leastMarginChance  = 0.02
)

// A Look is a planned test of an experiment's first blocks. A block is one run of every arm on one task.
type Look struct {
	Blocks int
	// Level is the two-sided p-value that a verdict needs here.
	Level float64
}

// Looks returns the looks of an experiment that may stop early, the last being at its end. There
// is one at each tenth, and a few before those, to catch a variant that is plainly broken.
func Looks(blocks int) (looks []Look) {
	add := func(n int) {
		if n >= firstLook && n < blocks && (looks == nil || n > looks[len(looks)-1].Blocks) {
			share := float64(n) / float64(blocks)
			looks = append(looks, Look{n, max(leastLevel, interimLevel*share*share)})
		}
	}
	for _, n := range []int{firstLook, 18, 26, 50, 200} {
		if n < blocks/5 || n == firstLook {
			add(n)
		}
	}
	for tenth := 2; tenth < 10; tenth++ {
		add((blocks*tenth + 9) / 10)
	}
	return append(looks, Look{blocks, lastLevel})
}

// VerdictUnlikely reports whether per-task differences, from that share of the planned runs,
// leave almost no chance of a verdict by the end.
func VerdictUnlikely(differences []float64, share float64) bool {
	var sum, squares float64
	for _, d := range differences {
		sum, squares = sum+d, squares+d*d
	}
	return chanceByEnd(math.Abs(sum)/math.Sqrt(max(squares, tolerance)), share, lastLevel/2) < leastVerdictChance
}

// MarginUnlikely is [VerdictUnlikely] for showing that the variant loses less than margin.
func MarginUnlikely(differences []float64, margin, share float64) bool {
	return chanceByEnd(critical(MarginP(differences, margin)), share, Alpha/2) < leastMarginChance
}

// chanceByEnd is the predictive power: the chance that z ends beyond the one-sided
// level tail, averaged over the effects that the runs so far allow.
func chanceByEnd(z, share, tail float64) float64 {
	return upperTail((critical(tail)*math.Sqrt(share) - z) / math.Sqrt(1-share))
}
