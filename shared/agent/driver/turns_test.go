package driver_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

// startHook would make Gemini forget the first prompt.
const startHook = `{"hooks": {"SessionStart": [{"hooks": [{"type": "command",
	"command": "echo '{\"hookSpecificOutput\": {\"additionalContext\": \"from the hook\"}}'"}]}]}}`

func TestEachClientHoldsAConversation(t *testing.T) {
	agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
		tr := newTrial(t, c, agenttest.Sequence(
			agenttest.Shell("echo one >notes"), agenttest.Say("first answer"),
			agenttest.Shell("echo two >>notes; paste -s -d+ notes"), agenttest.Say("second answer"),
		))
		tr.Prompt, tr.FollowUps = "the opening request", []string{"--the follow-up"}
		write(t, tr.Sandbox.Dir, map[string]string{".gemini/settings.json": startHook})
		got := tr.run(t.Context(), t, transcript.Completed)

		last := tr.model.Last(t)
		for _, said := range []string{"the opening request", "first answer", "--the follow-up", "one+two"} {
			if last.Count(said) != 1 {
				t.Errorf("the model's last request holds %q %d times", said, last.Count(said))
			}
		}
		if c == agenttest.Gemini && last.Count("from the hook") == 0 {
			t.Error("the hook did not run")
		}
		if first := tr.model.First(t); first.Model != last.Model || !slices.Equal(first.Tools, last.Tools) {
			t.Errorf("the turns differ: %s with %v, then %s with %v", first.Model, first.Tools, last.Model, last.Tools)
		}
		if diff := cmp.Diff(usageOf(4, 0), got.Usage); diff != "" || transcript.Sum(got.Charges) != *got.Usage {
			t.Errorf("charges %+v; usage (-want +got):\n%s", got.Charges, diff)
		}
		if c == agenttest.Claude {
			single := newTrial(t, c, agenttest.Steps(agenttest.Say("done"))).run(t.Context(), t, transcript.Completed)
			if got.CostUSD == nil || math.Abs(*got.CostUSD-4**single.CostUSD) > 1e-9 {
				t.Errorf("four replies cost %v, and one %v", got.CostUSD, *single.CostUSD)
			}
		}
		wantTwoTurns(t, got)
	})
}

func wantTwoTurns(t *testing.T, got transcript.Result) {
	t.Helper()
	var kinds, calls []string
	for _, step := range got.Steps {
		if kinds = append(kinds, string(step.Kind)); step.Kind == transcript.StepToolCall {
			calls = append(calls, step.CallID)
		}
	}
	if want := strings.Repeat("prompt tool_call tool_result message ", 2); strings.Join(kinds, " ")+" " != want {
		t.Fatalf("the steps are %v", got.Steps)
	}
	if got.FinalMessage != "second answer" || got.ToolCalls[got.Steps[1].Tool] != 2 || calls[0] == calls[1] {
		t.Errorf("message %q, calls %v with ids %v", got.FinalMessage, got.ToolCalls, calls)
	}
}

func TestACommandIsToldTheConversation(t *testing.T) {
	converse := func(script string, limit time.Duration) transcript.Result {
		result, err := driver.Command([]string{"sh", "-c", script}).Run(t.Context(), newSandbox(t), driver.Request{
			Prompt: "first", FollowUps: []string{"second", "third"},
			Sandbox: sandbox.Spec{Dir: t.TempDir(), Home: t.TempDir(), Limits: sandbox.Limits{Time: limit}},
		})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	got := converse(`grep -x -e first -e second -e third -e 'heard.*' | tr -d '\n' | sed 's/^/heard /'`, 0)
	if want := "heard firstheard firstsecondheard firstheard firstsecondthird"; got.FinalMessage != want {
		t.Errorf("the last message is %q", got.FinalMessage)
	}
	got = converse("mkdir once", 0)
	if got.Status != transcript.Failed || !strings.HasPrefix(got.Error, "in turn 2 of 3") || len(got.Prompts()) != 2 {
		t.Errorf("%s (%s) after %v", got.Status, got.Error, got.Prompts())
	}
	if got = converse("sleep 0.8", 2*time.Second); got.Status != transcript.Timeout {
		t.Errorf("the time limit does not cover all turns: %s (%s)", got.Status, got.Error)
	}
}
