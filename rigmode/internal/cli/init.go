package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/rigmode/internal/hook"
	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:  "init",
		Usage: "write a commented configuration and four starter modes",
		Description: "The modes are implement, review, debug and plan. The starter files of an earlier release are\n" +
			"upgraded. A file that you wrote or edited is never replaced.",
		UsageText: "rigmode init\nrigmode init --project",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "project", Usage: "write only the modes, into the repository's .agents/modes"},
			cliapp.JSONFlag(),
		},
		Action: runInit,
	}
}

type initResult struct {
	OK    bool               `json:"ok"`
	Files []mode.StarterFile `json:"files"`
}

func runInit(c *cli.Context) error {
	at, err := here()
	if err != nil {
		return err
	}
	write, scope := mode.InitUser, ""
	if c.Bool("project") {
		write, scope = mode.InitProject, " --project"
	}
	files, err := write(at)
	if err != nil {
		return err
	}
	return cliapp.Render(c, initResult{true, files}, func(console *output.Console) {
		table := &output.Table{}
		for _, file := range files {
			switch {
			case file.Created:
				table.Add(output.Green("created"), file.Path)
			case file.Upgraded:
				table.Add(output.Green("upgraded"), file.Path)
			default:
				table.Add(output.Dim("kept"), file.Path)
			}
		}
		console.Table(table)
		console.Printf("\nNext, register the hook:\n")
		for _, a := range hook.LikelyAgents(at) {
			console.Printf("  rigmode hook install %s%s\n", a.ID, scope)
		}
	})
}
