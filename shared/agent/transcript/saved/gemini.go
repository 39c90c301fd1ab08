package saved

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// geminiChats is the folder of transcripts within a project's. A subagent's lie below it, under the parent's id.
const geminiChats = "/chats/"

type gemini struct {
	*log
	parent string
}

func newGemini(l *log, path string) parser {
	path = filepath.ToSlash(path)
	cut := strings.LastIndex(path, geminiChats)
	l.dir = geminiFolder(filepath.FromSlash(path[:cut]))
	l.savesCommands = true
	g := &gemini{log: l}
	if parent, _, nested := strings.Cut(path[cut+len(geminiChats):], "/"); nested {
		g.parent, l.id = parent, parent
	}
	return g
}

// geminiFolder returns the folder that a project's sessions ran in, which no record names.
func geminiFolder(project string) string {
	if marker, _ := settings.Read(filepath.Join(project, ".project_root")); len(marker) > 0 {
		return strings.TrimSpace(string(marker))
	}
	var names map[string]string
	settings.Lookup(filepath.Join(project, "..", "..", "projects.json"), &names, "projects")
	for dir, name := range names {
		if name == filepath.Base(project) {
			return dir
		}
	}
	return ""
}

func (g *gemini) read(record gjson.Result) bool {
	switch record.Get("type").Str {
	case "user":
		g.user(record)
	case "gemini":
		g.reply(record)
	case "info":
		if record.Get("content").Str == "Request cancelled." {
			g.interrupt()
		}
	case "warning", "error":
	case "":
		return g.operation(record)
	default:
		return false
	}
	return true
}

// operation reads the header, or a change to the saved history. What a change removes was still typed and paid for.
func (g *gemini) operation(record gjson.Result) bool {
	if id := record.Get("sessionId").Str; id != "" {
		if g.parent == "" {
			g.id = id
		}
		return true
	}
	for _, message := range record.Get("$set.messages").Array() {
		if message.Get("type").Str != "" {
			g.read(message)
		}
	}
	return strings.HasPrefix(record.Get("@keys.0").Str, "$")
}

func (g *gemini) user(record gjson.Result) {
	text := strings.Join(texts(record.Get("content")), "\n")
	if strings.HasPrefix(text, "<session_context>") {
		g.instructions(text)
		return
	}
	if g.parent != "" || record.Get("content.#(functionResponse)").Exists() || hasAnyPrefix(text, "<state_snapshot>") {
		return
	}
	var command string
	if typed := strings.Join(texts(record.Get("displayContent")), "\n"); typed != "" {
		if !strings.Contains(text, typed) {
			command = commandIn(typed)
		}
		text = typed
	}
	g.prompt(record.Get("id").Str, timeOf(record), without(text, "hook_context"), command)
}

func (g *gemini) instructions(context string) {
	for _, section := range strings.Split(context, "--- Context from: ")[1:] {
		path, rest, _ := strings.Cut(section, " ---\n")
		body, _, _ := strings.Cut(rest, "\n--- End of Context from: ")
		g.lists(Rule)
		g.carry(Carried{Kind: Rule, Name: path, Bytes: len(body)})
	}
}

func (g *gemini) reply(record gjson.Result) {
	id, at, tokens := record.Get("id").Str, timeOf(record), record.Get("tokens")
	if strings.HasPrefix(strings.Join(texts(record.Get("content")), ""), "[The previous response was interrupted") {
		g.interrupt()
	}
	thoughts := tokens.Get("thoughts").Int()
	g.request(id, at, transcript.Disjoint(tokens.Get("input").Int()+tokens.Get("tool").Int(),
		tokens.Get("cached").Int(), 0, tokens.Get("output").Int()+thoughts, thoughts))
	for _, call := range record.Get("toolCalls").Array() {
		if call.Get("status").Str == "cancelled" {
			g.interrupt()
		}
		g.use(id+call.Get("id").Str, at, geminiUse(call))
	}
}

func geminiUse(call gjson.Result) Use {
	tool := call.Get("name").Str
	switch server := between(call.Get("displayName").Str, " (", " MCP Server)"); {
	case server != "":
		return Use{Kind: Server, Name: server}
	case strings.HasPrefix(tool, "mcp_"):
		return Use{Kind: Server, Name: between(tool, "mcp_", "_"), Tool: tool}
	case tool == "activate_skill":
		return Use{Kind: Skill, Name: call.Get("args.name").Str}
	case tool == "invoke_agent":
		return Use{Kind: Subagent, Name: call.Get("args.agent_name").Str}
	}
	return Use{}
}
