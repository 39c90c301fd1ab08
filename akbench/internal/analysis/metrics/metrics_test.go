package metrics_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

func passed(seconds float64, tokens int64) *record.Run {
	return &record.Run{
		State:        record.Completed,
		Evaluation:   &record.Evaluation{Verdict: record.VerdictPassed, Score: new(1.0), Passed: 4, Total: 4},
		Observations: record.Observations{TokenUsage: &transcript.Usage{Input: tokens}},
		Timings:      record.Timings{AgentSeconds: seconds, GradingSeconds: 99},
	}
}

func totalsOf(runs ...*record.Run) *metrics.Totals {
	totals := metrics.Catalog().Totals()
	for _, run := range runs {
		totals.Add(run)
	}
	return totals
}

func means(totals *metrics.Totals, ids ...string) []string {
	var got []string
	for _, id := range ids {
		for _, a := range totals.Aggregates() {
			if a.Metric == id {
				got = append(got, a.String())
			}
		}
	}
	return got
}

func TestEveryValueIsAFigureOrAReason(t *testing.T) {
	for _, run := range []*record.Run{{}, passed(1, 1), {State: record.Timeout, Memory: &record.Memory{}}} {
		for _, v := range metrics.Catalog().Of(run) {
			hasValue := v.Number != nil || v.Label != ""
			if hasValue == (v.Reason != "") || hasValue == (v.Status == metrics.Unavailable) {
				t.Errorf("state %q: %+v", run.State, v)
			}
		}
	}
}

func TestTimeoutsCountAndFaultsDoNot(t *testing.T) {
	totals := totalsOf(passed(10, 100), &record.Run{State: record.Timeout, Timings: record.Timings{AgentSeconds: 30}},
		&record.Run{State: record.InfrastructureError}, &record.Run{State: record.EvaluationError})
	got := means(totals, metrics.Success, "evaluator_score", "timeout_rate", "infrastructure_failure_rate",
		metrics.Time, metrics.Tokens, metrics.Cost)
	if diff := cmp.Diff([]string{"50%", "50%", "50%", "25%", "20 s", "100", "not measured"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMeterPluginAndMemoryFigures(t *testing.T) {
	run := passed(10, 100)
	run.Observations = record.Observations{ModelCallCount: new(4), ModelErrorCount: 1, ActiveSeconds: new(2.5)}
	run.Plugins = []record.PluginEvidence{
		{Enabled: true, Loaded: record.Evidence{Answer: record.Yes}, Used: record.Evidence{Answer: record.Unknown}},
	}
	run.Memory = &record.Memory{Writes: 3, Hit: new(true)}
	got := means(totalsOf(run), "model_call_count", "router_error_rate", "active_time", "plugin_loaded_rate",
		"plugin_used_rate", "knowledge_write_count", "knowledge_hit_rate")
	if diff := cmp.Diff([]string{"4", "25%", "2.5 s", "100%", "not measured", "3", "100%"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDeltas(t *testing.T) {
	got := map[string]float64{}
	for _, d := range totalsOf(passed(10, 750)).Deltas(totalsOf(passed(30, 1000),
		&record.Run{State: record.Failed, Timings: record.Timings{AgentSeconds: 10}})) {
		if d.Name != "difference" {
			got[d.Name] = *d.Value
		} else if d.Metric == metrics.Cost && d.Value != nil {
			t.Errorf("an unknown cost has the difference %v", *d.Value)
		}
	}
	if diff := cmp.Diff(map[string]float64{"delta_success": 0.5, "speedup": 2, "token_saving": 0.25}, got,
		cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestARecordOfThePythonTool(t *testing.T) {
	dir := t.TempDir()
	text := "\ufeff" + `{"run_uid": "run-1", "state": "completed", "evaluation": {"verdict": "passed"},
		"started_at": "2031-02-03T04:05:06+00:00", "finished_at": "2031-02-03T04:05:36+00:00",
		"observations": {"token_usage": {"input_tokens": 100, "cached_input_tokens": 40, "output_tokens": 20, "reasoning_output_tokens": 5, "total_tokens": 120}}}`
	if err := os.WriteFile(filepath.Join(dir, record.File), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	_, totals, err := metrics.Catalog().OfFiles([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"100%", "30 s", "120"},
		means(totals, metrics.Success, metrics.Time, metrics.Tokens)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFormat(t *testing.T) {
	for _, c := range []struct {
		unit  string
		value float64
		want  string
	}{
		{"ratio", 0.999, ">99%"}, {"ratio", 0.001, "<1%"}, {"ratio", 1, "100%"}, {"usd", 0, "$0.00"},
		{"usd", 0.00042, "$0.00042"},
		{"usd", 12.345, "$12.35"}, {"seconds", 0.0042, "4.2 ms"}, {"seconds", 100, "100 s"}, {"seconds", 150, "2.5 min"},
		{"seconds", 64800, "18 h"}, {"tokens", 1200, "1200"}, {"tokens", 45678, "45.7k"}, {"tokens", 2e6, "2M"},
	} {
		if got := metrics.Format(c.unit, &c.value); got != c.want {
			t.Errorf("%v %s = %q, want %q", c.value, c.unit, got, c.want)
		}
	}
}
