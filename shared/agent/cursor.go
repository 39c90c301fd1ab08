package agent

import "time"

// Cursor is the agent of the Cursor editor.
var Cursor = &Agent{
	ID: "cursor", Name: "Cursor", Program: "cursor", Default: true, Signs: []string{".cursor", ".cursorrules"},
	UserDir: UserDir{Default: ".cursor"},

	Instructions: Instructions{
		Root: [][]string{{InstructionsFile, claudeMD, ".cursorrules"}}, Nested: [][]string{{InstructionsFile}},
	},
	Rules: &RuleForm{
		Dirs: []string{".cursor/rules"}, Extension: ".mdc", InSubfolders: true,
		Reading: Reading{ScopeKey: "globs", OptIn: true, BareIsOff: true}, Scoped: true, OnRequest: true,
		Header: []Field{ // this is not YAML
			{Key: "description", Holds: Trigger, Unquoted: true},
			{Key: "globs", Holds: GlobLine, Unquoted: true},
			{Key: "alwaysApply", Default: "false", Always: "true", Unquoted: true},
		},
	},
	SkillDirs: []string{SkillsDir, ".cursor/skills", ".claude/skills", ".codex/skills"}, RepeatsSkills: true,
	ManualSkills: ManualSkills{ByKey: true},
	Roles:        &RoleForm{Dir: ".cursor/agents", Extension: ".md", Restriction: ReadOnly},
	AlsoRoles:    claudeRoles,
	Commands:     &CommandForm{Dirs: []string{".cursor/commands"}, Extension: ".md", Flat: true, Bare: true},
	Servers: &Dialect{
		Files: []string{".cursor/mcp.json"}, Top: "mcpServers", LocalType: "stdio", Transports: []Transport{SSE},
		Variable: "${env:", Expands: everywhere, Builtins: []string{"workspaceFolder", "userHome", "pathSeparator"},
	},
	Hooks: cursorHooks,
	Deny:  DenyForm{IgnoreFile: ".cursorignore"},
}

// cursorHooks follows Cursor's documentation, and for its reply the reports of its
// users. It has not been tried against the real program.
var cursorHooks = &HookForm{
	UserFile: "hooks.json", ProjectFile: ".cursor/hooks.json", Activation: "restart Cursor",
	AlsoRuns: []HookSource{{ClaudeCode, User}, {ClaudeCode, Project}},
	Flat:     true, TakesComments: true, TakesBOM: true, Untyped: true, TimeoutUnit: time.Second,
	Work: &WorkHooks{
		SessionStart: "sessionStart", BeforeTool: "preToolUse", AfterTool: "postToolUse", Stop: "stop",
		Shell: []string{"Shell"}, Read: []string{"Read", "Grep"}, Edit: []string{"Write", "Delete"},
		Deny:    `{"permission":"deny","user_message":TEXT,"agent_message":TEXT}`,
		Context: `{"additional_context":TEXT}`, Continue: `{"followup_message":TEXT}`,
		RootVariable: "CURSOR_PROJECT_DIR", Trust: "trust the workspace",
	},
	Prompt: PromptHook{
		Event: "beforeSubmitPrompt", Limit: Limit{10_000, Characters},
		Reply: `{"continue":true,"additional_context":TEXT}`,
	},
}
