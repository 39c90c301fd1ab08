package cli

import (
	"iter"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func historyRunsCommand() *cli.Command {
	return &cli.Command{
		Name:        "runs",
		Usage:       "list the stored runs, or those of one experiment",
		ArgsUsage:   "[EXPERIMENT]",
		Description: "Shows one run for each cell: its result, or else its latest try.",
		UsageText: `akbench history runs
akbench history runs controls --task invoice-split-001 --json`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "task", Usage: "list only the runs of `TASK`"},
			&cli.BoolFlag{Name: "all", Usage: "add each cell's earlier tries: those cancelled, or lost to a fault"},
			cliapp.JSONFlag(),
		},
		Action: action(runHistoryRuns),
	}
}

func runHistoryRuns(c *cli.Context, e *env) error {
	store, err := e.history(c)
	if err != nil {
		return err
	}
	filter := history.Filter{All: c.Bool("all")}
	if c.Args().Present() {
		if filter.Experiment, err = store.Experiments.Resolve(c.Context, c.Args().First()); err != nil {
			return err
		}
	}
	if c.IsSet("task") {
		task, err := store.Experiments.Task(c.Context, c.String("task"))
		if err != nil {
			return err
		}
		filter.Task = task.UID
	}
	runs := store.Runs.Summaries(c.Context, filter)
	if cliapp.WantsJSON(c) {
		return output.JSONList(e.console, "runs", runs)
	}
	labels, err := store.Experiments.Labels(c.Context)
	if err != nil {
		return err
	}
	return printRuns(e.console, runs, labels)
}

func printRuns(out *output.Console, runs iter.Seq2[history.Summary, error], labels map[string]string) error {
	table, empty := output.NewTable("RUN", "EXPERIMENT", "TASK", "VARIANT", "REP", "OUTCOME", "TIME"), true
	for r, err := range runs {
		if err != nil {
			return err
		}
		table.Add(r.UID, r.ExperimentUID, r.TaskUID, analysis.Name(labels[r.VariantUID], r.Control), r.Repetition,
			outcome(r), metrics.Format("seconds", &r.AgentSeconds))
		empty = false
	}
	if empty {
		out.Printf("There are no runs. Record some with --store.\n")
	} else {
		out.Table(table)
	}
	return nil
}

func outcome(r history.Summary) output.Styled {
	switch {
	case r.Passed():
		return output.Green(string(*r.Verdict))
	case !r.State.Scored():
		return output.Yellow(string(r.State))
	case r.Verdict != nil:
		return output.Red(string(*r.Verdict))
	}
	return output.Red("agent " + string(r.State))
}
