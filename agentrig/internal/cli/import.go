package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/importer"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "move the agents' own files, and edits to compiled ones, into the sources",
		ArgsUsage: "[PATH]",
		Description: `Duplicates are merged, and each rule keeps its scope and activation. The result is
compiled, and the files as they were are kept in .agentrig/backup.`,
		UsageText: `agentrig import --diff
agentrig import`,
		Flags: []cli.Flag{
			targetsFlag("import from, and write for, these `AGENTS` only"),
			&cli.BoolFlag{Name: "include-ignored", Usage: "also import the files that git ignores"},
			globalFlag(),
			dryRunFlag(),
			diffFlag(),
			cliapp.JSONFlag(),
		},
		Action: runImport,
	}
}

type importResult struct {
	*outcome
	Imported  []importer.Item     `json:"imported"`
	LeftAlone []importer.LeftFile `json:"leftAlone"`
}

func runImport(c *cli.Context) error {
	p, err := openPlan(c)
	if err != nil {
		return err
	}
	defer p.Close()
	p.KeepGitRunning()
	var result importResult
	options := importer.Options{Targets: c.StringSlice("targets"), IncludeIgnored: c.Bool("include-ignored")}
	if result.Imported, err = importer.StageAndCompile(c.Context, p, options); err != nil {
		return err
	}
	if result.LeftAlone, err = importer.LeftAlone(p); err != nil {
		return err
	}
	if err := announceNested(c, result.Imported, true); err != nil {
		return err
	}
	if result.outcome, err = measureAndCarryOut(c, p); err != nil {
		return err
	}
	return result.render(c, result, func(console *output.Console) {
		if len(result.Imported) == 0 {
			console.Printf("There is nothing to import.\n")
		}
		if len(result.Changes) > 0 {
			result.printChanges(console)
		}
		result.printImported(console, result.Imported)
		result.printLeft(console, result.LeftAlone)
	})
}
