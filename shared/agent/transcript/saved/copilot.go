package saved

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

type copilot struct {
	*log
	// feedback is why a stop hook sent the agent back to work. It comes again as a message from the user.
	feedback string
	hasUsage bool
}

func newCopilot(l *log, _ string) parser { return &copilot{log: l} }

func (c *copilot) read(record gjson.Result) bool {
	kind, data, id, at := record.Get("type").Str, record.Get("data"), record.Get("id").Str, timeOf(record)
	switch kind {
	case "session.start", "session.resume":
		c.place(data.Get("sessionId").Str, data.Get("context.cwd").Str)
	case "user.message":
		c.userMessage(record)
	case "hook.end":
		c.feedback = cmp.Or(strings.TrimSpace(data.Get("output.reason").Str), c.feedback)
	case "system.message":
		c.systemMessage(data.Get("content").Str)
	case "system.notification":
		if data.Get("kind.type").Str == "instruction_discovered" {
			c.use(id, at, Use{Kind: Rule, Name: data.Get("kind.sourcePath").Str})
		}
	case "session.usage_record":
		c.hasUsage = true
		c.request(id, at, copilotTokens(data.Get("usage")))
	case "session.shutdown": // has the running totals, which are all that older versions saved
		for model, metrics := range data.Get("modelMetrics").ForEach {
			if !c.hasUsage {
				c.request(c.id+model.Str, at, copilotTokens(metrics.Get("usage")))
			}
		}
	case "skill.invoked":
		c.use(id, at, Use{Kind: Skill, Name: data.Get("name").Str})
	case "subagent.started":
		c.use(id, at, Use{Kind: Subagent, Name: data.Get("agentName").Str})
	case "tool.execution_start":
		c.use(id, at, Use{Kind: Server, Name: data.Get("mcpServerName").Str})
	case "abort":
		c.interrupt()
	default:
		return hasAnyPrefix(kind, "session.", "assistant.", "tool.", "hook.", "skill.", "subagent.", "permission.",
			"model.")
	}
	return true
}

func (c *copilot) userMessage(record gjson.Result) {
	text, source := strings.TrimSpace(record.Get("data.content").Str), record.Get("data.source").Str
	injected := record.Get("agentId").Exists() || cmp.Or(source, "user") != "user" || text == c.feedback
	if c.feedback = ""; !injected {
		c.prompt(record.Get("id").Str, timeOf(record), text, "")
	}
}

func (c *copilot) systemMessage(text string) {
	list := between(text, "<available_skills>", "</available_skills>")
	if list != "" {
		c.lists(Skill)
	}
	for entry := range strings.SplitAfterSeq(list, "</skill>") {
		c.carry(Carried{Kind: Skill, Name: between(entry, "<name>", "</name>"), Bytes: len(entry)})
	}
}

func copilotTokens(u gjson.Result) transcript.Usage {
	return transcript.Disjoint(u.Get("inputTokens").Int(), u.Get("cacheReadTokens").Int(),
		u.Get("cacheWriteTokens").Int(), u.Get("outputTokens").Int(), u.Get("reasoningTokens").Int())
}
