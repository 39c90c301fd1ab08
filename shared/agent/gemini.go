package agent

import "time"

const geminiMD = "GEMINI.md"

// Gemini is Google's agent.
var Gemini = &Agent{
	ID: "gemini", Name: "Gemini CLI", Aliases: []string{"gemini-cli", "geminicli"}, Program: "gemini",
	Signs:    []string{".gemini"},
	UserDir:  UserDir{Variable: "GEMINI_CLI_HOME", Subfolder: ".gemini"},
	Personal: &Personal{Instructions: []string{geminiMD}, SharesSkills: true},
	Client: &Client{
		NPMPackage:  "@google/gemini-cli",
		ServersFile: ".gemini/settings.json", ServersDialect: geminiServers, ServerTool: "mcp_%s_",
		ShellTool: "run_shell_command",
	},
	Models: &Models{Family: GeminiModels},

	Copy: geminiMD, NestedPointer: geminiMD,
	Instructions: Instructions{
		Root: [][]string{{geminiMD}}, Nested: [][]string{{geminiMD}}, ImportsIn: []string{geminiMD, InstructionsFile},
		Setting: []string{"context", "fileName"}, SettingNests: true,
		RulesBy: &Setting{Keys: []string{"context", "fileName"}, First: geminiMD}, // it saves memories under the first
	},
	SkillDirs:    []string{SkillsDir, ".gemini/skills"},
	ManualSkills: ManualSkills{BySetting: &Setting{Keys: []string{"skills", "disabled"}}, AlsoFromUser: true},
	Roles: &RoleForm{
		Dir: ".gemini/agents", Extension: ".md", Restriction: ToolList, ToolsKey: "tools",
		Tools: Tools{
			Read: []string{"read_file", "list_directory"}, Grep: []string{"grep_search"}, Glob: []string{"glob"},
			Edit: []string{"replace"}, Write: []string{"write_file"}, Bash: []string{"run_shell_command"},
			Web: []string{"web_fetch", "google_web_search"},
		},
	},
	Commands: &CommandForm{
		Dirs: []string{".gemini/commands"}, Extension: ".toml", All: "{{args}}", ShellOpen: "!{", ShellClose: "}",
	},
	Servers: geminiServers,
	Hooks:   geminiHooks,
	Deny:    DenyForm{Syntax: PolicyRules, File: ".gemini/policies/agentrig.toml", IgnoreFile: ".geminiignore"},
}

var geminiServers = &Dialect{
	Files: []string{".gemini/settings.json"}, Top: "mcpServers", TransportKey: "type",
	Transports: []Transport{SSE}, Cwd: true,
	Variable: "${", Expands: everywhere, Defaults: true, Bare: true,
}

var geminiHooks = &HookForm{
	UserFile: "settings.json", ProjectFile: ".gemini/settings.json", Activation: "restart Gemini CLI",
	TakesComments: true, Named: true, TimeoutUnit: time.Millisecond,
	Work: &WorkHooks{
		SessionStart: "SessionStart", BeforeTool: "BeforeTool", AfterTool: "AfterTool", Stop: "AfterAgent",
		Shell: []string{"run_shell_command"}, Read: []string{"read_file", "read_many_files", "grep_search"},
		Edit: []string{"replace", "write_file"},
		Deny: blockReply, Context: contextReply, Continue: blockReply, RootVariable: "GEMINI_PROJECT_DIR",
		Trust:      "trust the folder; --skip-trust is not enough",
		Limit:      "Started in a subfolder, it reads neither the rules nor the hooks.",
		StartLimit: "a headless session that got its text forgets the first prompt on --resume",
	},
	Prompt: PromptHook{
		Event: "BeforeAgent", Limit: Limit{triedSize, Bytes},
		Reply: `{"hookSpecificOutput":{"hookEventName":"BeforeAgent","additionalContext":TEXT}}`,
	},
}
