package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// Prompt is what a hook is told.
type Prompt struct {
	// Host is the agent that runs the hook, which may be registered for another.
	Host *agent.Agent
	// Text is what the person wrote. It is empty if the agent sent the message itself.
	Text           string
	SessionID      string
	TranscriptPath string
	Dir            string
}

// payload is what any agent's payload can say.
type payload struct {
	Prompt
	fromSubagent, fromCursor, hasTimestamp bool
}

func (p *payload) set(key, value gjson.Result) bool {
	switch key.Str {
	case "prompt":
		p.Text = value.Str
	case "session_id", "sessionId":
		p.SessionID = cmp.Or(p.SessionID, value.Str)
	case "conversation_id":
		p.SessionID = cmp.Or(value.Str, p.SessionID)
	case "transcript_path":
		p.TranscriptPath = value.Str
	case "cwd":
		p.Dir = cmp.Or(value.Str, p.Dir)
	case "workspace_roots":
		p.Dir = cmp.Or(p.Dir, value.Get("0").Str)
	case "agent_id", "parentAgentId", "parent_agent_id":
		p.fromSubagent = p.fromSubagent || value.Str != ""
	case "cursor_version":
		p.fromCursor = true
	case "timestamp":
		p.hasTimestamp = true
	}
	return true
}

// ReadPrompt decodes the payload sent to a hook that is registered for a.
func ReadPrompt(a *agent.Agent, data []byte) (Prompt, error) {
	if !bytes.HasPrefix(data, []byte(`{"`)) { // PowerShell adds a BOM, or turns it into UTF-16
		text, err := textfile.Decode("the payload", data)
		if err != nil {
			return Prompt{}, err
		}
		data = []byte(text)
	}
	if !json.Valid(data) {
		return Prompt{}, exitcode.New("bad_payload", "the payload on stdin is not JSON").
			WithHint(`try: echo '{"prompt":"implement this"}' | rigmode attach %s`, a.ID)
	}
	var p payload
	gjson.ParseBytes(data).ForEach(p.set) // unlike encoding/json, it has no set-up to pay for
	p.Host, p.Text = p.host(a), Typed(p.Text)
	if p.fromSubagent {
		p.Text = ""
	}
	return p.Prompt, nil
}

// host tells the agents that run Claude Code's hooks from Claude Code. Their
// environment cannot: one agent hands it down to any other that it starts.
func (p payload) host(registered *agent.Agent) *agent.Agent {
	switch {
	case registered != agent.ClaudeCode:
		return registered
	case p.fromCursor:
		return agent.Cursor
	case p.hasTimestamp && p.TranscriptPath == "":
		return agent.Copilot
	}
	return registered
}

// ownMessages are the openings of messages that agents send themselves. No
// field of the payload tells them from a person's.
var ownMessages = []string{
	"<task-notification", "<agent-message", "<cross-session-message", "<teammate-message",
	"<system_notification", "<subagent_notification",
	"[SYSTEM NOTIFICATION", "Another Claude session sent a message:", "Stop hook feedback:",
}

// contextTags mark what agents and editors put in front of a person's words.
var contextTags = []string{
	"system-reminder", "system_reminder", "system-instruction", "system_instruction", "hook_context",
	"ide_opened_file", "ide_selection",
}

// Typed returns the part of a message that a person wrote.
func Typed(message string) string {
	message = strings.TrimSpace(message)
	for rest, ok := cutContext(message); ok; rest, ok = cutContext(message) {
		message = strings.TrimSpace(rest)
	}
	for _, opening := range ownMessages {
		if strings.HasPrefix(message, opening) {
			return ""
		}
	}
	return message
}

func cutContext(message string) (rest string, ok bool) {
	for _, tag := range contextTags {
		if strings.HasPrefix(message, "<"+tag+">") {
			_, rest, ok = strings.Cut(message, "</"+tag+">")
			return rest, ok
		}
	}
	return "", false
}
