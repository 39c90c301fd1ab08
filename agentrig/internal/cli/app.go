// Package cli holds agentrig's commands. Each reads its flags, calls a package and renders the result.
package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/shared/cliapp"
)

// App returns the tool.
func App() *cliapp.App {
	return &cliapp.App{
		Name:  "agentrig",
		Usage: "set a repository up for every coding agent, from one source",
		Examples: `agentrig init --skip-agent
agentrig compile --check
agentrig explain src/app.ts
agentrig eval --static`,
		Flags: []cli.Flag{&cli.BoolFlag{Name: "verbose", Usage: "list every file and note, and stream an agent's work"}},
		Commands: []*cli.Command{
			initCommand(),
			compileCommand(),
			importCommand(),
			explainCommand(),
			guardCommand(),
			packCommand(),
			updateCommand(),
			ejectCommand(),
			fixCommand(),
			evalCommand(),
			doctorCommand(),
			usageCommand(),
			dashboardCommand(),
			uninstallCommand(),
		},
	}
}
