package transcript

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"
)

// Gemini returns a parser for "gemini --output-format stream-json".
func Gemini() *Parser {
	return newParser(func(b *builder) format { return &geminiReader{builder: b} })
}

type geminiEvent struct {
	Type, Model, Role, Content, Status, Output, Message string

	SessionID  string `json:"session_id"`
	ToolID     string `json:"tool_id"`
	ToolName   string `json:"tool_name"`
	Parameters json.RawMessage
	Error      struct{ Message string }
	Stats      struct{ Models map[string]geminiTokens }
}

type geminiTokens struct {
	Total  int64 `json:"total_tokens"`
	Prompt int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
	Cached int64
}

func (t geminiTokens) disjoint() Usage {
	completion := max(t.Output, t.Total-t.Prompt) // thoughts are only in the total
	return Disjoint(t.Prompt, t.Cached, 0, completion, completion-t.Output)
}

type geminiReader struct {
	*builder
	message   strings.Builder // arrives in pieces
	lastError string
	failedAt  time.Time
	// totals holds the tokens by model, once the client has given them.
	totals map[string]geminiTokens
}

func (r *geminiReader) readLog(line []byte) {
	if matchesAny(string(line), `^Attempt \d+ failed`) {
		r.endMessage()
		r.retrying(oneLine(string(line), 500))
		r.failedAt = r.now
	}
}

func (r *geminiReader) read(line []byte) {
	var e geminiEvent
	if !decode(line, &e) {
		return
	}
	if e.Type == "message" && e.Role == "assistant" {
		r.message.WriteString(e.Content)
		return
	}
	r.endMessage()
	switch e.Type {
	case "init":
		r.result.SessionID, r.result.Model = e.SessionID, e.Model
	case "tool_use":
		r.toolCall(e.ToolID, e.ToolName, e.Parameters)
	case "tool_result":
		r.toolResult(e.ToolID, cmp.Or(e.Error.Message, e.Output), e.Status != "success")
	case "error":
		r.lastError = e.Message
		r.text(StepNotice, e.Message)
	case "result":
		r.totals = e.Stats.Models
		if e.Status == "success" {
			r.end(Completed, "")
			return
		}
		// Its errors have no kind, but the provider's come in fixed forms.
		problem := cmp.Or(e.Error.Message, r.lastError)
		r.fail(strings.HasPrefix(problem, "[API Error: ") || problem == "Model stream ended without a finish reason.",
			problem)
	}
}

// finish counts each reply in the session's log, and then whatever else the
// totals hold. A run that was stopped has no totals.
func (r *geminiReader) finish(home fs.FS) {
	r.endMessage()
	replies := r.replies(home)
	if r.totals == nil {
		for _, reply := range replies {
			r.count(reply)
		}
	} else {
		r.count()
	}
	for _, model := range slices.Sorted(maps.Keys(r.totals)) {
		total := r.totals[model].disjoint()
		own := slices.DeleteFunc(slices.Clone(replies), func(c Charge) bool { return c.Model != model })
		r.count(append(own, Charge{Model: model, Usage: total.without(Sum(own)), Summed: true})...)
	}
	// It routes by itself and replaces some models by newer ones, so the model is the one that did the work.
	tokens := map[string]int64{}
	for _, c := range r.result.Charges {
		if tokens[c.Model] += c.Usage.Total(); tokens[c.Model] > tokens[r.result.Model] {
			r.result.Model = c.Model
		}
	}
}

// replies reads the session's log. A subagent's replies show only there, and may prove that the provider has recovered.
func (r *geminiReader) replies(home fs.FS) (charges []Charge) {
	index := map[string]int{} // a reply is written again whenever it grows
	readLogs(home, ".gemini/tmp", ".jsonl", func(line []byte) {
		var reply struct {
			ID, Model string
			Timestamp time.Time
			Tokens    *struct{ Input, Cached, Output, Thoughts int64 }
		}
		if !decode(line, &reply) || reply.Tokens == nil || r.counted[reply.ID] {
			return
		}
		if reply.Timestamp.After(r.failedAt) {
			r.ending.ProviderFault = ""
		}
		if _, seen := index[reply.ID]; !seen {
			index[reply.ID], charges = len(charges), append(charges, Charge{})
		}
		t := reply.Tokens
		charges[index[reply.ID]] = Charge{
			Model: reply.Model, Usage: Disjoint(t.Input, t.Cached, 0, t.Output+t.Thoughts, t.Thoughts),
		}
	})
	for id := range index {
		r.counted[id] = true
	}
	return charges
}

func (r *geminiReader) endMessage() {
	r.text(StepMessage, r.message.String())
	r.message.Reset()
}
