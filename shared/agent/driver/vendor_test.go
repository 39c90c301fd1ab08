package driver_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

func TestCopilotWithARefusedToken(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, agenttest.Copilot, nil)
	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message":"Bad credentials"}`, http.StatusUnauthorized)
	}))
	defer github.Close()
	address, _ := url.Parse(github.URL)
	port, _ := strconv.Atoi(address.Port())
	tr.Sandbox.Bridges = []sandbox.Bridge{{Port: port, Network: "tcp", Address: address.Host}}
	tr.Access = driver.Access{Env: map[string]string{
		"COPILOT_GITHUB_TOKEN": "github_pat_dummy", "GH_HOST": address.Host,
		"COPILOT_DEBUG_GITHUB_API_URL": github.URL, "COPILOT_API_URL": github.URL,
	}}
	if got := tr.run(t.Context(), t, transcript.InfrastructureError); !strings.Contains(got.Error, "Error: ") {
		t.Errorf("the cause is missing from %q", got.Error)
	}
}

func TestOpenCodeWithAnUnknownModel(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, agenttest.OpenCode, nil)
	tr.Model = "scripted/no-such-model"
	if got := tr.run(t.Context(), t, transcript.InfrastructureError); !strings.Contains(got.Error, tr.Model) {
		t.Errorf("the cause is missing from %q", got.Error)
	}
}

func TestAnotherModelThatAnswersIsNamed(t *testing.T) {
	agenttest.Each(t, func(t *testing.T, c agenttest.Client) {
		if c == agenttest.Copilot {
			return // It keeps that name nowhere, not even in its telemetry.
		}
		tr := newTrial(t, c, agenttest.Steps(agenttest.Step{Say: "done", Model: "cheaper-1"}))
		if got := tr.run(t.Context(), t, transcript.Completed); got.Model != "cheaper-1" {
			t.Errorf("the model is %q, and the steps are %+v", got.Model, got.Steps)
		}
	})
}

func TestOpenCodesSubagentsAreCounted(t *testing.T) {
	t.Parallel()
	delegate := agenttest.Call("task", map[string]any{"description": "look", "prompt": "look", "subagent_type": "general"})
	tr := newTrial(t, agenttest.OpenCode, agenttest.Sequence(delegate, agenttest.Say("done")))
	got := tr.run(t.Context(), t, transcript.Completed)
	if len(tr.model.Requests()) != 3 || len(got.Charges) != 3 || got.Usage.Total() != 3*got.Charges[0].Usage.Total() {
		t.Errorf("%d requests were counted as %+v, in all %+v", len(tr.model.Requests()), got.Charges, got.Usage)
	}
	if cut := got.WithOpenCodeSubagents("calls\n{}\n"); cut.Usage != nil || cut.CostUSD != nil {
		t.Errorf("half an answer gives %+v", cut.Usage)
	}
}

func TestRetriesWithoutAnEventAreSeen(t *testing.T) {
	for _, c := range []agenttest.Client{agenttest.Gemini, agenttest.OpenCode} {
		t.Run(string(c), func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			tr := newTrial(t, c, agenttest.Sequence(agenttest.Fail(503), agenttest.Hang()))
			tr.OnStep = func(s transcript.Step) {
				if strings.HasPrefix(s.Text, "model call failed") {
					cancel()
				}
			}
			tr.run(ctx, t, transcript.Cancelled)
		})
	}
}

func TestClaudeAtAnEndpoint(t *testing.T) {
	for _, test := range []struct {
		model, asks      string
		listed, searches bool
	}{
		{model: "sonnet", asks: "claude-sonnet-", searches: true},
		{model: "anthropic/claude-opus-4.6", asks: "anthropic/claude-opus-4.6", searches: true},
		{model: "sonnet", listed: true, asks: "sonnet"},
		{model: "qwen3:8b", asks: "qwen3:8b"},
	} {
		t.Run(test.asks, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, agenttest.Claude, agenttest.Steps(agenttest.Shell("env"), agenttest.Say("done")))
			tr.Model = test.model
			tr.Endpoint = &driver.Endpoint{URL: tr.model.URL, Protocol: driver.Messages, ListsModel: test.listed}
			tr.run(t.Context(), t, transcript.Completed)
			last := tr.model.Last(t)
			searches := last.Count("ENABLE_TOOL_SEARCH=true") > 0 && slices.Contains(last.Tools, "ToolSearch")
			if !strings.HasPrefix(last.Model, test.asks) || searches != test.searches {
				t.Errorf("it asked for %s, with the tools %v", last.Model, last.Tools)
			}
		})
	}
}

