package judge_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/judge"
)

var tier = rapid.SampledFrom([]float64{0, 0.5, 1})

func scoreOf(set []judge.CalibrationTrial, score func(judge.Label) float64) judge.CalibrationScore {
	var all []judge.CalibrationResult
	for _, in := range set {
		var scores []judge.Score
		for _, label := range in.GroundTruth {
			scores = append(scores, judge.Score{Score: score(label), Confidence: 1})
		}
		all = append(all, judge.Compare(in, scores))
	}
	return judge.Summarise(all).Judges[0]
}

func TestConstantJudgeFailsOnAnySet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var in judge.CalibrationTrial
		for _, truth := range rapid.SliceOfN(tier, 1, 60).Draw(t, "labels") {
			in.GroundTruth = append(in.GroundTruth, judge.Label{Score: truth, Confidence: 1})
		}
		always := tier.Draw(t, "always")
		if s := scoreOf([]judge.CalibrationTrial{in}, func(judge.Label) float64 { return always }); s.OK ||
			s.Agreement > 0.5 {
			t.Fatalf("it stands at %+v", s)
		}
	})
}
