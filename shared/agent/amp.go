package agent

// Amp is an agent for terminals and editors.
var Amp = &Agent{
	ID: "amp", Name: "Amp", Signs: []string{".amp"},

	Instructions: Instructions{
		Root:      [][]string{{InstructionsFile}, {claudeMD}},
		Nested:    [][]string{{InstructionsFile}, {claudeMD}},
		ImportsIn: []string{InstructionsFile, claudeMD},
	},
	SkillDirs: []string{SkillsDir},
	Servers: &Dialect{
		Files: []string{".amp/settings.json", ".amp/settings.jsonc"}, Top: "amp.mcpServers",
		Transports: []Transport{SSE}, Variable: "${", Expands: []Place{InEnv, InURL, InHeaders},
	},
}
