package grade

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// failing returns the trials of a check that fails at the given rate.
func failing(random *rand.Rand, rate float64) trials {
	var seen []outcome
	return func(_ context.Context, i int) (outcome, error) {
		for len(seen) <= i {
			seen = append(seen, outcome{passed: random.Float64() >= rate})
		}
		return seen[i], nil
	}
}

// The rows are those of the table in docs/reference/grading.md.
func TestErrorRates(t *testing.T) {
	t.Parallel()
	const gradings = 50_000
	for _, row := range []struct {
		name                    string
		work, solved, untouched float64 // how often the test fails
		wholeSuite              bool
		least, most             float64 // the percentage of gradings that pass
	}{
		{name: "correct, 1 in 5", work: 0.2, solved: 0.2, untouched: 1, least: 99.5, most: 100},
		{name: "correct, 1 in 20", work: 0.05, solved: 0.05, untouched: 1, least: 98.4, most: 100},
		{name: "correct, 1 in 2", work: 0.5, solved: 0.5, untouched: 1, least: 92, most: 100},
		{name: "correct, old test", work: 0.2, solved: 0.2, untouched: 0.2, least: 99, most: 100},
		{name: "correct, whole suite", work: 0.2, solved: 0.2, untouched: 0.2, wholeSuite: true, least: 99.5, most: 100},
		{name: "half a fix", work: 1, solved: 0.2, untouched: 1},
		{name: "half a fix, whole suite", work: 1, solved: 0.2, wholeSuite: true},
		{name: "new race", work: 0.5, untouched: 1, least: 49, most: 51},
		{name: "new race, whole suite", work: 0.5, wholeSuite: true, least: 49, most: 54},
		{name: "race left in", work: 0.8, solved: 0.2, untouched: 0.8, least: 19, most: 22},
		{name: "mild race left in", work: 0.5, solved: 0.2, untouched: 0.5, least: 49, most: 58},
	} {
		random, passes := rand.New(rand.NewPCG(1, 2)), 0
		for range gradings {
			s := suspect{
				work: failing(random, row.work), solved: failing(random, row.solved),
				untouched: failing(random, row.untouched),
			}
			switch first := must.Value(s.work(t.Context(), 0)); {
			case first.passed,
				row.wholeSuite && !must.Value(s.regressed(t.Context())),
				!row.wholeSuite && must.Value(s.cause(t.Context())) == flakyCheck:
				passes++
			}
		}
		got := 100 * float64(passes) / gradings
		if t.Logf("%s: %.1f%%", row.name, got); got < row.least || got > row.most {
			t.Errorf("%s: %.2f%% pass, want %v to %v", row.name, got, row.least, row.most)
		}
	}
}

func TestPlainFailureRunsOnlyTheWork(t *testing.T) {
	t.Parallel()
	for each, want := range map[outcome]int{{}: leadToFail, {stopped: true}: leadToStop} {
		runs := 0
		s := suspect{work: func(context.Context, int) (outcome, error) { runs++; return each, nil }}
		if got := must.Value(s.cause(t.Context())); got != wrongWork || runs != want {
			t.Errorf("%+v: got cause %d after %d runs, want wrong work after %d", each, got, runs, want)
		}
	}
}
