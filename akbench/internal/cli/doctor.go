package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/project/doctor"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:  "doctor",
		Usage: "check the project and this machine; exit 1 on a failure",
		Description: "Checks the configuration, folders, disk, descriptors, tasks, history, sandbox, container " +
			"engine, tools and agents.\nIt spends no tokens.",
		UsageText: "akbench doctor\nakbench doctor --strict --json",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "strict", Usage: "exit 1 on a warning too"},
			cliapp.JSONFlag(),
		},
		Action: action(runDoctor),
	}
}

func runDoctor(c *cli.Context, e *env) error {
	checks := doctor.Examine(c.Context, doctor.Options{
		Project: e.project,
		History: historyOptions(e.project),
		Sandbox: func() (sandbox.Sandbox, error) { return e.sandbox(c) },
	})
	failure := doctor.Err(checks, c.Bool("strict"))
	result := struct {
		output.Outcome
		Checks []doctor.Check `json:"checks"`
	}{output.OutcomeOf(failure), checks}

	styles := map[doctor.Status]func(string) output.Styled{
		doctor.OK: output.Green, doctor.Info: output.Dim, doctor.Warning: output.Yellow, doctor.Fail: output.Red,
	}
	return cliapp.Finish(c, result, failure, func(out *output.Console) {
		var table output.Table
		for _, check := range checks {
			table.Add(styles[check.Status](string(check.Status)), check.Name, check.Detail)
			if check.Hint != "" {
				table.Add("", "", output.Dim(check.Hint))
			}
		}
		out.Table(&table)
	})
}
