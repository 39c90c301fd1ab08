package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func experimentListCommand() *cli.Command {
	return &cli.Command{
		Name:      "list",
		Usage:     "list the experiment files, with their size and validity",
		ArgsUsage: "[PATH...]",
		UsageText: "akbench experiment list",
		Flags:     []cli.Flag{cliapp.JSONFlag()},
		Action:    action(runExperimentList),
	}
}

func runExperimentList(c *cli.Context, e *env) error {
	checked, err := checkExperiments(e, c.Args().Slice())
	if err != nil {
		return err
	}
	document := struct {
		Experiments []checkedExperiment `json:"experiments"`
	}{checked}
	return cliapp.Render(c, document, func(out *output.Console) {
		if len(checked) == 0 {
			out.Printf("There are no experiments. Write one with \"akbench experiment new\".\n")
			return
		}
		table := output.NewTable("EXPERIMENT", "TASKS", "VARIANTS", "RUNS", "VALIDITY", "FILE")
		for _, x := range checked {
			table.Add(x.UID, x.Tasks, x.Variants, x.Runs, x.Validity, e.project.Rel(x.Path))
		}
		out.Table(table)
	})
}
