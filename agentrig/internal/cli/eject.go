package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func ejectCommand() *cli.Command {
	return &cli.Command{
		Name:      "eject",
		Usage:     "write built-in files, such as the rubric or a scenario, out for editing",
		ArgsUsage: "[PART] [PATH]",
		Description: `PART is a name from the list that "agentrig eject" prints, the path of a template, or all.
A file on disk takes the place of the built-in one, and is never replaced.`,
		UsageText: `agentrig eject
agentrig eject rubric
agentrig eject .agentrig/eval/scenarios/fix-a-bug`,
		Flags:  []cli.Flag{dryRunFlag(), diffFlag(), cliapp.JSONFlag()},
		Action: runEject,
	}
}

type ejectResult struct {
	*outcome
	Preserved []string `json:"preserved"`
}

func runEject(c *cli.Context) error {
	if !c.Args().Present() {
		return listParts(c)
	}
	if c.NArg() == 1 {
		if err := loading.RefuseSubfolder("."); err != nil {
			return err
		}
	}
	p, err := openPlanAt(c, cmp.Or(c.Args().Get(1), "."))
	if err != nil {
		return err
	}
	defer p.Close()
	var result ejectResult
	if result.Preserved, err = install.Eject(p, c.Args().First()); err != nil {
		return err
	}
	if result.outcome, err = previewOrCarryOut(c, p); err != nil {
		return err
	}
	return result.render(c, result, result.printChanges)
}

func listParts(c *cli.Context) error {
	return cliapp.Render(c, struct {
		output.Outcome
		Parts []install.Part `json:"parts"`
	}{output.OutcomeOf(nil), install.Parts}, func(console *output.Console) {
		table := output.NewTable("PART", "WHAT IT IS")
		for _, part := range install.Parts {
			table.Add(part.Name, part.Description)
		}
		console.Table(table)
	})
}
