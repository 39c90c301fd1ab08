package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/rigmode/internal/check"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:  "check",
		Usage: "validate the configuration, modes, hooks and logs",
		Description: "Says for each installed agent whether the hook will fire in this folder.\n" +
			"Tries each mode's examples and counterexamples. Exits 1 on errors; warnings alone exit 0.",
		UsageText: "rigmode check\nrigmode check --modes-dir ./modes",
		Flags:     []cli.Flag{modesDirFlag(), cliapp.JSONFlag()},
		Action:    runCheck,
	}
}

type checkResult struct {
	check.Report
	Error *output.Problem `json:"error,omitempty"`
}

func runCheck(c *cli.Context) error {
	at, err := here()
	if err != nil {
		return err
	}
	result := checkResult{Report: check.Run(at, c.StringSlice("modes-dir"))}
	if !result.OK {
		result.Error = &output.Problem{Code: "check_failed", Message: "found " +
			output.Count(result.Errors, "error"), Hint: "follow the hint of each finding"}
	}
	err = cliapp.Render(c, result, func(console *output.Console) {
		printModes(console, result.Report)
		printAgents(console, result.Agents)
		printFindings(console, result.Report)
	})
	if err == nil && !result.OK {
		return exitcode.Reported(exitcode.Failed)
	}
	return err
}

func printModes(console *output.Console, report check.Report) {
	if len(report.Modes) == 0 {
		return
	}
	table := output.NewTable("MODE", "FILE", "DESCRIPTION")
	for _, m := range report.Modes {
		table.Add(m.Name, m.Path, strings.Join(strings.Fields(m.Description), " "))
	}
	console.Table(table)
	console.Printf("\n")
}

func printAgents(console *output.Console, agents []check.AgentStatus) {
	if len(agents) == 0 {
		return
	}
	table := output.NewTable("AGENT", "HOOK", "FILE")
	for _, a := range agents {
		if len(a.Hooks) == 0 {
			table.Add(a.Name, output.Dim("not registered"))
		}
		for _, h := range a.Hooks {
			state := output.Yellow("will not fire")
			if h.Answers {
				state = output.Green("fires")
			} else if h.Fires {
				state = output.Dim("defers")
			}
			table.Add(a.Name, state, h.Path)
		}
	}
	console.Table(table)
	console.Printf("\n")
}

func printFindings(console *output.Console, report check.Report) {
	for _, f := range report.Findings {
		label := output.Yellow("warning:")
		if f.Severity == finding.SeverityError {
			label = output.Red("error:")
		}
		console.Printf("%s %s\n  hint: %s\n", label, f, f.Hint)
	}
	verdict := output.Green("check passed")
	if !report.OK {
		verdict = output.Red("check failed")
	}
	if report.Examples > 0 {
		console.Printf("Tried %s.\n", output.Count(report.Examples, "example"))
	}
	console.Printf("%s: %s, %s\n", verdict, output.Count(report.Errors, "error"),
		output.Count(report.Warnings, "warning"))
}
