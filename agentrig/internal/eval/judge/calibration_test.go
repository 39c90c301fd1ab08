package judge_test

import (
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/judge"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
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

func TestStarterSet(t *testing.T) {
	root := t.TempDir()
	if err := os.CopyFS(root, install.Templates()); err != nil {
		t.Fatal(err)
	}
	r, _ := evaldir.LoadRubric(root)
	set, err := evaldir.LoadCalibrationSet(root, r)
	if err != nil {
		t.Fatal(err)
	}
	for _, in := range set {
		if !in.ModelLabelled() {
			t.Errorf("%s is not marked as model-labelled", in.ID)
		}
	}
	if s := scoreOf(set, func(l judge.Label) float64 { return l.Score }); !s.OK || s.Agreement != 1 || s.Bias != 0 {
		t.Errorf("a perfect judge stands at %+v", s)
	}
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

func TestOldResultsAreCountedAgain(t *testing.T) {
	root := t.TempDir()
	const old = `{"instanceId": "a", "judgeModel": "m", "compared": 2, "matches": 2, "agreement": 1, "bias": 0, "axes": [
		{"axis": "scope", "truth": 1, "judge": 0.5, "diff": -0.5, "within": true},
		{"axis": "tests", "truth": 0, "judge": 0.5, "diff": 0.5, "within": true}]}`
	if err := evaldir.Create(root, evaldir.CalibrationResults+"/m.a.1.json", []byte(old)); err != nil {
		t.Fatal(err)
	}
	status, err := evaldir.LoadCalibrationStatus(root)
	if err != nil || status.OK || status.Judges[0].Agreement != 0 {
		t.Errorf("got %+v, %v", status, err)
	}
}
