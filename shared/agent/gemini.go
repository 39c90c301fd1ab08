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
}

var geminiServers = &Dialect{
	Files: []string{".gemini/settings.json"}, Top: "mcpServers", TransportKey: "type",
	Transports: []Transport{SSE}, Cwd: true,
	Variable: "${", Expands: everywhere, Defaults: true, Bare: true,
}

var geminiHooks = &HookForm{
	UserFile: "settings.json", ProjectFile: ".gemini/settings.json", Activation: "restart Gemini CLI",
	TakesComments: true, Named: true, TimeoutUnit: time.Millisecond,
	Prompt: PromptHook{
		Event: "BeforeAgent", Limit: Limit{triedSize, Bytes},
		Reply: `{"hookSpecificOutput":{"hookEventName":"BeforeAgent","additionalContext":TEXT}}`,
	},
}
