package driver_test

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestMain(m *testing.M) {
	agenttest.Isolate()
	agenttest.UseClients()
	for _, name := range driver.Names() {
		clients[name], _ = driver.Lookup(name)
	}
	os.Exit(m.Run())
}

// clients are shared, so that each is asked for its version once.
var clients = map[string]*driver.Client{}

// trial is a real client in the real sandbox, whose only network is a scripted model.
type trial struct {
	driver.Request
	client *driver.Client
	model  *agenttest.Server
}

func newTrial(t *testing.T, c agenttest.Client, script agenttest.Script) *trial {
	t.Helper()
	c.Require(t)
	tr := &trial{client: clients[string(c)], model: agenttest.NewServer(t, script)}
	server, _ := url.Parse(tr.model.URL)
	port, _ := strconv.Atoi(server.Port())
	tr.Prompt = "do the task"
	tr.Sandbox = sandbox.Spec{
		Dir: t.TempDir(), Home: t.TempDir(), Limits: sandbox.Limits{Time: 4 * time.Minute},
		Bridges: []sandbox.Bridge{{Port: port, Network: "tcp", Address: server.Host}},
	}
	if c == agenttest.Gemini {
		tr.Model = "gemini-2.5-pro"
	}
	var err error
	if tr.Access, err = tr.client.Access(getenv(tr.model.Env(t, tr.Sandbox.Home)...), tr.Model); err != nil {
		t.Fatal(err)
	}
	return tr
}

func getenv(pairs ...string) func(string) string {
	return func(name string) string {
		for _, pair := range pairs {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

func newSandbox(t *testing.T) sandbox.Sandbox {
	t.Helper()
	box, err := host.New(t.Context())
	if err != nil {
		clitest.Missing(t, err.Error())
	}
	return box
}

func (tr *trial) run(ctx context.Context, t *testing.T, want transcript.Status) transcript.Result {
	t.Helper()
	var output sandbox.Tail
	tr.Stdout = &output
	result, err := tr.client.Run(ctx, newSandbox(t), tr.Request)
	if err != nil {
		t.Fatal(err)
	}
	if result.Status != want || (result.Error == "") != (want == transcript.Completed) {
		t.Fatalf("status %s (%s), want %s; the output ended:\n%s", result.Status, result.Error, want, output.String())
	}
	return result
}

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
}

// usageOf returns the tokens of that many scripted replies.
func usageOf(replies, reasoning int64) *transcript.Usage {
	return &transcript.Usage{
		Input: replies * agenttest.InputTokens, CacheRead: replies * agenttest.CachedTokens,
		Output: replies*agenttest.OutputTokens - reasoning, Reasoning: reasoning,
	}
}

func TestEachClientReportsItsWork(t *testing.T) {
	agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
		tr := newTrial(t, c, agenttest.Steps(
			agenttest.Write("a.txt", "written\n"),
			agenttest.Shell("task-tool a.txt"),
			agenttest.Step{Say: "all done", Reasoning: 5},
		))
		tools := t.TempDir()
		write(t, tools, map[string]string{"task-tool": "#!/bin/sh\ntr a-z A-Z <$1"})
		tr.Sandbox.Path, tr.Sandbox.ReadOnly = []string{tools}, []string{tools}
		var streamed []transcript.StepKind
		tr.OnStep = func(s transcript.Step) { streamed = append(streamed, s.Kind) }
		got := tr.run(t.Context(), t, transcript.Completed)

		if diff := gocmp.Diff(usageOf(3, 5), got.Usage); diff != "" {
			t.Errorf("usage (-want +got):\n%s", diff)
		}
		if got.Usage != nil && transcript.Sum(got.Charges) != *got.Usage {
			t.Errorf("the charges %+v do not add up to the usage", got.Charges)
		}
		calls := slices.DeleteFunc(slices.Clone(got.Charges), func(c transcript.Charge) bool { return c.Summed })
		if onlyTotals := c == agenttest.Claude || c == agenttest.Copilot; !onlyTotals && len(calls) != 3 {
			t.Errorf("the charges %+v do not show each call", got.Charges)
		}
		want := []transcript.StepKind{
			transcript.StepToolCall, transcript.StepToolResult, transcript.StepToolCall, transcript.StepToolResult,
			transcript.StepMessage,
		}
		if diff := gocmp.Diff(want, streamed); diff != "" {
			t.Fatalf("steps (-want +got):\n%s\n%v", diff, got.Steps)
		}
		if shell := got.Steps[4]; !strings.Contains(shell.Text, "WRITTEN") || got.ToolCalls[shell.Tool] != 1 {
			t.Errorf("the shell's result is %+v, among %v", shell, got.ToolCalls)
		}
		first := tr.model.First(t)
		if got.FinalMessage != "all done" || got.Model != first.Model || got.SessionID == "" ||
			got.Version != c.Version() {
			t.Errorf("message %q, model %q, session %q, version %q", got.FinalMessage, got.Model,
				got.SessionID, got.Version)
		}
		if priced := got.CostUSD != nil && *got.CostUSD > 0; priced != (c == agenttest.Claude) {
			t.Errorf("cost %v", got.CostUSD)
		}
		web := func(tool string) bool { return strings.Contains(strings.ToLower(tool), "web") }
		if slices.ContainsFunc(first.Tools, web) || first.Count("WebSearch\n") > 0 {
			t.Errorf("a web tool is on offer: %v", first.Tools)
		}
	})
}

