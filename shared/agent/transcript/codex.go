package transcript

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"strings"
)

// Codex returns a parser for "codex exec --json".
func Codex() *Parser {
	return newParser(func(b *builder) format { return &codexReader{builder: b, called: map[string]bool{}} })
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
	*builder
	called map[string]bool
	// asked is set if the server answered with another model than this one.
	asked string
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
		if route, rerouted := strings.CutPrefix(item.Message, "model rerouted: "); rerouted {
			_, served, _ := strings.Cut(route, " -> ")
			r.asked, _, _ = strings.Cut(route, " ")
			r.result.Model, _, _ = strings.Cut(served, " ")
		}
	}
}

// finish reads from the session's log what the events leave out: the model,
// the kind of a failure, and the tokens of subagents and of an unfinished turn.
func (r *codexReader) finish(home fs.FS) {
	var model string
	var calls []Charge
	threads := map[string]Usage{}
	readLogs(home, ".codex/sessions", ".jsonl", func(line []byte) {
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
			if model, r.result.Model = e.Payload.Model, cmp.Or(r.result.Model, e.Payload.Model); model == r.asked {
				model = r.result.Model
			}
		case e.Type == "token_usage_record":
			total := *e.Payload.Total.disjoint()
			calls = append(calls, Charge{Model: model, Usage: total.without(threads[e.Payload.ThreadID])})
			threads[e.Payload.ThreadID] = total
		case e.Payload.Error.Kind == "context_window_exceeded" && r.ending.Status == InfrastructureError:
			r.ending.Status = Failed
		}
	})
	if len(calls) > 0 {
		r.result.Usage = nil
		r.count(calls...)
	}
}
