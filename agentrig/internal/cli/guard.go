package cli

import (
	"io"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit"
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard/hook"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func guardCommand() *cli.Command {
	return &cli.Command{
		Name:  "guard",
		Usage: "try the guards in .agentrig/guards.yml",
		UsageText: `agentrig guard test "git -C . push -f"
agentrig guard test "cat .env" --json`,
		Subcommands: []*cli.Command{{
			Name:        "test",
			Usage:       "say what would happen if an agent ran a shell command",
			ArgsUsage:   "COMMAND",
			Description: "It runs nothing. It exits 1 if a guard would block the command.",
			UsageText:   `agentrig guard test "git -C . push -f"`,
			Flags:       []cli.Flag{cliapp.JSONFlag()},
			Action:      runGuardTest,
		}, {
			Name:        "hook",
			Usage:       "answer an agent's hook, with its payload on stdin",
			ArgsUsage:   "AGENT EVENT",
			Description: "The agents call this; compile registers it.",
			UsageText:   "agentrig guard hook claude-code before_tool",
			Flags:       []cli.Flag{&cli.BoolFlag{Name: "global", Usage: "apply your personal guards"}},
			Action:      runGuardHook,
		}},
	}
}

func runGuardTest(c *cli.Context) error {
	trial, err := audit.TryCommand(c.Args().First())
	if err != nil {
		return err
	}
	failure := trial.Err()
	result := struct {
		output.Outcome
		audit.GuardTrial
	}{output.OutcomeOf(failure), trial}
	return cliapp.Finish(c, result, failure, func(console *output.Console) {
		if trial.Blocked {
			console.Printf("%s: %s\nThe model is told: %s\n", output.Red("blocked"), trial.Denial.Guard, trial.Message)
		} else {
			console.Printf("%s: no guard denies it\n", output.Green("allowed"))
		}
		for _, note := range trial.Notes {
			console.Printf("%s\n", output.Dim(note))
		}
	})
}

func runGuardHook(c *cli.Context) error {
	call, err := hook.NewCall(c.Args().Get(0), c.Args().Get(1), c.Bool("global"))
	if err != nil {
		return err
	}
	console := cliapp.Console(c)
	reply, err := call.Answer(c.Context, console.In)
	if err != nil { // no failure, for which some agents would stop every tool
		console.Warnf("%v", err)
	}
	_, err = io.WriteString(console.Out, reply)
	return err
}

func printEnforcement(console *output.Console, agents []audit.Enforcement) {
	for _, agent := range agents {
		console.Printf("\n%s\n", output.Bold("Guards in "+agent.Name))
		var table output.Table
		for _, guard := range agent.Guards {
			table.Add("", string(guard.Status), guard.Guard, output.Dim(guard.Summary()))
		}
		console.Table(&table)
		if agent.Trust != "" {
			console.Printf("  %s\n", output.Yellow("First "+agent.Trust+"."))
		}
		for _, note := range agent.Notes {
			console.Printf("  %s\n", output.Dim(note))
		}
	}
}
