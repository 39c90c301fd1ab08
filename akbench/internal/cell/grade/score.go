package grade

import (
	"context"
	"math"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// ratio returns a score, to six decimals.
func ratio(part, whole float64) *float64 {
	return new(math.Round(part/max(whole, 1)*1e6) / 1e6)
}

// scoreProgress scores tests that did not earn a pass by how much of the way from
// the untouched task to one they have come. A broken test cancels a fixed one.
func (r *Result) scoreProgress(passedBefore func(name string) bool) {
	before := 0
	for _, test := range r.Tests {
		if passedBefore(test.Name) {
			before++
		}
	}
	if r.Score = ratio(0, 1); before < r.Passed && r.Passed < r.Total {
		r.Score = ratio(float64(r.Passed-before), float64(r.Total-before))
	}
}

// meanScore averages the evaluators' scores. One that was satisfied before the
// work and still is, as a linter may be, shows no progress and is left out.
func meanScore(ctx context.Context, evaluators []*evaluator, results []Result, verdict record.Verdict) (*float64, error) {
	var sum, count float64
	for i, r := range results {
		if r.abstains {
			continue
		}
		if *r.Score == 1 && verdict != record.VerdictPassed {
			if already, err := evaluators[i].satisfiedUntouched(ctx); err != nil {
				return nil, err
			} else if already {
				continue
			}
		}
		sum, count = sum+*r.Score, count+1
	}
	return ratio(sum, count), nil
}

func (e *evaluator) satisfiedUntouched(ctx context.Context) (bool, error) {
	return e.satisfied.Get(struct{}{}, func() (bool, error) {
		result, err := e.kind.grade(ctx, submission{role: untouched})
		return result.Verdict == record.VerdictPassed, err
	})
}
