package evaldir_test

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/shared/judge"
)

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
	// A perfect judge, whose reply is the labels of the trial that it is asked about.
	perfect := judge.Judge{Rubric: r, Ask: func(_ context.Context, id, _, _ string) (string, error) {
		in := set[slices.IndexFunc(set, func(in judge.CalibrationTrial) bool { return in.ID == id })]
		var scores []judge.Score
		for _, label := range in.GroundTruth {
			scores = append(scores, judge.Score{Axis: label.Axis, Score: label.Score, Confidence: label.Confidence})
		}
		reply, err := json.Marshal(map[string][]judge.Score{"axes": scores})
		return string(reply), err
	}}
	results, err := perfect.Calibrate(t.Context(), set, 1, func(int) {})
	if s := judge.Summarise(results).Judges[0]; err != nil || !s.OK || s.Agreement != 1 || s.Bias != 0 {
		t.Errorf("a perfect judge stands at %+v: %v", s, err)
	}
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
