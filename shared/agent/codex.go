package agent

import "time"

// Codex is OpenAI's agent.
var Codex = &Agent{
	ID: "codex", Name: "Codex", Aliases: []string{"codexcli"}, Program: "codex", Signs: []string{".codex"},
	UserDir:  UserDir{Variable: "CODEX_HOME", Default: ".codex"},
	Personal: &Personal{Instructions: []string{"AGENTS.override.md", InstructionsFile}, SharesSkills: true},
	Client: &Client{
		NPMPackage:  "@openai/codex",
		ServersFile: ".codex/config.toml", ServersDialect: codexServers, ServerTool: "mcp__%s__",
		ShellTool: "exec_command",
	},
	Models: &Models{Family: GPTModels},

	Instructions: Instructions{
		Root:          [][]string{{"AGENTS.override.md"}, {InstructionsFile}},
		Nested:        [][]string{{"AGENTS.override.md"}, {InstructionsFile}},
		NestedAtStart: true, MaxBytes: 32768, RulesKey: "developer_instructions",
	},
	SkillDirs: []string{SkillsDir, ".codex/skills"}, RepeatsSkills: true, ManualSkills: ManualSkills{ByPolicy: true},
	Roles:    &RoleForm{Dir: ".codex/agents", Extension: ".toml"},
	Commands: &CommandForm{Dirs: []string{".codex/skills"}, Extension: "/SKILL.md", Skill: true},
	Servers:  codexServers,
	Hooks:    codexHooks,
	Deny:     DenyForm{Syntax: PrefixRules, File: ".codex/rules/agentrig.rules"},
}

var codexServers = &Dialect{
	Files: []string{".codex/config.toml"}, Top: "mcp_servers", HeadersKey: "http_headers", Cwd: true,
	Forwards: true, NameMarks: "_-.:@/",
}

var codexHooks = &HookForm{
	UserFile: "hooks.json", ProjectFile: ".codex/hooks.json", FromMainCheckout: true,
	Activation: "trust it under /hooks in a new Codex session",
	Shell:      WindowsOverride, TimeoutUnit: time.Second,
	Work: &WorkHooks{
		SessionStart: "SessionStart", BeforeTool: "PreToolUse", AfterTool: "PostToolUse", Stop: "Stop",
		Shell: []string{"Bash"}, Read: []string{"view_image"}, Edit: []string{"apply_patch"},
		Deny: denyReply, Context: contextReply, Continue: blockReply,
		Trust: "trust the project, and then each hook under /hooks",
	},
	Prompt: PromptHook{
		Event: "UserPromptSubmit", Limit: Limit{10_000, Bytes},
		Reply:     `{"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","additionalContext":TEXT}}`,
		Compacted: `"type":"compacted"`,
	},
}
