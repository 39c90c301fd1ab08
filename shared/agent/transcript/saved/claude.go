package saved

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

const (
	claudeInterrupt = "[Request interrupted by user"
	claudeRefusal   = "The user doesn't want to proceed with this tool use"
)

type claude struct {
	*log
	// command is a slash command that may yet prove to be the client's own, such as /clear, which no model sees.
	command    *Prompt
	commandKey string
	// serverText holds the size of each tool's entry and of the instructions, by server.
	serverText map[string]map[string]int
}

func newClaude(l *log, _ string) parser {
	l.savesCommands = true
	return &claude{log: l, serverText: map[string]map[string]int{}}
}

func (c *claude) read(record gjson.Result) bool {
	if c.dir == "" {
		c.place(record.Get("sessionId").Str, record.Get("cwd").Str)
	}
	switch record.Get("type").Str {
	case "user":
		c.user(record)
	case "assistant":
		c.assistant(record)
	case "attachment":
		c.attachment(record)
	case "api-request-shape":
		for _, tool := range record.Get("shape.tools").Array() {
			c.offerTool(tool.Get("name").Str, len(tool.Raw))
		}
	case "progress": // repeats what a subagent's own transcript holds
	case "system", "summary", "queue-operation", "last-prompt", "file-history-snapshot", "file-history-delta",
		"pr-link", "custom-title", "ai-title", "tag", "agent-name", "agent-color", "agent-setting", "mode",
		"permission-mode", "worktree-state", "attribution-snapshot", "content-replacement", "cost-state",
		"api-request", "api-request-blob", "api-request-route", "atis-latch", "call-started", "tools-used":
	default:
		return false
	}
	return true
}

func (c *claude) user(record gjson.Result) {
	// Tool results are most of a transcript's bytes, so they are searched and not parsed.
	if record.Get("message.content.0.type").Str == "tool_result" {
		if strings.Contains(record.Raw, claudeRefusal) || strings.Contains(record.Raw, claudeInterrupt) {
			c.toolResults(record)
		}
		return
	}
	if record.Get("isSidechain").Bool() || record.Get("isCompactSummary").Bool() {
		return
	}
	text := strings.Join(texts(record.Get("message.content")), "\n")
	switch {
	case strings.HasPrefix(text, claudeInterrupt):
		c.sendCommand()
		c.interrupt()
	case record.Get("isMeta").Bool():
		if !hasAnyPrefix(text, "<local-command-", "Caveat:") {
			c.sendCommand() // this is its expansion
		}
	case record.Get("rowSource").Str != "harness":
		c.typed(record, text)
	}
}

func (c *claude) toolResults(record gjson.Result) {
	for _, block := range record.Get("message.content").Array() {
		text := block.Get("text").Str
		if block.Get("is_error").Bool() {
			text = strings.Join(texts(block.Get("content")), "\n")
		}
		if hasAnyPrefix(text, claudeRefusal, claudeInterrupt) {
			c.interrupt()
		}
	}
}

// typed takes text that stands in the user's name, some of which the client wrote.
func (c *claude) typed(record gjson.Result, text string) {
	c.command = nil
	text = strings.TrimSpace(without(text, "system-reminder", "ide_opened_file", "ide_selection"))
	switch {
	case hasAnyPrefix(text, "<command-name>", "<command-message>"):
		name := strings.TrimPrefix(between(text, "<command-name>", "</command-name>"), "/")
		if name != "" {
			args := between(text, "<command-args>", "</command-args>")
			c.command = &Prompt{At: timeOf(record), Text: "/" + name + " " + args, Command: name}
			c.commandKey = record.Get("uuid").Str
		}
	case !hasAnyPrefix(text, "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<task-notification>",
		"<teammate-message", "<user-memory-input>", "<user-prompt-submit-hook>", "Stop hook feedback:"):
		c.prompt(record.Get("uuid").Str, timeOf(record), text, "")
	}
}

func (c *claude) sendCommand() {
	if p := c.command; p != nil {
		c.prompt(c.commandKey, p.At, p.Text, p.Command)
		c.command = nil
	}
}

func (c *claude) assistant(record gjson.Result) {
	var message, content, usage gjson.Result
	var id, requestID string
	var at time.Time
	for name, value := range record.ForEach { // one pass, where each Get would take its own
		switch name.Str {
		case "message":
			message = value
		case "requestId", "requestRef":
			requestID = cmp.Or(requestID, value.Str)
		case "timestamp":
			at = value.Time()
		}
	}
	for name, value := range message.ForEach {
		switch name.Str {
		case "id":
			id = value.Str + requestID // gateways and local servers reuse the ids of messages
		case "content":
			content = value
		case "usage":
			usage = value
		}
	}
	tokens := claudeTokens(usage)
	if tokens.Total() > 0 {
		c.sendCommand()
	}
	c.request(id, at, tokens)
	for _, block := range content.ForEach {
		if block.Get("type").Str == "tool_use" {
			c.use(id+block.Get("id").Str, at, claudeUse(block))
		}
	}
}

