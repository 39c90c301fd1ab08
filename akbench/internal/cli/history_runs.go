package cli

import (
	"iter"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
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
akbench history runs controls --task invoice-split-001 --json
akbench history runs controls --variant noop --kind no_change`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "task", Usage: "list only the runs of `TASK`"},
			&cli.StringFlag{Name: "variant", Usage: "list only the runs of `VARIANT`, by label or uid"},
			&cli.StringFlag{
				Name: "kind", Usage: "list only the failures of one `KIND`: " + strings.Join(record.FailureNames(), ", "),
			},
			&cli.BoolFlag{Name: "all", Usage: "add each cell's earlier tries: those cancelled, or lost to a fault"},
			cliapp.JSONFlag(),
		},
		Action: action(runHistoryRuns),
	}
}

func runHistoryRuns(c *cli.Context, e *env) (err error) {
	var kind record.FailureKind
	if c.IsSet("kind") {
		if kind, err = record.ParseFailureKind(c.String("kind")); err != nil {
			return err
		}
	}
	store, err := e.history(c)
	if err != nil {
		return err
	}
	filter := history.Filter{All: c.Bool("all"), Failure: kind}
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
	if c.IsSet("variant") {
		if filter.Variants, err = store.Experiments.VariantsNamed(c.Context, filter.Experiment,
			c.String("variant")); err != nil {
			return err
		}
	}
	runs := store.Runs.Summaries(c.Context, filter)
	if cliapp.WantsJSON(c) {
		return output.JSONList(e.console, "runs", runs)
	}
	labels, err := store.Experiments.Labels(c.Context)
	if err != nil {
		return err
	}
	none := "There are no runs. Record some with --store."
	if c.IsSet("task") || c.IsSet("variant") || c.IsSet("kind") {
		none = "No run matches."
	}
	return printRuns(e.console, runs, labels, none)
}

func printRuns(out *output.Console, runs iter.Seq2[history.Summary, error], labels map[string]string, none string) error {
	table, empty := output.NewTable("RUN", "EXPERIMENT", "TASK", "VARIANT", "REP", "OUTCOME", "TIME", "FAILURE"), true
	for r, err := range runs {
		if err != nil {
			return err
		}
		table.Add(r.UID, r.ExperimentUID, r.TaskUID, analysis.Name(labels[r.VariantUID], r.Control), r.Repetition,
			outcome(r), metrics.Format("seconds", &r.AgentSeconds), r.Failure.Words())
		empty = false
	}
	if empty {
		out.Printf("%s\n", none)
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
