package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// statusUnauthorized is not taken from net/http, which rigmode would then link.
const statusUnauthorized = 401

// ClaudeCode returns a parser for "claude -p --output-format stream-json".
func ClaudeCode() *Parser {
	return newParser(func(b *builder) format { return claudeReader{b} })
}

type claudeEvent struct {
	Type, Subtype string
	SessionID     string `json:"session_id"`
	Model         string
	Subagent      string `json:"parent_tool_use_id"`
	Message       claudeMessage

	Content     string // of a notice
	Error       string // of a retry
	ErrorStatus int    `json:"error_status"`
	Attempt     int

	IsError        bool   `json:"is_error"`
	TerminalReason string `json:"terminal_reason"`
	Result         string
	Errors         []string
	CostUSD        float64 `json:"total_cost_usd"`
	ModelUsage     map[string]struct {
		InputTokens, CacheReadInputTokens, CacheCreationInputTokens int64
		OutputTokens, ThinkingTokens                                int64
		CostBasis                                                   string
	}
}

type claudeMessage struct {
	ID, Model string
	Usage     MessagesUsage
	Content   []struct {
		Type, Text, Thinking, ID, Name string
		Input                          json.RawMessage
		ToolUseID                      string `json:"tool_use_id"`
		Content                        blockText
		IsError                        bool `json:"is_error"`
	}
}

type claudeReader struct{ *builder }

func (r claudeReader) read(line []byte) {
	var e claudeEvent
	if !decode(line, &e) {
		return
	}
	switch e.Type {
	case "system":
		r.system(e)
	case "assistant", "user":
		r.message(e)
	case "result":
		r.totals(e)
		if e.IsError {
			r.fail(e.TerminalReason == "api_error", cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype))
		} else {
			r.end(Completed, "")
		}
	}
}

func (r claudeReader) system(e claudeEvent) {
	switch e.Subtype {
	case "init":
		r.result.SessionID, r.result.Model = e.SessionID, e.Model
	case "model_fallback":
		r.text(StepNotice, e.Content)
	case "api_retry":
		fault := e.Error
		if e.ErrorStatus != 0 {
			fault = fmt.Sprintf("HTTP %d (%s)", e.ErrorStatus, e.Error)
		}
		r.retrying(fault)
		// Claude Code would offer a refused key again for three minutes.
		if e.ErrorStatus == statusUnauthorized && e.Attempt > 1 {
			r.giveUp(InfrastructureError, "the provider refused the credential: "+fault)
		}
	}
}

func (r claudeReader) message(e claudeEvent) {
	fromModel := e.Type == "assistant" && e.Message.Model != "<synthetic>"
	if fromModel && e.Subagent == "" {
		r.result.Model = cmp.Or(e.Message.Model, r.result.Model)
	}
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "tool_use":
			r.toolCall(block.ID, block.Name, block.Input)
		case block.Type == "tool_result":
			r.toolResult(block.ToolUseID, string(block.Content), block.IsError)
		case block.Type == "thinking":
			r.text(StepReasoning, block.Thinking)
		case fromModel:
			r.text(StepMessage, block.Text)
		default:
			r.text(StepNotice, block.Text)
		}
	}
}

// totals takes the figures by model, which unlike "usage" include subagents.
func (r claudeReader) totals(e claudeEvent) {
	r.result.Usage, r.result.Charges, r.result.CostUSD = &Usage{}, nil, &e.CostUSD
	for model, m := range e.ModelUsage {
		prompt := m.InputTokens + m.CacheReadInputTokens + m.CacheCreationInputTokens
		usage := Disjoint(prompt, m.CacheReadInputTokens, m.CacheCreationInputTokens, m.OutputTokens, m.ThinkingTokens)
		r.count(Charge{Model: model, Usage: usage, Summed: true})
		if m.CostBasis == "unknown" {
			r.result.CostUSD = nil // it guessed the price of a model that it does not know
		}
	}
}

// finish counts the tokens of a run that was stopped before it gave its totals.
func (r claudeReader) finish(home fs.FS) {
	if r.result.Usage != nil {
		return
	}
	replies := map[string][]Charge{}
	readLogs(home, ".claude/projects", ".jsonl", func(line []byte) {
		var e claudeEvent
		if decode(line, &e) && e.Type == "assistant" {
			replies[e.Message.ID] = e.Message.Usage.Charges(e.Message.Model)
		}
	})
	for _, id := range slices.Sorted(maps.Keys(replies)) {
		r.count(replies[id]...)
	}
}
