package results

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// run spells trials as letters: p passed, f failed, e was an error.
func run(id, scenario string, variant Name, outcomes string) []Record {
	var records []Record
	for _, outcome := range outcomes {
		r := Record{
			Type: "run", Scenario: scenario, Variant: variant, Run: Name(id), Tokens: new(int64(100 * len(variant))),
		}
		r.Pass, r.Aggregate = outcome == 'p', new(0.25)
		if r.Pass {
			r.Aggregate = new(1.0)
		}
		if outcome == 'e' {
			r.Error = "the judge failed"
		}
		records = append(records, r)
	}
	return records
}

func TestCompare(t *testing.T) {
	tests := map[string]struct {
		harness, baseline string
		want              Verdict
	}{
		"the default count can decide": {"ppppp", "fffff", Helps},
		"hurts":                        {"fffff", "ppppp", Hurts},
		"three trials cannot":          {"ppp", "fff", Inconclusive},
		"no difference":                {"ppfpf", "pfppf", Inconclusive},
		"errors are not failures":      {"ppppp", "eeeef", Inconclusive},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			c, err := Compare(append(run("1", "a", Harness, tt.harness), run("1", "a", Baseline, tt.baseline)...),
				Baseline)
			if err != nil {
				t.Fatal(err)
			}
			if l := c.Lift[0]; l.Verdict != tt.want || *l.TokenDelta != -100 || (c.Harm() != nil) != (tt.want == Hurts) {
				t.Errorf("got %+v, want %s", l, tt.want)
			}
		})
	}
}

func TestCompareMixesNeitherRunsNorModels(t *testing.T) {
	otherModel := run("3", "b", Baseline, "fffff")
	for i := range otherModel {
		otherModel[i].ProducerModel = "older"
	}
	c, err := Compare(slices.Concat(
		run("1", "a", Harness, "ppppp"), run("2", "a", Harness, "ff"), run("2", "a", Baseline, "fffff"),
		run("2", "b", Harness, "ppppp"), otherModel,
	), Baseline)
	if err != nil {
		t.Fatal(err)
	}
	if l := c.Lift[0]; l.N != 2 || l.Verdict != Inconclusive || len(c.Skipped) != 1 ||
		!strings.Contains(c.Skipped[0], "different models") {
		t.Errorf("got %+v, skipping %q", l, c.Skipped)
	}
}

func TestSeveralVariantsShareTheErrorRate(t *testing.T) {
	records := slices.Concat(run("1", "a", "one", "pppp"), run("2", "a", Baseline, "ffff"))
	alone, _ := Compare(records, Baseline)
	together, _ := Compare(append(records, run("3", "a", "two", "pfpf")...), Baseline)
	if alone.Lift[0].Verdict != Helps || together.Lift[0].Verdict != Inconclusive {
		t.Errorf("alone: %+v; together: %+v", alone.Lift[0], together.Lift[0])
	}
}

func TestReportCountsEveryTrialOfTheLatestRun(t *testing.T) {
	report := NewReport(slices.Concat(run("1", "a", "", "pp"), run("2", "a", "", "fep")))
	want := Summary{Tally: stats.Tally{Passed: 1, Scored: 2}, Errors: 1, Aggregate: new(0.625), Tokens: new(0.0)}
	if diff := cmp.Diff([]Row{{Type: "run", Scenario: "a", Summary: want}}, report.Results); diff != "" ||
		len(report.Runs) != 2 {
		t.Errorf("%d runs (-want +got):\n%s", len(report.Runs), diff)
	}
}

func TestSaveNeverOverwritesAndLoadSaysWhatItSkips(t *testing.T) {
	root, now := t.TempDir(), time.Unix(1, 0)
	saved := run("1", "../a/b", "", "pf")
	for i := range saved {
		if _, err := saved[i].Save(root, now); err != nil {
			t.Fatal(err)
		}
	}
	if err := evaldir.Create(root, evaldir.Results+"/later.json", []byte(`{"schemaVersion": 3}`)); err != nil {
		t.Fatal(err)
	}
	loaded, skipped, err := Load(root)
	if diff := cmp.Diff(saved, loaded, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if len(skipped) != 1 || !strings.Contains(skipped[0], "needs a newer agentrig") {
		t.Errorf("skipped %q", skipped)
	}
}
