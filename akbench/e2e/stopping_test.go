package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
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
