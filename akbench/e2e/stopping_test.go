//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

// newContest returns a project of that many tasks, with agents that solve all of them (good and twin) or none (bad).
func newContest(t *testing.T, tasks int, variables ...string) *bench {
	b := newBench(t, "--no-examples")
	b.env = append(b.env, variables...)
	b.write(tinyTasks("", numbered(tasks)...) + `
-- descriptors/agents/scripts.yaml --
- {id: good, version: "1", agent: {adapter: command, command: [sh, -c, "echo solved > answer"]}}
- {id: twin, version: "1", agent: {adapter: command, command: [sh, -c, "echo solved >> answer"]}}
- {id: bad, version: "1", agent: {adapter: command, command: [sh, -c, "echo wrong > answer"]}}
`)
	return b
}

// concluded is the document of "experiment run" or "compare".
type concluded struct {
	analysis.Result
	Completed int
	Runs      []struct{}
	Error     struct{ Code, Message, Hint string }
}

func (b *bench) conclude(status int, args ...string) (c concluded) {
	b.t.Helper()
	b.json(&c, status, append([]string{"experiment"}, args...)...)
	return c
}

func wantText(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestAnEditThatBreaksEverythingIsStoppedAndStaysStopped(t *testing.T) {
	t.Parallel()
	b := newContest(t, 120)
	b.run(0, "experiment", "new", "e", "-a", "good", "-a", "bad", "--margin", "10")
	wantText(t, b.conclude(0, "run", "e", "--store", "--no-sandbox", "--only", "10").Status, "incomplete")

	first := b.conclude(1, "resume", "e", "--within", "10")
	wantText(t, first.Answer, "bad is worse than good", "It stopped after 24 of 720 runs, since the answer was in.")
	wantText(t, first.Status+" "+first.Error.Code, "stopped margin_not_shown")
	if first.Completed > 60 {
		t.Errorf("it made %d runs", first.Completed)
	}
	if again := b.conclude(0, "resume", "e"); len(again.Runs) > 0 || again.Answer != first.Answer {
		t.Errorf("resuming made %d runs, and said: %s", len(again.Runs), again.Answer)
	}
	wantText(t, b.conclude(1, "compare", "e", "--fail-on", "worse").Error.Code, "verdict_worse")
	b.run(0, "history", "verify")
}

func TestWorkersStopWithNobodyWatching(t *testing.T) {
	t.Parallel()
	b := newContest(t, 40, urlVariable+pgtest.URL(t))
	b.run(0, "experiment", "new", "e", "-a", "bad", "-a", "good")
	b.run(0, "experiment", "run", "e", "--store", "--no-sandbox", "--distributed", "--detach")
	for range 2 {
		b.elsewhere().start("worker", "--concurrency", "1", "--no-sandbox")
	}
	await(t, "the end", func() bool { s := b.standing(); return s.Status == "stopped" || s.Status == "complete" })
	wantText(t, b.conclude(0, "resume", "e").Answer, "good is better than bad", "It stopped after")
}

func TestAGatePassesOnlyOnceTheMarginIsShown(t *testing.T) {
	t.Parallel()
	b := newContest(t, 20)
	b.run(0, "experiment", "new", "e", "-a", "good", "-a", "twin", "--repetitions", "1")
	wantText(t, b.conclude(0, "run", "e", "--store", "--no-sandbox").Answer, "after 24 of 40 runs", "almost no chance")
	wantText(t, b.conclude(1, "compare", "e", "--within", "20").Error.Hint, "experiment resume")

	// A gate's margin reopens an experiment that had given up on finding a difference.
	wantText(t, b.conclude(0, "resume", "e", "--within", "20").Answer, "twin is as good as good within 20 points")
	wantText(t, b.conclude(1, "compare", "e", "--within", "10").Error,
		"margin_not_shown", "a loss of up to 16.8 points", "about 36 tasks")
	wantText(t, b.conclude(1, "compare", "e", "--within-cost", "10").Error.Code, "nothing_to_compare")
	for _, margin := range []string{"-1", "100", "NaN"} {
		b.conclude(2, "compare", "e", "--within", margin)
	}
}

func TestEarlierRunsChooseTheTasksOfASearchButNotOfAGate(t *testing.T) {
	onEachBackend(t, func(t *testing.T, variable func(testing.TB) string) {
		b := newContest(t, 16, variable(t))
		b.write(`-- descriptors/agents/some.yaml --
{id: some, version: "1", agent: {adapter: command, command: [sh, -c, "grep -q 'task-t1[0-9]' && echo solved > answer; true"]}}`)
		b.run(0, "experiment", "new", "pilot", "-a", "bad", "-a", "some", "--repetitions", "1", "--full")
		b.run(0, "experiment", "run", "pilot", "--store", "--no-sandbox")

		// Seven tasks told the arms apart, and a third of the other nine stay.
		wantText(t, b.run(0, "experiment", "new", "gain", "-a", "bad", "-a", "some", "--repetitions", "1"),
			"= 10 tasks", "from 16")
		wantText(t, b.conclude(1, "run", "gain", "--store", "--no-sandbox", "--within", "10").Error.Code, "tasks_chosen")
		wantText(t, b.conclude(0, "run", "gain", "--store", "--no-sandbox").Answer, "better", "tasks chosen from 16")
		wantText(t, b.conclude(1, "compare", "gain", "--within", "10").Error.Code, "tasks_chosen")
		wantText(t, b.run(0, "experiment", "new", "all", "-a", "bad", "-a", "some", "--all-tasks"), "= 16 tasks")
		wantText(t, b.run(0, "experiment", "new", "gate", "-a", "bad", "-a", "some", "--margin", "10"),
			"= 16 tasks", "(from past runs)", "which is 20 more", "--store --within 10")
	})
}

func TestAPlanSaysWhatABudgetCanAnswer(t *testing.T) {
	t.Parallel()
	b := newContest(t, 120)
	b.run(0, "experiment", "new", "e", "-a", "good", "-a", "twin", "--sample", "3", "--repetitions", "1")
	var plan struct {
		Detectable *float64 `json:"detectable_difference"`
		Tasks      []string
		Proposal   experiment.Proposal
	}
	b.json(&plan, 0, "experiment", "plan", "e", "--detect", "20", "--max-cost", "300")
	if p := plan.Proposal; plan.Detectable != nil || !p.CanAnswer || p.CostUSD > 300 || *p.Difference > 0.2 {
		t.Errorf("three tasks detect %v, and the proposal is %+v", plan.Detectable, p)
	}
	wantText(t, b.run(0, "experiment", "plan", "e", "--detect", "20", "--max-cost", "300", "--run-cost", "10"),
		"$300.00 cannot find a difference of 20 points", "dataset.sample: 15", "in cost or tokens")
	wantText(t, b.run(0, "experiment", "plan", "e", "--detect", "5"), "These 120 tasks cannot", "mine ")
	b.run(2, "experiment", "plan", "e", "--detect", "0.1")

	// A stored sample stays as it was when there are more tasks to draw from.
	b.run(0, "experiment", "run", "e", "--store", "--no-sandbox", "--only", "2")
	b.write(tinyTasks("", "later-1", "later-2"))
	wantText(t, b.conclude(0, "resume", "e").Status, "complete")
}
