package agent

// Zed is the agent of the Zed editor.
var Zed = &Agent{
	ID: "zed", Name: "Zed", Signs: []string{".zed"},

	Instructions: Instructions{Root: [][]string{
		{".rules"}, {".cursorrules"}, {".windsurfrules"}, {".clinerules"}, {copilotMD}, {"AGENT.md"},
		{InstructionsFile}, {claudeMD}, {geminiMD},
	}},
	SkillDirs: []string{SkillsDir}, ManualSkills: ManualSkills{ByKey: true},
	Servers: &Dialect{Files: []string{".zed/settings.json"}, Top: "context_servers"},
}
