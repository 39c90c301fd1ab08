package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func evaluateJudgeCommand() *cli.Command {
	return &cli.Command{
		Name:      "judge",
		Usage:     "test a task's judge on labelled trials; exit 1 if it disagrees too often",
		ArgsUsage: "TASK",
		UsageText: "akbench evaluate judge giftcards-explain-001",
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name: "trials", Usage: "read the labelled trials in `DIR`", DefaultText: "the task's calibration folder",
			},
			&cli.StringSliceFlag{Name: "evaluator", Usage: "use the evaluator `ID` in place of the task's"},
			&cli.Float64Flag{
				Name: "timeout", Value: grade.DefaultTimeout.Seconds(), Usage: "stop the judge after `SECONDS` on a trial",
			},
			noSandboxFlag(),
			cliapp.JSONFlag(),
		},
		Action: action(runEvaluateJudge),
	}
}

func runEvaluateJudge(c *cli.Context, e *env) error {
	options, err := gradeOptions(c)
	if err != nil {
		return err
	}
	options.Evaluators = c.StringSlice("evaluator")
	t, err := e.task(c.Args().First())
	if err != nil {
		return err
	}
	store, grader, err := e.grading(c)
	if err != nil {
		return err
	}
	start, err := store.Prepare(c.Context, t, false)
	if err != nil {
		return err
	}
	progress := e.console.Progress()
	defer progress.Done()
	result, err := grader.Calibrate(c.Context, start, cmp.Or(c.String("trials"), t.Path("calibration")), options,
		func(done, total int) { progress.Update(done, total, "judged") })
	if err != nil {
		return err
	}
	progress.Done()
	document := struct {
		output.Outcome
		Calibration *grade.Calibration `json:"calibration"`
	}{output.OutcomeOf(result.Err()), result}
	return cliapp.Finish(c, document, result.Err(), func(out *output.Console) { printCalibration(out, result) })
}

func printCalibration(out *output.Console, c *grade.Calibration) {
	table := output.NewTable("TRIAL", "CRITERION", "LABEL", "JUDGE", "")
	for _, trial := range c.Trials {
		for _, a := range trial.Axes {
			var remark output.Styled
			if !a.Within {
				remark = output.Red(cmp.Or(trial.Error, "differs"))
			}
			table.Add(trial.InstanceID, a.Axis, scoreText(a.Truth), scoreText(a.Judge), remark)
		}
	}
	out.Table(table)
	out.Printf("\nThe judge %s agrees with %s of %d labels, with a bias of %+.2f. Cost: %s.\n", c.Judge,
		metrics.Percent(c.Agreement), c.Labels, c.Bias, metrics.Format("usd", c.Cost.USD))
}
