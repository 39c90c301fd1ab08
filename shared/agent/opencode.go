package agent

// OpenCode is an open-source agent for any vendor's models.
var OpenCode = &Agent{
	ID: "opencode", Name: "OpenCode", Program: "opencode",
	Signs:    []string{".opencode", "opencode.json", "opencode.jsonc"},
	UserDir:  UserDir{Variable: "XDG_CONFIG_HOME", Default: ".config", Subfolder: "opencode"},
	Personal: &Personal{Instructions: []string{InstructionsFile}, Fallback: ClaudeCode, SharesSkills: true},
	Client: &Client{
		NPMPackage:  "opencode-ai",
		ServersFile: ".config/opencode/opencode.json", ServersDialect: openCodeServers, ServerTool: "%s_",
		ShellTool: "bash",
	},
	Models: &Models{NeedsProvider: true},

	Instructions: Instructions{
		Root: [][]string{{InstructionsFile}, {claudeMD}}, Nested: [][]string{{InstructionsFile}, {claudeMD}},
		Setting: []string{"instructions"}, ImportsBy: openCodeInstructions, RulesBy: openCodeInstructions,
	},
	SkillDirs:    []string{".opencode/skills", SkillsDir, ".claude/skills"},
	ManualSkills: ManualSkills{BySetting: openCodeDeniedSkills},
	SkillsOff:    openCodeDeniedSkills,
	Roles: &RoleForm{
		Dir: ".opencode/agents", Extension: ".md", Fixed: "mode: subagent\n", Restriction: Permissions,
	},
	Commands: &CommandForm{
		Dirs: []string{".opencode/commands", ".opencode/command"}, Extension: ".md",
		All: "$ARGUMENTS", Numbered: true, ShellOpen: "!`", ShellClose: "`",
	},
	Servers: openCodeServers,
	Hooks:   openCodeHooks,
	Deny:    DenyForm{Syntax: PatternKeys},
}

var (
	openCodeInstructions = &Setting{Keys: []string{"instructions"}}
	openCodeDeniedSkills = &Setting{Keys: []string{"permission", "skill"}, Value: "deny"}
)

var openCodeServers = &Dialect{
	Files: []string{"opencode.json", "opencode.jsonc"}, Top: "mcp", LocalType: "local", RemoteType: "remote",
	Transports: []Transport{SSE}, EnvKey: "environment", OneCommand: true,
	Variable: "{env:", Expands: everywhere,
}

var openCodeHooks = &HookForm{
	UserFile: "plugins/{tool}.js", ProjectFile: ".opencode/plugins/{tool}-project.js",
	Activation: "restart OpenCode", Plugin: true,
	Work: &WorkHooks{
		Shell: []string{"bash"}, Read: []string{"read", "grep"},
		Edit: []string{"edit", "write", "multiedit", "apply_patch"},
		Deny: `{"text":TEXT}`, Context: `{"text":TEXT}`, Continue: `{"text":TEXT}`,
		Limit:     "With --pure it loads no plugin, and only its own rules hold.",
		StopLimit: `"opencode run" exits without waiting for it`,
	},
	Prompt: PromptHook{
		Event: "chat.message", Limit: Limit{triedSize, Bytes},
		Reply: `{"additionalContext":TEXT}`,
	},
}
