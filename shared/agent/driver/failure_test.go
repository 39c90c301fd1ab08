package driver_test

import (
	"context"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

// impatient cuts short the minutes that some clients spend on retries.
func (tr *trial) impatient(t *testing.T, c agenttest.Client) {
	switch c {
	case agenttest.Claude:
		tr.Sandbox.Env = []string{"CLAUDE_CODE_MAX_RETRIES=0"}
	case agenttest.Codex:
		tr.Args = []string{
			"-c", "model_providers.rigkit.request_max_retries=0", "-c", "model_providers.rigkit.stream_max_retries=0",
		}
	case agenttest.Gemini:
		write(t, tr.Sandbox.Home, map[string]string{".gemini/settings.json": `{"general": {"maxAttempts": 1}}`})
	default:
	}
}

func TestWaysOfFailing(t *testing.T) {
	const provider, own = transcript.InfrastructureError, transcript.Failed
	tests := map[string]struct {
		reply agenttest.Step
		want  transcript.Status
		but   map[agenttest.Client]transcript.Status
	}{
		"400": {reply: agenttest.Fail(400), want: provider},
		"401": {reply: agenttest.Fail(401), want: provider},
		"429": {reply: agenttest.Fail(429), want: provider},
		"500": {reply: agenttest.Fail(500), want: provider},
		"no credit": {reply: agenttest.Step{
			Status: 400, Error: "Your credit balance is too low to access the Anthropic API.",
		}, want: provider},
		"overload in a stream": {reply: agenttest.Step{Error: "Overloaded"}, want: provider},
		"overflow in a stream": { // Google sends no such event, and its client drops it unread
			reply: agenttest.Step{Error: "Your input exceeds the context window of this model."},
			want:  own, but: map[agenttest.Client]transcript.Status{agenttest.Gemini: provider},
		},
		"cut":      {reply: agenttest.Cut(), want: provider},
		"overflow": {reply: agenttest.Step{Overflow: true}, want: own},
		"empty": {reply: agenttest.Empty(), want: transcript.Completed, but: map[agenttest.Client]transcript.Status{
			agenttest.Copilot: own, agenttest.Gemini: own,
		}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
				tr := newTrial(t, c, agenttest.Steps(test.reply))
				tr.impatient(t, c)
				want, differs := test.but[c]
				if !differs {
					want = test.want
				}
				tr.run(t.Context(), t, want)
			})
		})
	}
}

func TestTalkOfFaultsIsNoFault(t *testing.T) {
	tr := newTrial(t, agenttest.Codex, agenttest.Sequence(
		agenttest.Cut(), // a fault that passes
		agenttest.Shell("echo 429 rate limit: connection refused >&2; exit 1"),
		agenttest.Say("API Error: 503, timed out"),
	))
	tr.run(t.Context(), t, transcript.Completed)
}

func TestClaudeStopsOfferingARefusedKey(t *testing.T) {
	tr := newTrial(t, agenttest.Claude, agenttest.Steps(agenttest.Fail(401)))
	tr.run(t.Context(), t, transcript.InfrastructureError)
	if n := len(tr.model.Requests()); n > 6 {
		t.Errorf("it asked %d times", n)
	}
}

func TestBlockedPromptIsNoSuccess(t *testing.T) {
	const block = `[{"hooks": [{"type": "command", "command": "echo no >&2; exit 2"}]}]`
	for _, c := range []agenttest.Client{agenttest.Claude, agenttest.Codex, agenttest.Gemini} {
		t.Run(string(c), func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, c, agenttest.Steps(agenttest.Say("done")))
			write(t, tr.Sandbox.Dir, map[string]string{
				".claude/settings.json": `{"hooks": {"UserPromptSubmit": ` + block + `}}`,
				".codex/hooks.json":     `{"hooks": {"UserPromptSubmit": ` + block + `}}`,
				".gemini/settings.json": `{"hooks": {"BeforeAgent": ` + block + `}}`,
			})
			tr.run(t.Context(), t, transcript.Failed)
		})
	}
}

func TestStoppedRunKeepsItsTokens(t *testing.T) {
	agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		tr := newTrial(t, c, func(r agenttest.Request) agenttest.Step {
			if r.Turn == 0 {
				return agenttest.Shell("sleep 1") // lets the client write its log
			}
			cancel()
			return agenttest.Hang()
		})
		got := tr.run(ctx, t, transcript.Cancelled)
		for _, step := range got.Steps {
			if strings.HasPrefix(step.Text, "model call failed") { // at a deadline, that would excuse the agent
				t.Errorf("being stopped passed for a fault: %s", step.Text)
			}
		}
		if diff := cmp.Diff(usageOf(1, 0), got.Usage); diff != "" {
			t.Errorf("usage (-want +got):\n%s", diff)
		}
	})
}

func TestCompactedConversationIsNoFailure(t *testing.T) {
	tr := newTrial(t, agenttest.OpenCode,
		agenttest.Sequence(agenttest.Shell("true"), agenttest.Step{Overflow: true}, agenttest.Say("done")))
	tr.run(t.Context(), t, transcript.Completed)
}
