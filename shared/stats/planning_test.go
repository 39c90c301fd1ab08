package stats_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/stats"
)

func outcomes(wins, losses, ties int) []float64 {
	return slices.Concat(slices.Repeat([]float64{1}, wins), slices.Repeat([]float64{-1}, losses), make([]float64, ties))
}

func TestMarginPIsTangosTest(t *testing.T) {
	for _, c := range [][3]float64{{10, 10, 80}, {3, 9, 138}, {20, 4, 36}, {0, 2, 98}, {2, 30, 68}} {
		const margin = 0.1
		wins, losses, n := c[0], c[1], c[0]+c[1]+c[2]
		// The closed form of the likeliest share of losses, given a difference of -margin.
		b, last := -wins-losses-(2*n-wins+losses)*margin, losses*margin*(1+margin)
		lost := (math.Sqrt(b*b-8*n*last) - b) / (4 * n)
		z := (wins - losses + n*margin) / math.Sqrt(n*(2*lost-margin*(1+margin)))
		check(t, "p", stats.MarginP(outcomes(int(wins), int(losses), int(c[2])), margin), math.Erfc(z/math.Sqrt2)/2)
	}
}

func TestTiesProveNoMoreThanTheirNumberAllows(t *testing.T) {
	for _, margin := range []float64{0.05, 0.1, 0.2, 0.5} {
		tasks := stats.Design{Repeats: 1}.TasksToProve(margin)
		enough, tooFew := stats.WorstCase(make([]float64, tasks), 0.025), stats.WorstCase(make([]float64, tasks-1), 0.025)
		if enough <= -margin || tooFew > -margin || math.Pow(1-margin, float64(tasks)) > 0.025 {
			t.Errorf("%d ties bound the loss at %g, and one fewer at %g; the margin is %g", tasks, enough, tooFew, margin)
		}
	}
	check(t, "tasks for ten points", stats.Design{Repeats: 1}.TasksToProve(0.1), 36)
}

func TestScoreIntervalHoldsItsEstimateAndWidensWithItsLevel(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		differences := rapid.SliceOfN(rapid.SampledFrom([]float64{-1, -0.5, 0, 1. / 3, 1}), 1, 60).Draw(r, "differences")
		narrow, wide := stats.ScoreInterval(differences, 0.05), stats.ScoreInterval(differences, 0.001)
		ends := []float64{-1, wide.Low, narrow.Low, stats.Mean(differences), narrow.High, wide.High, 1}
		if !slices.IsSorted(ends) {
			r.Errorf("out of order: %v", ends)
		}
	})
}

// With margins of 0.3 and more, the normal approximation alone would pass too often.
func TestALossOfTheMarginRarelyPassesAtAnySize(t *testing.T) {
	for _, margin := range []float64{0.05, 0.1, 0.3, 0.5} {
		for tasks := 1; tasks <= 150; tasks++ {
			passes, chance := 0.0, math.Pow(1-margin, float64(tasks))
			for losses := 0; stats.MarginP(outcomes(0, losses, tasks-losses), margin) <= 0.025; losses++ {
				passes += chance
				chance *= float64(tasks-losses) / float64(losses+1) * margin / (1 - margin)
			}
			if passes > 0.04 {
				t.Errorf("a loss of %g on %d tasks passes %.1f%% of the time", margin, tasks, 100*passes)
			}
		}
	}
}

func TestLookingAtAMarginAfterEveryTask(t *testing.T) {
	s := newSimulator()
	got := share(300, func() bool {
		var differences []float64
		for range 200 {
			differences = append(differences, s.tally(1, 0.7).Rate()-s.tally(1, 0.8).Rate())
			if stats.MarginP(differences, 0.1) <= 0.0015 {
				return true
			}
		}
		return stats.MarginP(differences, 0.1) <= 0.025
	})
	if got > stats.Alpha {
		t.Errorf("%.1f%% false passes", 100*got)
	}
}

func TestTasksToDetectMatchesMcNemar(t *testing.T) {
	// The tasks with which the exact test has 80% power, by the shares of wins and losses.
	for _, c := range [][3]float64{{0.15, 0.05, 168}, {0.3, 0.1, 84}, {0.35, 0.05, 36}} {
		difference := c[0] - c[1]
		design := stats.Design{Noise: 2 * c[1] / (1 - difference), Repeats: 1}
		tasks := design.TasksToDetect(difference)
		if detectable, _ := design.Detectable(tasks); math.Abs(float64(tasks)-c[2]) > 1 || detectable > difference+0.001 {
			t.Errorf("%v takes %d tasks, which detect %g", c, tasks, detectable)
		}
	}
	if _, ok := (stats.Design{Repeats: 9}).Detectable(stats.FewestTasks(1) - 1); ok {
		t.Error("five tasks detect something")
	}
}

func TestLooksRiseToTheEnd(t *testing.T) {
	for blocks := 1; blocks < 1200; blocks++ {
		looks := stats.Looks(blocks)
		for i, l := range looks[1:] {
			if l.Blocks <= looks[i].Blocks || l.Level < looks[i].Level {
				t.Fatalf("%d blocks: %v", blocks, looks)
			}
		}
		check(t, "the last look", looks[len(looks)-1].Blocks, blocks)
	}
}