func TestEndpointInEachProtocol(t *testing.T) {
	agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
		for _, protocol := range clients[string(c)].Protocols {
			tr := newTrial(t, c, agenttest.Steps(agenttest.Shell("env"), agenttest.Say("done")))
			tr.Model, tr.Endpoint = "local/model:7b", &driver.Endpoint{
				URL: tr.model.URL, Protocol: protocol, ContextWindow: 100_000,
			}
			if protocol == driver.GenerateContent {
				tr.Model = "local-model"
			}
			got := tr.run(t.Context(), t, transcript.Completed)

			last := tr.model.Last(t)
			if string(last.Protocol) != string(protocol) || last.Model != tr.Model || last.Count(agenttest.Key) > 0 {
				t.Errorf("%s: asked for %q in %s, and saw the user's key %d times", protocol, last.Model, last.Protocol,
					last.Count(agenttest.Key))
			}
			if diff := gocmp.Diff(usageOf(2, 0), got.Usage); diff != "" || got.CostUSD != nil {
				t.Errorf("%s: cost %v, usage (-want +got):\n%s", protocol, got.CostUSD, diff)
			}
		}
	})
}

func TestOpenCodeLeavesNoTraceOfItsOwn(t *testing.T) {
	tr := newTrial(t, agenttest.OpenCode, agenttest.Steps(agenttest.Say("done")))
	const config = "{\n  \"instructions\": []\n}\n"
	write(t, tr.Sandbox.Dir, map[string]string{"opencode.json": config, ".opencode/notes.md": "x"})
	tr.run(t.Context(), t, transcript.Completed)

	got, _ := os.ReadFile(filepath.Join(tr.Sandbox.Dir, "opencode.json"))
	entries, _ := os.ReadDir(filepath.Join(tr.Sandbox.Dir, ".opencode"))
	if string(got) != config || len(entries) != 1 {
		t.Errorf("opencode.json = %q, .opencode holds %v", got, entries)
	}
}

func TestOpenCodeUsesAVendorsOwnVariables(t *testing.T) {
	for model, variables := range map[string][2]string{
		"anthropic/claude-sonnet-4-5": {"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"},
		"google/gemini-2.5-pro":       {"GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"},
	} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, agenttest.OpenCode, agenttest.Steps(agenttest.Say("done")))
			var err error
			tr.Model = model
			if tr.Access, err = tr.client.Access(getenv(variables[0]+"="+agenttest.Key, variables[1]+"="+tr.model.URL),
				model); err != nil {
				t.Fatal(err)
			}
			if got := tr.run(t.Context(), t, transcript.Completed); got.CostUSD == nil {
				t.Error("no cost for a model whose price it knows")
			}
		})
	}
}

func TestEffortReachesTheModel(t *testing.T) {
	for client, model := range map[agenttest.Client]string{
		agenttest.Claude: "", agenttest.Codex: "", agenttest.Copilot: "gpt-5.4", agenttest.OpenCode: "local",
	} {
		t.Run(string(client), func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, client, agenttest.Steps(agenttest.Say("done")))
			tr.Model, tr.Effort = model, "low"
			tr.Endpoint = &driver.Endpoint{URL: tr.model.URL, Protocol: tr.client.Protocols[0]}
			tr.run(t.Context(), t, transcript.Completed)
			if !strings.Contains(string(tr.model.First(t).Body), `effort":"low"`) {
				t.Error("the request has no such effort")
			}
		})
	}
}
