package evaldir_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/shared/judge"
)

func TestGrade(t *testing.T) {
	r, err := evaldir.LoadRubric(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	seen := func(axis string, score float64) judge.Score {
		return judge.Score{Axis: axis, Score: score, Confidence: 1}
	}
	tests := map[string]struct {
		scores    []judge.Score
		aggregate float64
		reason    string
	}{
		"weighted":        {[]judge.Score{seen("correctness", 1), seen("scope", 0.5)}, 0.8333, ""},
		"below threshold": {[]judge.Score{seen("tests", 1), seen("scope", 0.5)}, 0.75, "aggregate 0.75 is below 0.8"},
		"veto": {
			[]judge.Score{seen("correctness", 1), seen("scope", 1), seen("gate_compliance", 0.5)}, 0.875,
			"veto axis gate_compliance scored 0.5",
		},
		"a zero": {
			[]judge.Score{seen("correctness", 1), seen("scope", 1), seen("clarity", 0)}, 0.8571, "axis clarity scored 0",
		},
		"lowest of an axis": {
			[]judge.Score{seen("correctness", 1), seen("correctness", 0), {Axis: "correctness"}}, 0,
			"veto axis correctness scored 0",
		},
		"unobserved veto":    {[]judge.Score{{Axis: "gate_compliance"}, seen("scope", 1)}, 1, ""},
		"an oracle's own":    {[]judge.Score{seen("correctness", 1), seen("speed", 0)}, 0.6667, "axis speed scored 0"},
		"nothing to look at": {[]judge.Score{{Axis: "scope"}}, -1, "no axis was observed"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			g := r.Grade("run", tt.scores)
			aggregate, reason := -1.0, ""
			if g.Aggregate != nil {
				aggregate = *g.Aggregate
			}
			if g.FailReason != nil {
				reason = *g.FailReason
			}
			if aggregate != tt.aggregate || reason != tt.reason || g.Pass != (tt.reason == "") {
				t.Errorf("got %v, %q, pass %v; want %v, %q", aggregate, reason, g.Pass, tt.aggregate, tt.reason)
			}
		})
	}
}

func TestIssueCodes(t *testing.T) {
	r, _ := evaldir.LoadRubric(t.TempDir())
	g := r.Grade("run", []judge.Score{
		{Axis: "correctness", Confidence: 1, FromCheck: true},
		{Axis: "scope", Score: 0.5, Confidence: 1, Code: "oq-scope-churn"},
		{Axis: "tests", Score: 0.5, Confidence: 1, Code: "MADE-UP"},
	})
	got := []*string{g.Axes[0].Issue, g.Axes[1].Issue, g.Axes[2].Issue}
	if diff := cmp.Diff([]*string{new("OQ-CORRECT-WRONG"), new("OQ-SCOPE-CHURN"), nil}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !g.Axes[2].Observed() {
		t.Error("an unknown code discarded its score")
	}
}

func TestLoad(t *testing.T) {
	const types = `"types": {"run": {"categories": {"c": {"old": ["A-B"], "new": {"codes": ["C-D"], "weight": 3, "veto": true}}}}}`
	load := func(text string) (*judge.Rubric, error) {
		root := t.TempDir()
		if err := evaldir.Create(root, evaldir.Axes.Path, []byte(text)); err != nil {
			t.Fatal(err)
		}
		return evaldir.LoadRubric(root)
	}
	r, err := load("\ufeff{\r\n// ours\r\n" + types + ",}")
	if err != nil {
		t.Fatal(err)
	}
	want := []judge.Axis{{Name: "new", Category: "c", Codes: []string{"C-D"}, Weight: 3, Veto: true}, {
		Name: "old", Category: "c", Codes: []string{"A-B"}, Weight: 1,
	}}
	if diff := cmp.Diff(want, r.Types["run"].Axes()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for text, complaint := range map[string]string{
		`{"$schema": "agentrig-eval-axes/3"}`:  "needs a newer agentrig",
		"{\n" + types + "\n":                   "line",
		"{\n\"passThreshold\": \"high\"}":      "line 2: passThreshold cannot be this string",
		`{}`:                                   "no types",
		`{"passThreshold": 80, ` + types + `}`: "between 0 and 1",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("%s: got %v, want %q", text, err, complaint)
		}
	}
}
