package agent

// Windsurf is the agent of the Windsurf editor, and the Devin CLI.
var Windsurf = &Agent{
	ID: "windsurf", Name: "Windsurf", Aliases: []string{"devin"},
	Signs: []string{".devin", ".windsurf", ".windsurfrules"},

	Instructions: Instructions{
		Root: [][]string{{InstructionsFile, ".windsurfrules"}}, Nested: [][]string{{InstructionsFile}},
	},
	Rules: &RuleForm{
		Dirs: []string{".devin/rules", ".windsurf/rules"}, Extension: ".md", Flat: true, MaxChars: 12000,
		Reading: Reading{ScopeKey: "globs", OptIn: true}, Scoped: true, OnRequest: true,
		Header: []Field{
			{
				Key: "trigger", Holds: Activation, Unquoted: true,
				Words: ActivationWords{Always: "always_on", Files: "glob", Auto: "model_decision", Manual: "manual"},
			},
			{Key: "description", Holds: Description},
			{Key: "globs", Holds: GlobLine},
		},
	},
	SkillDirs: []string{SkillsDir, ".devin/skills", ".windsurf/skills"},
	Roles: &RoleForm{
		Dir: ".devin/agents", Extension: ".md", Restriction: ToolList, ToolsKey: "allowed-tools",
		Tools: Tools{
			Read: []string{"read"}, Grep: []string{"grep"}, Glob: []string{"glob"}, Edit: []string{"edit"},
			Write: []string{"edit"}, Bash: []string{"exec"},
		},
	},
	Commands: &CommandForm{Dirs: []string{".devin/workflows", ".windsurf/workflows"}, Extension: ".md", Flat: true},
	Servers: &Dialect{
		Files: []string{".devin/mcp_config.json"}, Top: "mcpServers", TransportKey: "transport",
		Transports: []Transport{SSE}, Variable: "${env:", Expands: []Place{InArgs, InEnv, InURL, InHeaders},
	},
	Caveat: "The Devin CLI reads CLAUDE.md as well as AGENTS.md, so it may load the instructions twice.",
	Deny:   DenyForm{IgnoreFile: ".codeiumignore"},
}
