package transcript

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"slices"
)

// CopilotUsageFile is where, in the home folder, Copilot must be told to write its token counts.
const CopilotUsageFile = "copilot-usage.json"

// Copilot returns a parser for "copilot --output-format json".
func Copilot() *Parser {
	return newParser(func(b *builder) format { return copilotReader{b} })
}

type copilotReader struct{ *builder }

func (r copilotReader) read(line []byte) {
	var e struct {
		Type, SessionID string
		ExitCode        int
		Data            struct {
			Model, Content, ToolCallID, ToolName string
			Arguments                            json.RawMessage
			Success                              bool
			Result                               struct{ Content string }
			Error                                struct{ Message string }

			Message, ErrorType, ErrorMessage string
			StatusCode                       int
		}
	}
	if !decode(line, &e) {
		return
	}
	switch d := e.Data; e.Type {
	case "assistant.message":
		r.result.Model, r.ending.ProviderFault = cmp.Or(r.result.Model, d.Model), ""
		r.text(StepMessage, d.Content)
	case "assistant.reasoning":
		r.text(StepReasoning, d.Content)
	case "tool.execution_start":
		r.toolCall(d.ToolCallID, d.ToolName, d.Arguments)
	case "tool.execution_complete":
		r.toolResult(d.ToolCallID, cmp.Or(d.Error.Message, d.Result.Content), !d.Success)
	case "model.call_failure":
		r.retrying(cmp.Or(d.ErrorMessage, "no reply"))
	case "session.error":
		byProvider := r.ending.ProviderFault != "" || d.StatusCode != 0 || d.ErrorType == "authentication"
		r.fail(byProvider && d.ErrorType != "context_limit", d.Message)
	case "result":
		r.result.SessionID = e.SessionID
		if e.ExitCode == 0 {
			r.end(Completed, "")
		}
	}
}

func (r copilotReader) finish(home fs.FS) {
	var file []byte
	readLogs(home, CopilotUsageFile, "", func(line []byte) { file = append(file, line...) })
	var totals struct {
		ModelMetrics map[string]struct {
			Usage struct{ InputTokens, CacheReadTokens, CacheWriteTokens, OutputTokens, ReasoningTokens int64 }
		}
	}
	if !decode(file, &totals) {
		return
	}
	r.count()
	for _, model := range slices.Sorted(maps.Keys(totals.ModelMetrics)) {
		u := totals.ModelMetrics[model].Usage
		usage := Disjoint(u.InputTokens, u.CacheReadTokens, u.CacheWriteTokens, u.OutputTokens, u.ReasoningTokens)
		r.count(Charge{Model: model, Usage: usage, Summed: true})
	}
}
