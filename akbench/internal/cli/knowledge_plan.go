package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func knowledgePlanCommand() *cli.Command {
	return &cli.Command{
		Name:      "plan",
		Usage:     "show the arms of memory experiments; exit 1 if any could not run",
		ArgsUsage: "[PATH...]",
		Description: "A PATH is a file, a folder or an experiment's id. The default is every knowledge_replay " +
			"experiment.",
		UsageText: "akbench knowledge plan\nakbench knowledge plan configs/experiments/memory.yaml --json",
		Flags:     []cli.Flag{allowUnverifiedFlag(), cliapp.JSONFlag()},
		Action:    action(runKnowledgePlan),
	}
}

func allowUnverifiedFlag() cli.Flag {
	return &cli.BoolFlag{Name: "allow-unverified", Usage: "judge as if replay.allow_unverified were set"}
}

type memoryPlan struct {
	checkedExperiment
	Plugin string           `json:"plugin"`
	Arms   []bind.MemoryArm `json:"arms"`
}

func runKnowledgePlan(c *cli.Context, e *env) error {
	paths, err := e.experimentPaths(c.Args().Slice())
	if err != nil {
		return err
	}
	result := struct {
		output.Outcome
		Plans []memoryPlan `json:"plans"`
	}{}
	var failure error
	for _, path := range paths {
		file, err := experiment.Load(path)
		if err != nil {
			return err
		}
		if file.Knowledge == nil {
			continue
		}
		file.Knowledge.Replay.AllowUnverified = file.Knowledge.Replay.AllowUnverified || c.Bool("allow-unverified")
		plan, err := e.plan(file)
		if err != nil {
			return err
		}
		result.Plans = append(result.Plans, memoryPlan{summarizePlan(plan), file.Knowledge.Plugin, plan.MemoryArms()})
		if !plan.Findings.Valid() {
			failure = errInvalidExperiments()
		}
	}
	if len(result.Plans) == 0 {
		return errNoMemoryExperiment()
	}
	result.Outcome = output.OutcomeOf(failure)
	return cliapp.Finish(c, result, failure, func(out *output.Console) {
		for _, plan := range result.Plans {
			out.Printf("%s  %s with %s\n", output.Bold(plan.UID), output.Count(plan.Runs, "run"), plan.Plugin)
			table := output.NewTable("  ARM", "VARIANT", "TASK", "SCENARIO", "READS", "WRITES", "GATED", "RUNS")
			for _, arm := range plan.Arms {
				table.Add("  "+arm.ID, arm.Variant, arm.TaskUID, arm.ScenarioType, yesNo(arm.Reads), yesNo(arm.Writes),
					yesNo(arm.Gated), fmt.Sprint(arm.Runs))
			}
			out.Table(table)
			printFindings(out, plan.Findings)
		}
	})
}

func errNoMemoryExperiment() error {
	return exitcode.New("no_knowledge_block", "there is no memory experiment here").
		WithHint("give an experiment type: knowledge_replay and a knowledge block")
}