func TestCopilotReachesItsEnterprise(t *testing.T) {
	for host, allowed := range map[string]bool{"acme.ghe.com": true, "https://Acme.ghe.com/": true, "github.com": false} {
		access, err := clients["copilot"].Access(getenv("COPILOT_GITHUB_TOKEN=token", "GH_HOST="+host), "")
		if err != nil || slices.Contains(access.Hosts, "*.acme.ghe.com") != allowed ||
			slices.Contains(access.Hosts, "api.github.com") == allowed {
			t.Errorf("%s: %v, %v", host, access.Hosts, err)
		}
	}
}

func TestModelNames(t *testing.T) {
	for _, test := range []struct {
		asked, answered string
		same, selects   bool
	}{
		{"anthropic/claude-opus-4.6", "anthropic/claude-4.6-opus-20260205", true, true},
		{"claude-sonnet-4.5", "claude-sonnet-4-5@20250929", true, true},
		{"claude-opus-4-6[1m]", "claude-opus-4-6", true, true},
		{"gemini-3.1-pro-preview", "gemini-3.1-pro-preview-customtools", true, true},
		{"gpt-5", "gpt-5-2025-08-07", true, true},
		{"us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5-20251001", true, true},
		{"claude-haiku-4-5", "us-gov.anthropic.claude-haiku-4-5-20251001-v1:0", true, true},
		{"arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-6-v1[1m]", "claude-opus-4-6", true, true},
		{"claude-haiku-4-5@20251001", "claude-haiku-4-5-20251001", true, true},
		{"publishers/google/models/gemini-2.5-pro", "gemini-2.5-pro", true, true},
		{"sonnet", "global.anthropic.claude-sonnet-5", false, true},
		{"us.anthropic.claude-opus-5", "claude-sonnet-5", false, false},
		{"sonnet", "claude-sonnet-5", false, true},
		{"flash-lite", "gemini-3.5-flash-lite", false, true},
		{"auto", "gpt-5", false, true},
		{"", "gpt-5", false, true},
		{"opus", "claude-sonnet-5", false, false},
		{"gemini-3.5-flash", "gemini-3.8-flash", false, false},
		{"gemini-3.5-flash", "gemini-3.5-flash-lite", false, false},
		{"claude-opus-4-5", "claude-opus-5-4", false, false},
		{"claude-opus-4", "claude-opus-4-1", false, false},
		{"gpt-4o-2024-05-13", "gpt-4o-2024-08-06", false, false},
	} {
		same, selects := driver.SameModel(test.asked, test.answered), driver.Selects(test.asked, test.answered)
		if same != test.same || selects != test.selects {
			t.Errorf("%+v: same %v, selects %v", test, same, selects)
		}
	}
}

func TestKindsOfProviderError(t *testing.T) {
	type kind struct{ overflow, account bool }
	for problem, want := range map[string]kind{
		`{"code":"context_length_exceeded"}`:                            {overflow: true},
		"This model's maximum context length is 8192 tokens":            {overflow: true},
		"request (9000 tokens) exceeds the available context size":      {overflow: true},
		"input length and `max_tokens` exceed context limit":            {overflow: true},
		"Your credit balance is too low":                                {account: true},
		"You have reached your specified API usage limits":              {account: true},
		"API key expired. Please renew the API key.":                    {account: true},
		`Request too large: tokens per minute, "rate_limit_exceeded"`:   {account: true},
		"Quota exceeded for metric: input_token_count, limit: 250000":   {account: true},
		"Quota exceeded for quota metric 'paid tier input token count'": {account: true},
		"context deadline exceeded":                                     {},
		"tool_use ids must be unique":                                   {},
	} {
		if got := (kind{transcript.IsContextOverflow(problem), transcript.IsAccountError(problem)}); got != want {
			t.Errorf("%s: %+v, want %+v", problem, got, want)
		}
	}
}
