package analysis_test

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// outcome is the verdict on success, and the code with which --fail-on worse fails.
func outcome(r *analysis.Result) string {
	code := "passes"
	if err := must.Value(analysis.NewGate(analysis.GateOptions{FailOn: []string{"worse"}})).Check(r); err != nil {
		code = exitcode.Describe(err).Code
	}
	return string(r.Of(metrics.Success)[0].Verdict) + ", " + code
}

// scripted gives each task of the two arms a letter: a pass, a failure, a fault (x), a
// pass on a retry within the run (r), or a fault and then a pass when resumed (R).
func scripted(before, after string) design {
	letter := func(r *run, task int) byte { return map[string]string{"old": before, "new": after}[r.AgentID][task] }
	return design{
		tasks: len(before),
		play: func(r *run, task int) {
			switch letter(r, task) {
			case 'f':
				historytest.Fail(r)
			case 'x', 'R':
				historytest.Fault(r)
			case 'r':
				r.Retries = 1
			}
		},
		resume: func(r *run, task int) {
			if letter(r, task) == 'x' {
				historytest.Fault(r)
			}
		},
	}
}

func TestAVerdictMustSurviveOneArmsFaults(t *testing.T) {
	for name, c := range map[string]struct{ old, new, want string }{
		"failures resumed until they pass": {"ppffffffff", "ppRRRRRRRR", "inconclusive, passes"},
		"failures retried within the run":  {"ppffffffff", "pprrrrrrrr", "inconclusive, passes"},
		"four are enough":                  {"ppffffff", "pppprrrr", "inconclusive, passes"},
		"better even so":                   {"ffffffffff", "ppppppRRRR", "better, passes"},
		"a stray fault":                    {"ffffff", "pppppR", "better, passes"},
		"an outage that hit both arms":     {"RRRRffffff", "rrrrpppppp", "better, passes"},
		"faults that hide worse":           {"pppppppp", "ppxxxxxx", "inconclusive, verdict_withheld"},
		"retries that hide worse":          {"pppppppp", "ppRRRrrr", "inconclusive, verdict_withheld"},
		"the baseline's retries":           {"ppRRRRRR", "ppffffff", "inconclusive, verdict_withheld"},
		"worse even so":                    {"pppppppppp", "ffffffxxxx", "worse, verdict_worse"},
		"a missing run that could decide":  {"pppppppp", "ppfffffx", "inconclusive, verdict_withheld"},
		"a missing run that could not":     {"pppppppp", "pppppffx", "inconclusive, passes"},
	} {
		check(t, name, outcome(scripted(c.old, c.new).result(t)), c.want)
	}
}

func TestRetriedFaultsAreReported(t *testing.T) {
	r := scripted("ppffffffff", "ppRRRRrrrr").result(t)
	check(t, "faults", []int{r.Arms[0].Faults, r.Arms[1].Faults}, []int{0, 8})
	wantWarning(t, r, "In new, 8 runs got a result only on a later try")
	if !strings.Contains(r.Answer, "new met clearly more faults") {
		t.Errorf("answer: %s", r.Answer)
	}
}

func TestAGateFailsOnAnExperimentThatStoppedTooSoonToTell(t *testing.T) {
	check(t, "two of twenty tasks", outcome(design{tasks: 20, only: 4, play: func(*run, int) {}}.result(t)),
		"inconclusive, verdict_withheld")
}

func TestNoVerdictRestsOnMixedGradingRules(t *testing.T) {
	const stands, withheld = "better, passes", "unverified, verdict_unverified"
	for name, c := range map[string]struct {
		earlier int // of 12 tasks
		rules   int
		state   record.State
		status  transcript.Status
		want    string
		warning string
	}{
		"all earlier":              {12, 1, record.Completed, transcript.Completed, stands, "decided 24 runs"},
		"too few to matter":        {1, 1, record.Completed, transcript.Completed, stands, "experiment regrade e@1"},
		"enough to matter":         {3, 1, record.Completed, transcript.Completed, withheld, "experiment regrade e@1"},
		"by the second rules":      {3, 2, record.Completed, transcript.Completed, withheld, "decided 6 runs"},
		"work that was lost":       {3, 1, record.Failed, transcript.Completed, withheld, "cannot be regraded"},
		"a little work was lost":   {1, 1, record.Failed, transcript.Completed, stands, "cannot be regraded"},
		"work that is refused now": {3, 2, record.Failed, transcript.Completed, stands, ""},
		"a crash is the same":      {3, 1, record.Failed, transcript.Failed, stands, "counted 6 runs as crashed"},
		"so is a timeout":          {3, 1, record.Timeout, transcript.Timeout, stands, ""},
	} {
		r := design{tasks: 12, play: func(r *run, task int) {
			if oldFails(r, task); task < c.earlier {
				r.GradingRules, r.State, r.AgentStatus = c.rules, c.state, c.status
			}
		}}.result(t)
		check(t, name, outcome(r), c.want)
		wantWarning(t, r, c.warning)
	}
}

func TestTwoVersionsOfAPluginNeedTheirDifferenceSeen(t *testing.T) {
	for seenIn, want := range map[string]string{
		"": "unverified, verdict_unverified", "old": "better, passes", "new": "better, passes",
	} {
		r := design{tasks: 6, play: func(r *run, task int) {
			oldFails(r, task)
			other := map[string]string{"old": "new", "new": "old"}[r.AgentID]
			r.Plugins = []record.PluginEvidence{{ID: other}, {
				ID: r.AgentID, Enabled: true, Loaded: record.Evidence{Answer: record.Yes},
				Differences: []record.Difference{{From: other, Seen: r.AgentID == seenIn && task == 3}},
			}}
		}}.result(t)
		check(t, "seen in "+seenIn, outcome(r), want)
	}
}
