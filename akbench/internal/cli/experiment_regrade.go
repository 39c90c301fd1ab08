package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func experimentRegradeCommand() *cli.Command {
	return &cli.Command{
		Name:      "regrade",
		Usage:     "grade an experiment's stored diffs against the tests as they now are",
		ArgsUsage: "UID",
		Description: "Runs no agent. Each new evaluation is added beside the old, and reports use the latest.\n" +
			"Takes the runs whose task or grading rules have changed since they were graded, and those whose " +
			"grading broke.",
		UsageText: `akbench experiment regrade controls@1.0.0
akbench experiment regrade controls --all`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "also regrade the runs whose task has not changed"},
			&cli.IntFlag{Name: "concurrency", Usage: "grade `N` runs at a time", DefaultText: "the file's"},
			noSandboxFlag(),
			cliapp.JSONFlag(),
		},
		Action: action(runExperimentRegrade),
	}
}

func runExperimentRegrade(c *cli.Context, e *env) error {
	if err := checkRange(c, "concurrency", experiment.MaxConcurrency); err != nil {
		return err
	}
	stored, file, err := e.recall(c)
	if err != nil {
		return err
	}
	plan, err := e.plan(file)
	if err != nil {
		return err
	}
	progress := e.console.Progress()
	defer progress.Done()
	regrader := dispatch.Regrader{
		Store: e.store, Tasks: plan.Candidates, Options: plan.Grading(),
		All: c.Bool("all"), Concurrency: cmp.Or(c.Int("concurrency"), file.Policy.Concurrency),
		OnProgress: func(done, total int) { progress.Update(done, total, "regraded") },
	}
	if regrader.Sources, regrader.Grader, err = e.grading(c); err != nil {
		return err
	}
	runs, err := regrader.Regrade(c.Context, stored)
	if err != nil {
		return err
	}
	concluded, err := conclude(c, e, stored.UID)
	if err != nil {
		return err
	}

	failure := dispatch.RegradeFailure(runs)
	document := struct {
		output.Outcome
		Runs []dispatch.Regraded `json:"runs"`
		*conclusion
	}{output.OutcomeOf(failure), runs, concluded}
	progress.Done()
	return cliapp.Finish(c, document, failure, func(out *output.Console) {
		printRegraded(out, runs)
		concluded.print(out)
	})
}

func printRegraded(out *output.Console, runs []dispatch.Regraded) {
	if len(runs) == 0 {
		out.Printf("No task has changed since its runs were graded. To regrade them regardless, pass --all.\n\n")
		return
	}
	table, changed := output.NewTable("RUN", "TASK", "BEFORE", "AFTER"), 0
	graded, unaffected := 0, 0
	for _, run := range runs {
		if run.Unaffected {
			unaffected++
		} else if run.Error == "" && run.Kept == "" {
			graded++
		}
		switch {
		case run.Error != "":
			table.Add(run.RunUID, run.TaskUID, run.Before, output.Red("not graded: "+run.Error))
		case run.Kept != "":
			table.Add(run.RunUID, run.TaskUID, run.Before, "kept: "+run.Kept)
		case run.After != run.Before:
			table.Add(run.RunUID, run.TaskUID, run.Before, run.After)
		default:
			continue
		}
		changed++
	}
	out.Printf("Regraded %s; %d kept their verdict.\n\n", output.Count(graded, "run"), len(runs)-changed-unaffected)
	if unaffected > 0 {
		out.Printf("Kept %s of tasks that the grading rules judge as before.\n\n", output.Count(unaffected, "run"))
	}
	if changed > 0 {
		out.Table(table)
		out.Printf("\n")
	}
}
