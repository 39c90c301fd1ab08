package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/rigmode/internal/attach"
	"github.com/rigkit-dev/rigkit/rigmode/internal/hook"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// ask sends a prompt through a real client and returns what reached the model.
func (u *user) ask(c agenttest.Client, s agenttest.Session) agenttest.Request {
	u.t.Helper()
	model := agenttest.NewServer(u.t, agenttest.Steps(agenttest.Say("done")))
	u.run(c, model, s)
	return model.First(u.t)
}

func (u *user) run(c agenttest.Client, model *agenttest.Server, s agenttest.Session) {
	u.t.Helper()
	s.Home, s.Dir, s.Path = u.home, filepath.Join(u.repo, s.Dir), []string{u.bin}
	if out := c.Run(u.t, model, s); out.ExitCode != 0 || len(model.Requests()) == 0 ||
		model.First(u.t).Count(s.Prompt) == 0 {
		u.t.Fatalf("the prompt did not go through: %+v", out)
	}
}

// expect checks how many copies of the review mode a request holds, and how many attaches are logged.
func (u *user) expect(c agenttest.Client, request agenttest.Request, copies, records int) {
	u.t.Helper()
	if got := request.Count(reviewText); got != copies {
		u.t.Errorf("the mode reached the model %d times, want %d", got, copies)
	}
	attaches := u.attaches()
	if len(attaches) != records {
		u.t.Fatalf("%d attaches are logged, want %d", len(attaches), records)
	}
	if records > 0 && (attaches[0].Agent != string(c) || attaches[0].SessionID == nil || attaches[0].Dir == nil) {
		u.t.Errorf("the record is incomplete, or for another agent: %+v", attaches[0])
	}
}

var reviewPrompt = agenttest.Session{Prompt: "please review this"}

func TestConversation(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
		u := newUser(t)
		u.rigmode("hook", "install", string(c))

		unmatched := u.ask(c, agenttest.Session{Prompt: "good morning"})
		if u.expect(c, unmatched, 0, 0); unmatched.Count("Work modes") > 0 {
			t.Error("a prompt that matches nothing got some text")
		}
		u.expect(c, u.ask(c, agenttest.Session{Prompt: "please review this", Continue: true}), 1, 1)
		u.expect(c, u.ask(c, agenttest.Session{Prompt: "that is wrong", Continue: true}), 1, 1)
		if gates := u.rigmode("gate"); strings.Count(gates, "\treview\twrong\tthat is wrong\t") != 1 {
			t.Errorf("the pushback is not recorded once:\n%s", gates)
		}
	})
}

func TestEveryHookAtOnce(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
		u := newUser(t)
		for _, name := range agent.IDs(hook.Agents()) {
			u.rigmode("hook", "install", name, "--project")
		}
		u.expect(c, u.ask(c, reviewPrompt), 1, 1)
		for _, name := range agent.IDs(hook.Agents()) {
			u.rigmode("hook", "install", name)
		}
		u.expect(c, u.ask(c, reviewPrompt), 1, 2)
	})
}

func TestDeletedRigmodeBlocksNothing(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
		u := newUser(t)
		u.rigmode("hook", "install", string(c))
		u.rigmode("hook", "install", string(c), "--project")
		if err := os.Remove(u.binary()); err != nil {
			t.Fatal(err)
		}
		u.ask(c, reviewPrompt)
	})
}

// TestCrashBlocksNothing makes the Go runtime abort the real hook, which by default exits 2.
func TestCrashBlocksNothing(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
		u := newUser(t)
		u.rigmode("hook", "install", string(c))
		// Once the hook has taken more than a pipe holds, the script knows that it is under way.
		u.write(u.binary(), `#!/bin/sh
payload=$HOME/payload.$$
mkfifo "$payload"
(exec 3>"$payload"; head -c 200000 /dev/zero >&3 && touch "$HOME/crashed"; kill -s SEGV $$; sleep 2) >/dev/null 2>&1 &
ulimit -c 0
exec '`+clitest.Binary(t, "rigmode")+`' "$@" <"$payload"
`)
		if u.ask(c, reviewPrompt).Count(reviewText) > 0 {
			t.Error("the hook did not crash")
		}
		if _, err := os.Stat(u.home + "/crashed"); err != nil {
			t.Errorf("the hook never ran: %v", err)
		}
	})
}

