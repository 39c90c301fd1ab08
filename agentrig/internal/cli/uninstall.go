package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func uninstallCommand() *cli.Command {
	return &cli.Command{
		Name:      "uninstall",
		Usage:     "remove what agentrig wrote and nobody changed",
		ArgsUsage: "[PATH]",
		Description: `Your own text, your edits, and the agent files that were there before agentrig all stay.
With --restore, the files that the first import replaced come back from git's history.`,
		UsageText: `agentrig uninstall --dry-run
agentrig uninstall --yes
agentrig uninstall --restore`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "restore", Usage: "also undo the import, but for files that have changed since"},
			yesFlag("ask no questions"), globalFlag(), dryRunFlag(), diffFlag(), cliapp.JSONFlag(),
		},
		Action: runUninstall,
	}
}

func runUninstall(c *cli.Context) error {
	p, err := openPlan(c)
	if err != nil {
		return err
	}
	defer p.Close()
	stage := install.Uninstall
	if c.Bool("restore") {
		stage = install.Restore
	}
	if err := stage(c.Context, p); err != nil {
		return err
	}
	if err := confirm(c, p.Changes(), "Uninstall?"); err != nil {
		return err
	}
	result, err := previewOrCarryOut(c, p)
	if err != nil {
		return err
	}
	return result.render(c, result, func(console *output.Console) {
		if len(result.Changes) == 0 {
			console.Printf("agentrig has written nothing here.\n")
			return
		}
		result.printChanges(console)
	})
}
