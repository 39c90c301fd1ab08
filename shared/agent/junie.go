package agent

// Junie is JetBrains' agent.
var Junie = &Agent{
	ID: "junie", Name: "Junie", Signs: []string{".junie"},

	Instructions: Instructions{
		Root: [][]string{{".junie/AGENTS.md"}, {InstructionsFile, ".junie/playbook.md"}, {".junie/guidelines.md"}},
	},
	// Its rules always apply, so no scoped one is written for it.
	AlsoReads: []*RuleForm{{
		Dirs: []string{".junie/rules"}, Extension: ".md", Flat: true, Reading: Reading{ScopeKey: "none"},
	}},
	SkillDirs: []string{SkillsDir, ".junie/skills"},
	Roles: &RoleForm{
		Dir: ".junie/agents", Extension: ".md", Restriction: ToolList, ToolsKey: "tools",
		Tools: Tools{
			Read: []string{"Read"}, Grep: []string{"Grep"}, Glob: []string{"Glob"}, Edit: []string{"Edit"},
			Write: []string{"Write"}, Bash: []string{"Bash"}, Web: []string{"WebSearch"},
		},
	},
	AlsoRoles: &RoleForm{Dir: ".agents", Extension: ".md", NeedsDescription: true},
	Servers:   &Dialect{Files: []string{".junie/mcp/mcp.json"}, Top: "mcpServers"},
	Caveat: "Junie also takes Markdown files in .agents for subagents. " +
		"If that includes subfolders, which its documentation leaves open, it lists each rule and skill as one.",
	Deny: DenyForm{IgnoreFile: ".aiignore"},
}