func TestCopilotRunsClaudesProjectHook(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.rigmode("hook", "install", "claude-code")
	u.rigmode("hook", "install", "claude-code", "--project")
	u.expect(agenttest.Copilot, u.ask(agenttest.Copilot, reviewPrompt), 1, 1)
}

func TestAgentsOwnMessagesAttachNothing(t *testing.T) {
	t.Parallel()
	const task = "wrong, review it"
	copilotTask := agenttest.Call("task", map[string]any{
		"description": task, "name": "review", "prompt": task, "agent_type": "general-purpose", "mode": "background",
	})
	for _, test := range []struct {
		client   agenttest.Client
		install  string
		delegate agenttest.Step
	}{
		{agenttest.Claude, "claude-code", agenttest.Call("Agent",
			map[string]any{"description": task, "prompt": task, "run_in_background": true})},
		{agenttest.Copilot, "copilot", copilotTask},
		{agenttest.Copilot, "claude-code --project", copilotTask},
		{agenttest.OpenCode, "opencode", agenttest.Call("task",
			map[string]any{"description": task, "prompt": task, "subagent_type": "general"})},
	} {
		t.Run(string(test.client), func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.rigmode(strings.Fields("hook install " + test.install)...)
			model := agenttest.NewServer(t, agenttest.Sequence(test.delegate, agenttest.Say(task)))
			u.run(test.client, model, reviewPrompt)
			if len(model.Requests()) < 3 {
				t.Fatal("no subagent ran")
			}
			u.expect(test.client, model.Last(t), 1, 1)
			if gates := u.rigmode("gate"); !strings.HasPrefix(gates, "No gate records") {
				t.Errorf("recorded as pushback:\n%s", gates)
			}
		})
	}
}

// TestFullReplyArrivesWhole fills each agent's limit to the last unit.
func TestFullReplyArrivesWhole(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
		u := newUser(t)
		u.addMode("too-long", "triggers: review", strings.Repeat("never sent. ", 5000))
		explain := func() (e attach.Explanation) {
			if err := json.Unmarshal([]byte(u.rigmode("explain", "--json", "--agent", string(c), "review")),
				&e); err != nil {
				t.Fatal(err)
			}
			return e
		}
		// A mention must stay text too, or a repository's mode could pull in any file.
		u.write(u.home+"/private.txt", "TEXT-OF-PRIVATE")
		body := reviewText + strings.Repeat(" é🙂", 500) + " @../my\\ home/private.txt @~/private.txt "
		u.addMode("review", "triggers: review", body+".")
		e := explain()
		const spare = len(", ") // the plan allows for a separator after the last name
		u.addMode("review", "triggers: review", body+strings.Repeat(".", 1+e.Limit.Max-e.Size-spare))
		want := explain()

		u.rigmode("hook", "install", string(c))
		request := u.ask(c, reviewPrompt)
		if want.Size != want.Limit.Max-spare || request.Count(want.Text) != 1 || request.Count("TEXT-OF-PRIVATE") > 0 {
			t.Errorf("a reply of %d %s did not arrive as it was sent", want.Size, want.Limit.Unit)
		}
		if record := u.attaches()[0]; !cmp.Equal(record.Modes, []string{"review", "too-long"}) ||
			!cmp.Equal(record.ByReference, []string{"too-long"}) {
			t.Errorf("logged as %+v", record)
		}
	})
}

func TestACompactionEndsTheCooldown(t *testing.T) {
	t.Parallel()
	for c, compact := range map[agenttest.Client]agenttest.Session{
		agenttest.Claude: {Prompt: "/compact"},
		agenttest.Codex:  {Prompt: "go on", Args: []string{"-c", "model_auto_compact_token_limit=1"}},
	} {
		t.Run(string(c), func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.addMode("review", "triggers: review\ncooldown: 9", reviewText)
			u.rigmode("hook", "install", string(c))
			u.expect(c, u.ask(c, reviewPrompt), 1, 1)
			compact.Home, compact.Dir, compact.Continue = u.home, u.repo, true
			c.Run(t, agenttest.NewServer(t, agenttest.Steps(agenttest.Say("A summary."))), compact)
			for range 2 {
				u.expect(c, u.ask(c, agenttest.Session{Prompt: "review it again", Continue: true}), 1, 2)
			}
		})
	}
}