// claudeTokens is transcript.MessagesUsage.Charges without encoding/json, which is too slow for each record.
func claudeTokens(usage gjson.Result) transcript.Usage {
	var u transcript.Usage
	var passes []gjson.Result
	for name, value := range usage.ForEach {
		switch name.Str {
		case "input_tokens":
			u.Input = value.Int()
		case "cache_read_input_tokens":
			u.CacheRead = value.Int()
		case "cache_creation_input_tokens":
			u.CacheWrite = value.Int()
		case "output_tokens":
			u.Output = value.Int()
		case "output_tokens_details":
			u.Reasoning = value.Get("thinking_tokens").Int()
		case "iterations":
			passes = value.Array()
		}
	}
	thinking := u.Reasoning
	if len(passes) > 0 {
		u = transcript.Usage{}
		for _, pass := range passes {
			u = u.Add(claudeTokens(pass))
		}
		u.Output = u.Completion()
	}
	return transcript.Disjoint(u.Prompt(), u.CacheRead, u.CacheWrite, u.Output, min(thinking, u.Output))
}

func claudeUse(call gjson.Result) Use {
	switch tool := call.Get("name").Str; tool {
	case "Skill":
		name := cmp.Or(call.Get("input.skill").Str, call.Get("input.command").Str)
		return Use{Kind: Skill, Name: strings.TrimPrefix(name, "/")}
	case "SlashCommand":
		return Use{Kind: Command, Name: commandIn(call.Get("input.command").Str)}
	case "Agent", "Task":
		return Use{Kind: Subagent, Name: cmp.Or(call.Get("input.subagent_type").Str, "general-purpose")}
	case "ReadMcpResourceTool":
		return Use{Kind: Server, Name: call.Get("input.server").Str}
	default:
		return Use{Kind: Server, Name: serverOf(tool)}
	}
}

func (c *claude) attachment(record gjson.Result) {
	switch a := record.Get("attachment"); a.Get("type").Str {
	case "queued_command": // typed while the agent was at work
		mode := cmp.Or(a.Get("commandMode").Str, "prompt")
		if mode == "prompt" && !a.Get("isMeta").Bool() && !record.Get("isSidechain").Bool() {
			c.typed(record, strings.Join(texts(a.Get("prompt")), "\n"))
		}
	case "skill_listing":
		c.lists(Subagent) // clients that save one list save the other, unless it is empty, as for a subagent
		c.carryList(Skill, a.Get("content").Str)
	case "agent_listing_delta":
		for _, line := range a.Get("addedLines").Array() {
			c.carryList(Subagent, line.Str)
		}
	case "deferred_tools_delta":
		for _, name := range a.Get("addedNames").Array() {
			c.offerTool(name.Str, len(name.Str)+1)
		}
	case "mcp_instructions_delta":
		blocks := a.Get("addedBlocks").Array()
		for i, name := range a.Get("addedNames").Array() {
			if i < len(blocks) {
				c.offer(name.Str, "", len(blocks[i].Str))
			}
		}
	case "instructions":
		c.lists(Rule)
		for _, f := range a.Get("files").Array() {
			c.carry(Carried{Kind: Rule, Name: f.Get("path").Str, Bytes: len(f.Get("content").Str)})
		}
	case "nested_memory":
		path := a.Get("path").Str
		c.carry(Carried{Kind: Rule, Name: path, Bytes: len(a.Get("content.content").Str), OnDemand: true})
		c.use(record.Get("uuid").Str, timeOf(record), Use{Kind: Rule, Name: path})
	}
}

func (c *claude) offerTool(tool string, size int) {
	c.lists(Server)
	if server := serverOf(tool); server != "" {
		c.offer(server, tool, size)
	}
}

func (c *claude) offer(server, tool string, size int) {
	if c.serverText[server] == nil {
		c.serverText[server] = map[string]int{}
	}
	sizes, total := c.serverText[server], 0
	sizes[tool] = max(sizes[tool], size)
	for _, size := range sizes {
		total += size
	}
	c.carry(Carried{Kind: Server, Name: server, Bytes: total})
}

// serverOf returns the server in a name of the form mcp__SERVER__TOOL or mcp__SERVER, or "".
func serverOf(tool string) string {
	if parts := strings.SplitN(tool, "__", 3); len(parts) > 1 && parts[0] == "mcp" {
		return parts[1]
	}
	return ""
}

// commandIn returns the name in "/name arguments", or "".
func commandIn(text string) string {
	if words := strings.Fields(text); len(words) > 0 && strings.HasPrefix(words[0], "/") {
		return words[0][1:]
	}
	return ""
}
