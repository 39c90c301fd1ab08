package agent

import "time"

const copilotMD = ".github/copilot-instructions.md"

// Copilot is GitHub's agent: the CLI, and VS Code where the two agree.
var Copilot = &Agent{
	ID: "copilot", Name: "GitHub Copilot", Aliases: []string{"github-copilot", "vscode"}, Program: "copilot",
	Default: true,
	Signs: []string{
		".github/instructions", ".github/agents", ".github/chatmodes", ".github/prompts", ".github/skills",
		".github/hooks",
		".github/workflows/copilot-setup-steps.yml",
	},
	UserDir:  UserDir{Variable: "COPILOT_HOME", Default: ".copilot"},
	Personal: &Personal{Instructions: []string{"copilot-instructions.md"}, Rules: "instructions", SharesSkills: true},
	Client: &Client{
		NPMPackage:  "@github/copilot",
		ServersFile: ".copilot/mcp-config.json", ServersDialect: MCPJSON, ServerTool: "%s-",
		ShellTool: "bash",
	},
	Models: &Models{},

	Copy: copilotMD,
	Instructions: Instructions{
		Root:      [][]string{{InstructionsFile, copilotMD, claudeMD, geminiMD}},
		Nested:    [][]string{{InstructionsFile, claudeMD, ".claude/CLAUDE.md", geminiMD}},
		ImportsIn: []string{InstructionsFile, claudeMD}, DropsIdentical: true,
	},
	Rules: &RuleForm{
		Dirs: []string{".github/instructions"}, Extension: ".instructions.md",
		Reading: Reading{ScopeKey: "applyTo", OptIn: true}, Scoped: true, OnRequest: true,
		Header: []Field{
			{Key: "description", Holds: Trigger},
			{Key: "applyTo", Holds: GlobLine, Default: NoFile, Always: "**"}, // without it the CLI always loads the rule
		},
		Passes: []string{"name", "excludeAgent"},
	},
	AlsoReads: []*RuleForm{claudeRules},
	SkillDirs: []string{".github/skills", SkillsDir, ".claude/skills"}, ManualSkills: ManualSkills{ByKey: true},
	Roles: &RoleForm{
		Dir: ".github/agents", Extension: ".agent.md", MaxChars: 30000, Restriction: ToolList, ToolsKey: "tools",
		Tools: Tools{
			Read: []string{"read"}, Grep: []string{"search"}, Glob: []string{"search"}, Edit: []string{"edit"},
			Write: []string{"edit"}, Bash: []string{"execute"}, Web: []string{"web"},
		},
	},
	AlsoRoles: claudeRoles,
	Commands: &CommandForm{
		Dirs: []string{".github/skills"}, Extension: "/SKILL.md", Skill: true, Hint: true,
		All: "$ARGUMENTS", Numbered: true, FromZero: true,
	},
	ListsCommands: claudeCommands,
	AlsoCommands: &CommandForm{ // only VS Code reads these
		Dirs: []string{".github/prompts"}, Extension: ".prompt.md", Flat: true, Variable: "${",
	},
	ReadsServers: true,
	ServersOff:   &Setting{File: ".github/copilot/settings.json", Keys: []string{"disabledMcpServers"}},
	Servers: &Dialect{
		Files: []string{".vscode/mcp.json"}, Top: "servers", LocalType: "stdio", TransportKey: "type",
		Transports: []Transport{SSE}, Cwd: true,
		Variable: "${env:", Expands: everywhere,
		Builtins: []string{"input:", "workspaceFolder", "userHome", "pathSeparator"},
	},
	HiddenServers: &Dialect{Files: []string{".github/mcp.json"}, Top: "mcpServers", Bare: true},
	Hooks:         copilotHooks,
	Workflow:      ".github/workflows/copilot-setup-steps.yml",
	Caveat: "This is the Copilot CLI. VS Code is documented to combine AGENTS.md, CLAUDE.md and " +
		"copilot-instructions.md, both rule folders and both MCP files, so it may load each more than once.",
}

var copilotHooks = &HookForm{
	Runner: "Copilot CLI", Activation: "restart Copilot CLI",
	UserFile: "hooks/{tool}.json", ProjectFile: ".github/hooks/{tool}.json",
	AlsoRuns: []HookSource{{ClaudeCode, Project}},
	Flat:     true, Shell: BothShells, TimeoutUnit: time.Second,
	Work: &WorkHooks{
		SessionStart: "sessionStart", BeforeTool: "preToolUse", AfterTool: "postToolUse", Stop: "agentStop",
		Shell: []string{"bash", "powershell"}, Read: []string{"view", "grep", "rg"},
		Edit:    []string{"edit", "create", "apply_patch"},
		Deny:    `{"permissionDecision":"deny","permissionDecisionReason":TEXT}`,
		Context: `{"additionalContext":TEXT}`, Continue: blockReply,
		Trust: "trust the folder; with -p, pass --trust-folder",
		Limit: "It ignores a repository's deny rules, so nothing holds for someone who lacks agentrig.",
	},
	Prompt: PromptHook{
		Event: "userPromptSubmitted", Limit: Limit{triedSize, Bytes},
		Reply: `{"additionalContext":TEXT}`,
	},
}
