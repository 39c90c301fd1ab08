package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

func experimentRunCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "run an experiment's cells, and compare its variants",
		ArgsUsage: "[FILE]",
		Description: fileArgument + "\n" +
			"With --store, running it again runs only the cells that have no result. Exits 1 if a cell that it " +
			"tried has none,\nor if the comparison does not meet --within or --fail-on.",
		UsageText: `akbench experiment run configs/experiments/controls.yaml --store
akbench experiment run controls --store --only 4
akbench experiment run controls --store --concurrency 4 --max-cost 20
akbench experiment run edit --store --within 10
akbench experiment run controls --store --again
akbench experiment run controls --store --distributed`,
		Flags: dispatchFlags(&cli.BoolFlag{
			Name: "store", Usage: "record the runs in the history, so that the experiment can be resumed and reported",
		}, &cli.BoolFlag{Name: "again", Usage: "start a new round of an experiment that is stored, and unchanged"}),
		Action: action(runExperimentRun),
	}
}

func runExperimentRun(c *cli.Context, e *env) error {
	if err := checkDispatchFlags(c); err != nil {
		return err
	}
	if c.Bool("distributed") && !c.Bool("store") {
		return exitcode.Usage("workers share their results through the history").WithHint("add --store")
	}
	if c.Bool("again") && !c.Bool("store") {
		return exitcode.Usage("rounds are kept in the history").WithHint("add --store")
	}
	plan, err := e.planNamed(c.Args().First())
	if err != nil {
		return err
	}
	if err := cmp.Or(plan.Err(), e.gatherTempFiles()); err != nil {
		return err
	}
	if c.Bool("store") {
		_, err = e.createHistory(c)
	} else {
		e.console.Warnf("without --store, nothing enters the history, and this experiment could not be resumed")
		e.store, err = history.OpenScratch(c.Context, e.project.Paths.Artifacts)
	}
	if err != nil {
		return err
	}
	if err := plan.ChooseRound(c.Context, e.store, c.Bool("again")); err != nil {
		return err
	}
	return dispatchPlan(c, e, plan, !c.Bool("store"))
}
