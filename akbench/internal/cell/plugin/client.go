package plugin

import (
	"cmp"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

// harness is what a repository can hold for any agent, and so what a control arm loses.
var harness = agent.HarnessFiles()

// client says where one agent looks for each type of plugin.
type client struct {
	*agent.Agent
	// instructions lists the files that it loads at the start; we write the first.
	instructions []string
	skillsDir    string
	servers      *mcp.Dialect
}

// otherAgent stands for a program that is not in the catalogue. It gets the files that most agents read.
var otherAgent = &agent.Agent{
	Instructions: agent.Instructions{Root: [][]string{{agent.InstructionsFile}}},
	Client:       &agent.Client{ServersFile: ".mcp.json", ServersDialect: agent.MCPJSON, ServerTool: "mcp__%s__"},
}

func clientNamed(id string) client {
	a := cmp.Or(agent.Find(id), otherAgent)
	return client{
		Agent: a, instructions: agent.SharedFiles(a.Instructions.Root),
		skillsDir: cmp.Or(a.SkillCopy, agent.SkillsDir), servers: mcp.For(a.Client.ServersDialect),
	}
}
