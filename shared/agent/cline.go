package agent

// Cline is an open-source agent for editors.
var Cline = &Agent{
	ID: "cline", Name: "Cline", Signs: []string{".cline", ".clinerules"},

	Instructions: Instructions{Root: [][]string{{InstructionsFile, ".clinerules"}}},
	// It loads a scoped rule on every prompt, so only always-on ones are written for it.
	AlsoReads: []*RuleForm{{
		Dirs: []string{".clinerules", ".cline/rules"}, Extension: ".md", Flat: true,
		Reading: Reading{ScopeKey: "paths", Switch: true}, IgnoresScope: true,
	}},
	FormerRules: ".clinerules",
	SkillDirs:   []string{SkillsDir, ".cline/skills", ".clinerules/skills"},
	Roles: &RoleForm{
		Dir: ".cline/agents", Extension: ".yaml", Restriction: ToolList, ToolsKey: "tools", ThroughShell: "list_files",
		Tools: Tools{
			Read: []string{"read_file"}, Grep: []string{"search_files"}, Glob: []string{"list_files"},
			Edit: []string{"replace_in_file"}, Write: []string{"write_to_file"}, Bash: []string{"execute_command"},
			Web: []string{"fetch_web_content"},
		},
	},
	Caveat: "This is Cline's SDK, which loads every enabled rule whatever its paths say. " +
		"Its documentation has it heed paths, and read .cursorrules, .windsurfrules and .claude/skills too.",
	Deny: DenyForm{IgnoreFile: ".clineignore"},
}
