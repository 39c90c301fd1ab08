package agent

import "time"

const claudeMD = "CLAUDE.md"

// ClaudeCode is Anthropic's agent.
var ClaudeCode = &Agent{
	ID: "claude-code", Name: "Claude Code", Aliases: []string{"claude", "claudecode"}, Program: "claude",
	Default: true, Signs: []string{".claude"},
	UserDir:  UserDir{Variable: "CLAUDE_CONFIG_DIR", Default: ".claude"},
	Personal: &Personal{Instructions: []string{claudeMD}, Rules: "rules"},
	Client: &Client{
		NPMPackage:  "@anthropic-ai/claude-code",
		ServersFile: ".claude.json", ServersDialect: MCPJSON, ServerTool: "mcp__%s__",
		ShellTool: "Bash",
	},
	Models: &Models{Family: ClaudeModels, Dashes: true},

	Copy: claudeMD, QuietCopy: ".claude/CLAUDE.md", NestedRule: ".claude/rules/agents-md.md",
	Instructions: Instructions{
		Root:      [][]string{{claudeMD, ".claude/CLAUDE.md", "CLAUDE.local.md"}, {InstructionsFile}},
		Nested:    [][]string{{claudeMD, ".claude/CLAUDE.md", "CLAUDE.local.md"}, {InstructionsFile}},
		ImportsIn: []string{claudeMD, "CLAUDE.local.md", InstructionsFile},
		SameGroup: true, DropsComments: true, MaxBytes: 4 << 20,
	},
	Rules:     claudeRules,
	SkillDirs: []string{".claude/skills"}, SkillCopy: ".claude/skills", ManualSkills: ManualSkills{ByKey: true},
	Plugins: &PluginForm{
		Manifest: ".claude-plugin/plugin.json",
		Enabled:  Setting{File: ".claude/settings.json", Keys: []string{"enabledPlugins"}},
	},
	Roles:        claudeRoles,
	Commands:     claudeCommands,
	ReadsServers: true,
	ServersOff:   &Setting{File: ".claude/settings.json", Keys: []string{"disabledMcpjsonServers"}},
	Hooks:        claudeHooks,
	Deny:         DenyForm{Syntax: ToolPatterns, File: ".claude/settings.json"},
}

var claudeRules = &RuleForm{
	Dirs: []string{".claude/rules"}, Extension: ".md", InSubfolders: true,
	Reading: Reading{ScopeKey: "paths"}, Scoped: true, Excludes: true,
	Header: []Field{
		{Key: "paths", Holds: GlobList},
		{Key: "applyTo", Default: NoFile}, // Copilot reads this folder too, and has its own copy
	},
}

var claudeCommands = &CommandForm{
	Dirs: []string{".claude/commands"}, Extension: ".md", Hint: true, OwnsKeys: true,
	All: "$ARGUMENTS", Numbered: true, FromZero: true, ShellOpen: "!`", ShellClose: "`",
}

var claudeRoles = &RoleForm{
	Dir: ".claude/agents", Extension: ".md", Restriction: ToolList, ToolsKey: "tools",
	Tools: Tools{
		Read: []string{"Read"}, Grep: []string{"Grep"}, Glob: []string{"Glob"}, Edit: []string{"Edit"},
		Write: []string{"Write"}, Bash: []string{"Bash"}, Web: []string{"WebFetch", "WebSearch"},
	},
}

var claudeHooks = &HookForm{
	UserFile: "settings.json", ProjectFile: ".claude/settings.json", ScriptsDir: ".claude/hooks",
	Activation: "restart Claude Code",
	TakesBOM:   true, Shell: POSIXShell, TakesArgs: true, TimeoutUnit: time.Second,
	Work: &WorkHooks{
		SessionStart: "SessionStart", BeforeTool: "PreToolUse", AfterTool: "PostToolUse", Stop: "Stop",
		Shell: []string{"Bash"}, Read: []string{"Read", "Grep"},
		Edit: []string{"Edit", "Write", "MultiEdit", "NotebookEdit"},
		Deny: denyReply, Context: contextReply, Continue: blockReply, RootVariable: "CLAUDE_PROJECT_DIR",
		Limit: "Started in a subfolder, it reads neither the rules nor the hooks.",
	},
	Prompt: PromptHook{
		Event: "UserPromptSubmit", Limit: Limit{10_000, Characters},
		Reply:     `{"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","additionalContext":TEXT}}`,
		Compacted: `"subtype":"compact_boundary"`,
	},
}
