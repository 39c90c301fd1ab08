package transcript

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"strconv"
	"strings"
)

// maxRepeats ends a run in which OpenCode would repeat a failing call for ever.
const maxRepeats = 5

// OpenCode returns a parser for "opencode run --format json --print-logs".
func OpenCode() *Parser {
	return newParser(func(b *builder) format { return &openCodeReader{builder: b} })
}

type openCodeEvent struct {
	Type, SessionID string
	Part            struct {
		Text, Tool, CallID, Reason string
		State                      struct {
			Status, Output, Error string
			Input                 json.RawMessage
		}
		openCodeSpend
	}
	Error struct {
		Name string
		Data struct{ Message string }
	}
}

// openCodeSpend is what one model call took.
type openCodeSpend struct {
	Cost   float64
	Tokens struct {
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	}
}

func (s openCodeSpend) usage() Usage {
	t := s.Tokens
	return Usage{
		Input: t.Input, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write, Output: t.Output, Reasoning: t.Reasoning,
	}
}

// OpenCodeSubagents is the query for the model calls of subagents, of which OpenCode prints no events.
// The last row, which has no model, shows that the answer is whole.
const OpenCodeSubagents = `SELECT json_object('model', m.data->>'modelID', 'cost', p.data->'cost', ` +
	`'tokens', p.data->'tokens') AS calls FROM part p JOIN message m ON m.id = p.message_id ` +
	`JOIN session s ON s.id = m.session_id WHERE s.parent_id IS NOT NULL AND p.data->>'type' = 'step-finish' ` +
	`UNION ALL SELECT '` + lastOpenCodeRow + `'`

const lastOpenCodeRow = "end"

// WithOpenCodeSubagents adds to r the calls that rows, the answer to [OpenCodeSubagents], lists. If the answer is
// not whole, the tokens and the cost become unknown, since a part of them would pass for all.
func (r Result) WithOpenCodeSubagents(rows string) Result {
	rows, whole := strings.CutSuffix(strings.TrimSpace(rows), "\n"+lastOpenCodeRow)
	if !whole || r.Usage == nil {
		r.Usage, r.Charges, r.CostUSD = nil, nil, nil
		return r
	}
	for row := range strings.Lines(rows) {
		var call struct {
			Model string
			openCodeSpend
		}
		if !decode([]byte(row), &call) {
			continue // the heading
		}
		if call.Model == r.Model {
			call.Model = ""
		}
		r.Charges = append(r.Charges, Charge{Model: call.Model, Usage: call.usage()})
		r.Usage = new(r.Usage.Add(call.usage()))
		if r.CostUSD != nil && (call.Cost > 0 || call.usage().Total() == 0) {
			r.CostUSD = new(*r.CostUSD + call.Cost)
		} else {
			r.CostUSD = nil // it does not know the price of one of the models
		}
	}
	return r
}

type openCodeReader struct {
	*builder
	asked      string // the model of the first call, and so not a subagent's
	cost       float64
	cutStreams int
	overflows  int
	// unexplained marks an error event of no known kind, which modelError may explain.
	unexplained bool
	// modelError is the failure of the latest model call. Only the log changes it, so the order of the two streams does
	// not matter.
	modelError string
}

// readLog learns what no event tells: the model, and the calls that failed.
func (r *openCodeReader) readLog(line []byte) {
	entry := string(line)
	if !strings.HasPrefix(entry, "timestamp=") {
		return
	}
	switch logField(entry, "message") {
	case "stream":
		r.result.Model = cmp.Or(r.result.Model, logField(entry, "modelID"))
	case "served": // from the driver's plugin
		asked, served := logField(entry, "asked"), logField(entry, "by")
		if r.asked = cmp.Or(r.asked, asked); asked == r.asked && served != asked {
			r.result.Model = served
		}
	case "stream error":
		r.modelError = cmp.Or(logField(entry, "error.error"), logField(entry, "error.error.message"), "no reply")
		r.text(StepNotice, "model call failed: "+r.modelError)
	case "loop", "evaluated": // a reply came, to the agent or to a subagent
		r.modelError = ""
	default:
		if problem := logField(entry, "error"); strings.HasPrefix(problem, "ProviderModelNotFoundError") {
			r.modelError = problem
		}
	}
}

// logField returns a value from a line of name=value pairs, or "".
func logField(entry, name string) string {
	_, rest, _ := strings.Cut(entry, " "+name+"=")
	if quoted, err := strconv.QuotedPrefix(rest); err == nil {
		value, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		return value
	}
	value, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	return value
}

func (r *openCodeReader) read(line []byte) {
	var e openCodeEvent
	if !decode(line, &e) {
		return
	}
	r.result.SessionID = cmp.Or(r.result.SessionID, e.SessionID)
	switch part := e.Part; e.Type {
	case "step_start":
		r.end("", "") // it has no closing event: the last step decides
	case "text":
		r.text(StepMessage, part.Text)
	case "reasoning":
		r.text(StepReasoning, part.Text)
	case "tool_use":
		r.overflows = 0
		r.toolCall(part.CallID, part.Tool, part.State.Input)
		r.toolResult(part.CallID, cmp.Or(part.State.Error, part.State.Output), part.State.Status != "completed")
	case "step_finish":
		r.stepFinished(e)
	case "error":
		if e.Error.Name == "ContextOverflowError" {
			if r.overflows++; r.overflows == maxRepeats {
				r.giveUp(Failed, "the conversation does not fit the model's context, even when compacted")
			}
		}
		r.unexplained = e.Error.Name == "UnknownError"
		r.fail(e.Error.Name == "APIError" || e.Error.Name == "ProviderAuthError",
			cmp.Or(e.Error.Data.Message, e.Error.Name))
	}
}

func (r *openCodeReader) stepFinished(e openCodeEvent) {
	r.count(Charge{Usage: e.Part.usage()})
	r.cost += e.Part.Cost
	if e.Part.Reason == "unknown" {
		r.retrying("the reply broke off")
		if r.cutStreams++; r.cutStreams == maxRepeats {
			r.giveUp(InfrastructureError, "the provider's replies kept breaking off")
		}
		return
	}
	r.cutStreams = 0
	switch e.Part.Reason {
	case "stop":
		r.end(Completed, "")
	case "tool-calls":
	default:
		r.end(Failed, "the model's reply ended with reason "+e.Part.Reason)
	}
}

func (r *openCodeReader) finish(fs.FS) {
	if r.cost > 0 { // it reports 0 for a model whose price it does not know
		r.result.CostUSD = &r.cost
	}
	if r.modelError == "" || IsContextOverflow(r.modelError) {
		return
	}
	r.ending.ProviderFault = r.modelError
	if r.unexplained && r.ending.Status == Failed {
		r.fail(true, r.modelError)
	}
}
