package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
)

// gateFlags returns the flags that make a comparison fail, after a command's own.
func gateFlags(own ...cli.Flag) []cli.Flag {
	return append(own,
		&cli.Float64Flag{
			Name: "within", Usage: "exit 1 unless each variant is shown to be at most `POINTS` worse than the baseline",
			DefaultText: "no gate",
		},
		&cli.Float64Flag{
			Name: "within-cost", Usage: "exit 1 unless each variant is shown to cost at most `PERCENT` more",
			DefaultText: "no gate",
		},
		&cli.StringSliceFlag{
			Name: "fail-on", Usage: "exit 1 on this `VERDICT`: worse, inconclusive or unverified (repeatable)",
		},
		&cli.StringSliceFlag{
			Name: "metric",
			Usage: "apply --fail-on and --within to the metric `ID`; for all but success, points are percent " +
				"(repeatable)",
			DefaultText: "task_success_rate",
		},
	)
}

func gateOf(c *cli.Context) (analysis.Gate, error) {
	return analysis.NewGate(analysis.GateOptions{
		FailOn: c.StringSlice("fail-on"), Metrics: c.StringSlice("metric"),
		Within: optionalFloat(c, "within"), WithinCost: optionalFloat(c, "within-cost"),
	})
}

// optionalFloat returns nil unless the flag is given.
func optionalFloat(c *cli.Context, name string) *float64 {
	if !c.IsSet(name) {
		return nil
	}
	return new(c.Float64(name))
}
