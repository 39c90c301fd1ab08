package agent

// Codex is OpenAI's agent.
var Codex = &Agent{
	ID: "codex", Name: "Codex", Aliases: []string{"codexcli"}, Program: "codex", Signs: []string{".codex"},
	Client: &Client{
		NPMPackage:  "@openai/codex",
		ServersFile: ".codex/config.toml", ServersDialect: codexServers, ServerTool: "mcp__%s__",
	},
	Models: &Models{Family: GPTModels},

	Instructions: Instructions{
		Root:          [][]string{{"AGENTS.override.md"}, {InstructionsFile}},
		Nested:        [][]string{{"AGENTS.override.md"}, {InstructionsFile}},
		NestedAtStart: true, MaxBytes: 32768,
	},
	SkillDirs: []string{SkillsDir, ".codex/skills"}, RepeatsSkills: true, ManualSkills: ManualSkills{ByPolicy: true},
	Roles:     &RoleForm{Dir: ".codex/agents", Extension: ".toml"},
	Servers:   codexServers,
	HookPaths: []string{".codex/hooks.json"},
}

var codexServers = &Dialect{
	Files: []string{".codex/config.toml"}, Top: "mcp_servers", HeadersKey: "http_headers", Cwd: true,
	Forwards: true, NameMarks: "_-.:@/",
}
