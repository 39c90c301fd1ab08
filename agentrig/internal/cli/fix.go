package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func fixCommand() *cli.Command {
	return &cli.Command{
		Name:      "fix",
		Usage:     "repair broken YAML and unknown model ids, without an agent",
		ArgsUsage: "[PATH]",
		Description: `A file is repaired in place where that is possible. Otherwise its template is
restored and the dropped lines are listed. Each file is first copied to PATH.bak,
or to .agentrig/backup if git ignores it.`,
		UsageText: `agentrig fix --dry-run
agentrig fix --json`,
		Flags:  []cli.Flag{dryRunFlag(), diffFlag(), cliapp.JSONFlag()},
		Action: runFix,
	}
}

type fixResult struct {
	*outcome
	install.Repairs
}

func runFix(c *cli.Context) error {
	p, err := openPlan(c)
	if err != nil {
		return err
	}
	defer p.Close()
	var result fixResult
	if result.Repairs, err = install.Fix(p); err != nil {
		return err
	}
	if result.outcome, err = previewOrCarryOut(c, p); err != nil {
		return err
	}
	result.fail(result.Err())
	return result.render(c, result, func(console *output.Console) {
		console.Printf("%s", result.Diff)
		printRepairs(console, result.Repairs)
		switch {
		case len(result.Actions)+len(result.Unresolved) == 0:
			console.Printf("There is nothing to fix.\n")
		case result.DryRun:
			console.Printf("Nothing was written.\n")
		case result.OK:
			console.Printf("Run \"agentrig compile\" to pass the repairs on to the agents.\n")
		}
	})
}

func printRepairs(console *output.Console, repairs install.Repairs) {
	for _, action := range repairs.Actions {
		console.Printf("%s: %s (backup: %s)\n", output.Bold(action.Path), action.Description, action.Backup)
		for _, line := range action.Dropped {
			console.Printf("  dropped: %s\n", line)
		}
	}
	for _, unresolved := range repairs.Unresolved {
		console.Printf("%s: %s: %s\n", output.Bold(unresolved.Path), output.Red("unresolved"), unresolved.Reason)
	}
}
