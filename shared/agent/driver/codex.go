package driver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

type codex struct{}

func (codex) access(getenv func(string) string, _ string) (Access, error) {
	p := pick(getenv, "api.openai.com")
	p.baseURL("OPENAI_BASE_URL")
	if p.credential("CODEX_API_KEY", "OPENAI_API_KEY", "CODEX_ACCESS_TOKEN") == "" {
		return Access{}, noCredential("codex",
			"set OPENAI_API_KEY or, with a ChatGPT workspace's access token, CODEX_ACCESS_TOKEN")
	}
	if p.Env["CODEX_ACCESS_TOKEN"] != "" {
		p.Hosts = []string{"chatgpt.com", "auth.openai.com"}
	}
	p.rename("OPENAI_API_KEY", "CODEX_API_KEY")
	return p.Access, nil
}

// start uses flags alone, which leaves config.toml in the home to the caller.
func (codex) start(r *run) (reader, error) {
	r.args("exec", "--json", "--color", "never", "--skip-git-repo-check", "--trust", "--dangerously-bypass-hook-trust")
	r.option("--model", r.Model)
	set := func(settings ...string) {
		for _, setting := range settings {
			r.args("-c", setting)
		}
	}
	set(`sandbox_mode="danger-full-access"`, `approval_policy="never"`, `web_search="disabled"`,
		"allow_login_shell=false", // a login shell resets PATH, and so loses the task's toolchain
		"analytics.enabled=false", "check_for_update_on_startup=false",
		"features.plugins=false", "features.apps=false", "features.unbounded_connection_retries=false")
	if r.Effort != "" {
		set("model_reasoning_effort=" + strconv.Quote(r.Effort))
	}
	url := r.Access.Env["OPENAI_BASE_URL"]
	if e := r.Endpoint; e != nil {
		url = versioned(e.URL)
		r.env("CODEX_API_KEY=" + placeholderKey)
		if e.ContextWindow > 0 {
			set(fmt.Sprint("model_context_window=", e.ContextWindow))
		}
	}
	if url != "" {
		set(`model_provider="rigkit"`,
			fmt.Sprintf(`model_providers.rigkit={name="rigkit",env_key="CODEX_API_KEY",base_url=%q}`, url))
	}
	return &codexReader{run: r, called: map[string]bool{}}, nil
}

type codexUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_input_tokens"`
	Output     int64 `json:"output_tokens"`
	Reasoning  int64 `json:"reasoning_output_tokens"`
}

func (u codexUsage) disjoint() *Usage {
	return new(Disjoint(u.Input, u.CacheRead, u.CacheWrite, u.Output, u.Reasoning))
}

type codexItem struct {
	ID, Type, Status, Text, Message string

	Command string
	Output  string `json:"aggregated_output"`
	Changes json.RawMessage

	Server, Tool string
	Arguments    json.RawMessage
	Result       struct{ Content blockText }
	Error        struct{ Message string }
}

type codexReader struct {
	*run
	called map[string]bool
}

func (r *codexReader) read(line []byte) {
	var e struct {
		Type, Message string
		ThreadID      string `json:"thread_id"`
		Item          codexItem
		Usage         codexUsage
		Error         struct{ Message string }
	}
	if !decode(line, &e) {
		return
	}
	switch e.Type {
	case "thread.started":
		r.result.SessionID = e.ThreadID
	case "item.started", "item.completed":
		r.item(e.Item, e.Type == "item.completed")
	case "error":
		r.retrying(e.Message)
	case "turn.completed":
		r.result.Usage = e.Usage.disjoint()
		r.end(Completed, "")
	case "turn.failed":
		r.fail(true, e.Error.Message) // finish may learn better
	}
}

func (r *codexReader) item(item codexItem, completed bool) {
	var tool, output string
	var input json.RawMessage
	switch item.Type {
	case "command_execution":
		tool, input, output = "exec_command", object("cmd", item.Command), item.Output
	case "file_change":
		tool, input = "apply_patch", object("changes", item.Changes)
	case "mcp_tool_call":
		tool, input = "mcp__"+item.Server+"__"+item.Tool, item.Arguments
		output = cmp.Or(item.Error.Message, string(item.Result.Content))
	case "collab_tool_call":
		tool = item.Tool
	}
	switch {
	case tool != "":
		if !r.called[item.ID] {
			r.called[item.ID] = true
			r.toolCall(item.ID, tool, input)
		}
		if completed {
			r.toolResult(item.ID, output, item.Status != "completed")
		}
	case !completed:
	case item.Type == "agent_message":
		r.text(StepMessage, item.Text)
	case item.Type == "reasoning":
		r.text(StepReasoning, item.Text)
	case item.Type == "error" && !strings.HasPrefix(item.Message, "`--dangerously-bypass-hook-trust`"):
		r.text(StepNotice, item.Message) // a mere warning
	}
}

// finish reads from the session's log what the events leave out: the model,
// the kind of a failure, and the tokens of subagents and of an unfinished turn.
func (r *codexReader) finish() {
	var model string
	var calls []Charge
	threads := map[string]Usage{}
	readLogs(r.Sandbox.Home, ".codex/sessions", ".jsonl", func(line []byte) {
		var e struct {
			Type    string
			Payload struct {
				Model    string
				ThreadID string     `json:"thread_id"`
				Total    codexUsage `json:"thread_token_usage"`
				Error    struct {
					Kind string `json:"codex_error_info"`
				}
			}
		}
		if !decode(line, &e) {
			return
		}
		switch {
		case e.Type == "turn_context":
			model, r.result.Model = e.Payload.Model, cmp.Or(r.result.Model, e.Payload.Model)
		case e.Type == "token_usage_record":
			total := *e.Payload.Total.disjoint()
			calls = append(calls, Charge{Model: model, Usage: total.without(threads[e.Payload.ThreadID])})
			threads[e.Payload.ThreadID] = total
		case e.Payload.Error.Kind == "context_window_exceeded" && r.status == InfrastructureError:
			r.status = Failed
		}
	})
	if len(calls) > 0 {
		r.result.Usage = nil
		r.count(calls...)
	}
}
