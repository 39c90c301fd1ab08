package judge

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	tiers = &Rubric{Tiers: []float64{0, 0.5, 1}}
	axes  = []Axis{{Name: "scope"}, {Name: "tests"}}
)

func TestParse(t *testing.T) {
	reply := "Here it is:\n```json\n" +
		`{"axes": [{"name": "Tests", "confidence": 0}, {"name": "scope", "score": 0.9, "code": "X"}, {"name": "other", "score": 0},]}` + "\n```"
	got, err := Parse(verdictText(t.TempDir(), reply), axes, tiers)
	want := []Score{{Axis: "scope", Score: 0.5, Confidence: 1, Code: "X"}, {Axis: "tests"}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{
		"",
		"looks good to me",
		`{"axes": [{"name": "scope", "score": 1}]}`,
		`{"axes": [{"name": "scope", "score": 1}, {"name": "tests"}]}`,
		`{"axes": [{"name": "scope", "score": 1}, {"name": "tests", "score": 8}]}`,
	} {
		if scores, err := Parse(text, axes, tiers); err == nil {
			t.Errorf("%q gave %v", text, scores)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"axes": [{"name": "scope", "score": 1}, {"name": "tests", "score": 0.2, "confidence": 7}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		scores, err := Parse(text, axes, tiers)
		if err == nil && len(scores) != len(axes) {
			t.Errorf("got %d scores", len(scores))
		}
		for _, s := range scores {
			if s.Score != tiers.Tier(s.Score) || s.Confidence < 0 || s.Confidence > 1 {
				t.Errorf("impossible score %+v", s)
			}
		}
	})
}
