package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func historyMetricsCommand() *cli.Command {
	return &cli.Command{
		Name:        "metrics",
		Usage:       "give an experiment's metrics for each variant",
		ArgsUsage:   "EXPERIMENT",
		Description: "Shows the metrics that the experiment's file names, or all. The figures are means over runs.",
		UsageText:   "akbench history metrics controls\nakbench history metrics controls --group efficiency --json",
		Flags:       []cli.Flag{groupFlag(), cliapp.JSONFlag()},
		Action:      action(runHistoryMetrics),
	}
}

func runHistoryMetrics(c *cli.Context, e *env) error {
	store, err := e.history(c)
	if err != nil {
		return err
	}
	experiment, err := store.Experiments.Get(c.Context, c.Args().First())
	if err != nil {
		return err
	}
	set, err := chosenMetrics(c, e)
	if err != nil {
		return err
	}
	if !c.IsSet("group") {
		set = set.AskedBy(experiment)
	}
	variants, err := set.OfExperiment(c.Context, store, experiment)
	if err != nil {
		return err
	}
	type row struct {
		VariantUID string `json:"variant_uid"`
		Variant    string `json:"variant"`
		Control    bool   `json:"control"`
		metrics.Aggregate
	}
	result := struct {
		ExperimentUID string `json:"experiment_uid"`
		Metrics       []row  `json:"metrics"`
	}{ExperimentUID: experiment.UID}
	for _, v := range variants {
		for _, a := range v.Metrics {
			result.Metrics = append(result.Metrics, row{v.UID, v.Label, v.Control, a})
		}
	}
	return cliapp.Render(c, result, func(out *output.Console) {
		table := analysis.MetricsTable(variants)
		printTable(out, table)
		if left := len(set) - len(table.Rows); left > 0 {
			out.Printf("\n%s\n",
				output.Dim(output.Count(left, "metric")+" could not be measured in any run; --json gives the reasons."))
		}
	})
}
