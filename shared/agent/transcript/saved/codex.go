package saved

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// codex reads two generations of records. The newer has items and a usage record for each request.
// The older has events without ids, which its forks copy; those are known by origin and content.
type codex struct {
	*log
	thread, origin string
	isSubagent     bool
	// hasItems and hasUsage are set once the newer records appear, which the older ones then only repeat.
	hasItems, hasUsage bool
	prompts            int
}

func newCodex(l *log, _ string) parser { return &codex{log: l} }

func (c *codex) read(record gjson.Result) bool {
	payload, at := record.Get("payload"), timeOf(record)
	switch record.Get("type").Str {
	case "session_meta":
		c.header(payload, at)
	case "token_usage_record":
		c.hasUsage = true
		c.request(c.thread+payload.Get("thread_token_usage").Raw+payload.Get("response_id").Str, at,
			codexTokens(payload.Get("usage")))
	case "event_msg":
		c.event(payload, at)
	case "response_item":
		c.responseItem(payload, at)
	case "turn_context", "world_state", "compacted", "inter_agent_communication_metadata":
	default:
		return false
	}
	return true
}

func (c *codex) header(meta gjson.Result, at time.Time) {
	if c.thread != "" { // the parent's, copied
		return
	}
	spawn := meta.Get("source.subagent.thread_spawn")
	parent := cmp.Or(meta.Get("parent_thread_id").Str, spawn.Get("parent_thread_id").Str)
	c.thread, c.isSubagent = meta.Get("id").Str, parent != "" || meta.Get("source.subagent").Exists()
	c.origin = cmp.Or(meta.Get("forked_from_id").Str, c.thread)
	c.place(cmp.Or(meta.Get("session_id").Str, parent, c.thread), meta.Get("cwd").Str)
	if parent != "" {
		role := cmp.Or(meta.Get("agent_role").Str, spawn.Get("agent_role").Str, "default")
		c.use(c.thread, at, Use{Kind: Subagent, Name: role})
	}
}

func (c *codex) event(payload gjson.Result, at time.Time) {
	switch payload.Get("type").Str {
	case "item_completed":
		c.item(payload.Get("item"), at)
	case "turn_aborted":
		if payload.Get("reason").Str == "interrupted" {
			c.interrupt()
		}
	case "user_message":
		if text := payload.Get("message").Str; !c.hasItems && !c.isSubagent {
			c.prompts++
			c.prompt(fmt.Sprint(c.origin, c.prompts, text), at, text, "")
		}
	case "mcp_tool_call_end":
		if !c.hasItems {
			c.use(c.origin+payload.Get("call_id").Str, at, Use{Kind: Server, Name: payload.Get("invocation.server").Str})
		}
	case "token_count":
		if !c.hasUsage {
			c.request(c.origin+payload.Get("info.total_token_usage").Raw, at,
				codexTokens(payload.Get("info.last_token_usage")))
		}
	}
}

func (c *codex) item(item gjson.Result, at time.Time) {
	id := item.Get("id").Str
	if item.Get("status").Str == "declined" {
		c.interrupt()
		return
	}
	switch item.Get("type").Str {
	case "UserMessage":
		if c.hasItems = true; !c.isSubagent {
			c.prompt(id, at, strings.Join(texts(item.Get("content")), "\n"), "")
		}
	case "McpToolCall":
		c.use(c.origin+id, at, Use{Kind: Server, Name: item.Get("server").Str})
	case "CommandExecution": // it has no tool for skills, and reads their files
		for _, read := range item.Get(`parsed_cmd.#(type=="read")#.path`).Array() {
			c.readFile(id, read.Str, at)
		}
	}
}

func (c *codex) readFile(call, file string, at time.Time) {
	if dir, name := path.Split(filepath.ToSlash(file)); name == "SKILL.md" && dir != "" {
		c.use(c.origin+call+dir, at, Use{Kind: Skill, Name: path.Base(dir)})
	}
}

// responseItem reads what the client put before the model.
func (c *codex) responseItem(item gjson.Result, at time.Time) {
	if item.Get("type").Str == "function_call" && !c.hasItems && !c.isSubagent {
		isBreak := func(r rune) bool { return strings.ContainsRune(" \"'\\;", r) }
		for word := range strings.FieldsFuncSeq(item.Get("arguments").Str, isBreak) {
			c.readFile(item.Get("call_id").Str, word, at)
		}
	}
	if item.Get("type").Str != "message" || item.Get("role").Str == "assistant" {
		return
	}
	for _, text := range texts(item.Get("content")) {
		switch {
		case strings.HasPrefix(text, "<skills_instructions>"):
			_, list, _ := strings.Cut(strings.TrimSuffix(text, "</skills_instructions>"), "### Available skills")
			list, _, _ = strings.Cut(list, "\n###")
			c.carryList(Skill, list)
		case strings.HasPrefix(text, "<skill>"): // asked for as $name
			name := between(text, "<name>", "</name>")
			c.use(cmp.Or(item.Get("id").Str, fmt.Sprint(c.origin, c.prompts))+name, at, Use{Kind: Skill, Name: name})
		case strings.HasPrefix(text, "<tools>"):
			for line := range strings.Lines(text) {
				name, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "- ")), ":")
				c.carry(Carried{Kind: Server, Name: serverOf(name), Bytes: len(line)})
			}
		case strings.HasPrefix(text, "# AGENTS.md instructions"):
			c.lists(Rule)
			body := between(text, "<INSTRUCTIONS>", "</INSTRUCTIONS>")
			c.carry(Carried{Kind: Rule, Name: agent.InstructionsFile, Bytes: len(strings.TrimSpace(body))})
		}
	}
}

func codexTokens(u gjson.Result) transcript.Usage {
	return transcript.Disjoint(u.Get("input_tokens").Int(), u.Get("cached_input_tokens").Int(),
		u.Get("cache_write_input_tokens").Int(), u.Get("output_tokens").Int(), u.Get("reasoning_output_tokens").Int())
}
