package plugin

import (
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

// client says where one agent looks for each type of plugin.
type client struct {
	// instructions lists the files that it loads at the start; we write the first.
	instructions []string
	skillsDir    string
	// mcpFile is the file of its home that lists MCP servers, and mcpTool how
	// the names of a server's tools start.
	mcpFile, mcpTool string
	mcpDialect       *mcp.Dialect
}

func clientNamed(name string) client {
	switch name {
	case "claude-code":
		return client{[]string{
			"CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md",
		}, ".claude/skills", ".claude.json", "mcp__%s__", mcp.Source}
	case "codex":
		return client{[]string{"AGENTS.md"}, ".agents/skills", ".codex/config.toml", "mcp__%s__", mcp.Codex}
	case "copilot":
		return client{
			[]string{"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"},
			".agents/skills", ".copilot/mcp-config.json", "%s-", mcp.Source,
		}
	case "gemini":
		return client{[]string{"GEMINI.md"}, ".agents/skills", ".gemini/settings.json", "mcp_%s_", mcp.Gemini}
	case "opencode":
		return client{
			[]string{"AGENTS.md", "CLAUDE.md"}, ".agents/skills", ".config/opencode/opencode.json", "%s_", mcp.OpenCode,
		}
	default:
		return client{[]string{"AGENTS.md"}, ".agents/skills", ".mcp.json", "mcp__%s__", mcp.Source}
	}
}

// What a repository can hold for any agent. The control arm loses all of it,
// since agents read each other's files.
var (
	instructionNames = []string{
		"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", ".cursorrules",
	}
	instructionPlaces = []string{
		".github/copilot-instructions.md", ".github/instructions", ".claude/rules", ".cursor/rules", ".agents/rules",
	}
	skillDirs = []string{
		".agents/skills", ".claude/skills", ".codex/skills", ".github/skills", ".gemini/skills", ".opencode/skills",
		".cursor/skills",
	}
	subagentDirs = []string{
		".claude/agents", ".codex/agents", ".github/agents", ".gemini/agents", ".opencode/agents", ".cursor/agents",
	}
	hookPlaces = []string{
		".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".github/hooks", ".opencode/plugins",
	}
	mcpDialects = []*mcp.Dialect{mcp.Source, mcp.Codex, mcp.Copilot, mcp.Gemini, mcp.OpenCode}
)
