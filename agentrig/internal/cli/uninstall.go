package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func uninstallCommand() *cli.Command {
	return &cli.Command{
		Name:        "uninstall",
		Usage:       "remove what agentrig wrote and nobody changed",
		ArgsUsage:   "[PATH]",
		Description: "Your own text, your edits, and the agent files that were there before agentrig all stay.",
		UsageText: `agentrig uninstall --dry-run
agentrig uninstall --yes`,
		Flags:  []cli.Flag{yesFlag("ask no questions"), globalFlag(), dryRunFlag(), diffFlag(), cliapp.JSONFlag()},
		Action: runUninstall,
	}
}

func runUninstall(c *cli.Context) error {
	p, err := openPlan(c)
	if err != nil {
		return err
	}
	defer p.Close()
	if err := install.Uninstall(c.Context, p); err != nil {
		return err
	}
	if err := confirm(c, p.Changes(), "Uninstall?"); err != nil {
		return err
	}
	result, err := carryOut(c, p)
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
