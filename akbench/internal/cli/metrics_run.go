package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func metricsRunCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "give the metrics of runs, from their record files",
		ArgsUsage: "RECORD...",
		Description: "A RECORD is a run_record.json or its folder. The history is not needed.\nDifferences from a " +
			"baseline come with no test; \"experiment compare\" gives verdicts.",
		UsageText: "akbench metrics run data/artifacts/runs/*/run_record.json\nakbench metrics run " +
			"new/run_record.json --baseline old/run_record.json",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "baseline", Usage: "set the runs against the record in `FILE` (repeatable)"},
			groupFlag(),
			cliapp.JSONFlag(),
		},
		Action: action(runMetricsRun),
	}
}

func runMetricsRun(c *cli.Context, e *env) error {
	set, err := chosenMetrics(c, e)
	if err != nil {
		return err
	}
	runs, totals, err := set.OfFiles(c.Args().Slice())
	if err != nil {
		return err
	}
	result := struct {
		Runs    []metrics.RunMetrics `json:"runs"`
		Metrics []metrics.Aggregate  `json:"metrics"`
		Deltas  []metrics.Delta      `json:"deltas"`
	}{Runs: runs, Metrics: totals.Aggregates()}
	if c.IsSet("baseline") {
		_, baseline, err := set.OfFiles(c.StringSlice("baseline"))
		if err != nil {
			return err
		}
		result.Deltas = totals.Deltas(baseline)
	}
	return cliapp.Render(c, result, func(out *output.Console) {
		table := output.NewTable("METRIC", "MEAN", "RUNS", "NOTE")
		for _, a := range result.Metrics {
			table.Add(a.Metric, a, fmt.Sprintf("%d of %d", a.Measured, a.Runs), output.Dim(strings.Join(a.Reasons, "; ")))
		}
		out.Table(table)
		printDeltas(out, result.Deltas)
	})
}

func printDeltas(out *output.Console, deltas []metrics.Delta) {
	if len(deltas) == 0 {
		return
	}
	table := output.NewTable("METRIC", "BASELINE", "THESE RUNS", "CHANGE")
	for _, d := range deltas {
		if d.Value != nil {
			table.Add(d.Metric, metrics.Format(d.Unit, d.Baseline), metrics.Format(d.Unit, d.Variant),
				fmt.Sprintf("%s %.4g", d.Name, *d.Value))
		}
	}
	out.Printf("\n")
	out.Table(table)
}
