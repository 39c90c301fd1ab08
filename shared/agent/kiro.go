package agent

// Kiro is Amazon's agent.
var Kiro = &Agent{
	ID: "kiro", Name: "Kiro", Signs: []string{".kiro"},
	Models: &Models{Family: ClaudeModels},

	Instructions: Instructions{Root: [][]string{{InstructionsFile}}, Nested: [][]string{{InstructionsFile}}},
	Rules: &RuleForm{
		Dirs: []string{".kiro/steering"}, Extension: ".md", Flat: true,
		Reading: Reading{ScopeKey: "fileMatchPattern"}, Scoped: true, OnRequest: true,
		Header: []Field{
			{
				Key: "inclusion", Holds: Activation, Unquoted: true,
				Words: ActivationWords{Always: "always", Files: "fileMatch", Auto: "auto", Manual: "manual"},
			},
			{Key: "fileMatchPattern", Holds: GlobList},
			{Key: "name", Holds: RuleName, AutoOnly: true},
			{Key: "description", Holds: Description, AutoOnly: true},
		},
	},
	SkillDirs: []string{".kiro/skills"}, SkillCopy: ".kiro/skills",
	Roles: &RoleForm{
		Dir: ".kiro/agents", Extension: ".md", Restriction: ToolList, ToolsKey: "tools",
		Tools: Tools{
			Read: []string{"read"}, Grep: []string{"read"}, Glob: []string{"read"}, Edit: []string{"write"},
			Write: []string{"write"}, Bash: []string{"shell"}, Web: []string{"web"},
		},
	},
	Servers: &Dialect{
		Files: []string{".kiro/settings/mcp.json"}, Top: "mcpServers", Transports: []Transport{SSE},
		Variable: "${", Expands: []Place{InEnv, InHeaders},
	},
	Deny: DenyForm{IgnoreFile: ".kiroignore"},
}
