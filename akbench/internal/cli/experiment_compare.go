package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func experimentCompareCommand() *cli.Command {
	return &cli.Command{
		Name:      "compare",
		Usage:     "say whether each variant is better or worse than the baseline",
		ArgsUsage: "UID",
		Description: "Gives a verdict on success, cost, tokens and time: better, worse or inconclusive, or unverified\n" +
			"where a plugin was never seen to load or the grading rules differ. With --within, exits 0 only if\n" +
			"a greater loss is ruled out. With --fail-on, exits 1 on a verdict that it names. Both exit 1 on a\n" +
			"comparison that could not be made.",
		UsageText: `akbench experiment compare controls
akbench experiment compare controls --fail-on worse
akbench experiment compare edit --within 10 --within-cost 20
akbench experiment compare controls --against previous
akbench experiment compare agents --fail-on worse --metric task_success_rate --metric total_cost`,
		Flags: append(gateFlags(
			&cli.StringFlag{
				Name: "baseline", Usage: "compare with this `VARIANT`, by label or uid, instead of the file's",
			},
			&cli.StringFlag{
				Name:  "against",
				Usage: "compare each variant with itself in an earlier round or version: its `UID`, or previous",
			},
			&cli.IntFlag{
				Name: "k", Usage: "give pass@k and pass^k for `N` tries", DefaultText: "the repetitions, up to 10",
			},
		), cliapp.JSONFlag()),
		Action: action(runExperimentCompare),
	}
}

func runExperimentCompare(c *cli.Context, e *env) error {
	gate, err := gateOf(c)
	if err != nil {
		return err
	}
	if c.IsSet("k") && c.Int("k") < 1 {
		return exitcode.Usage("--k is %d", c.Int("k")).WithHint("give 1 or more")
	}
	if c.IsSet("against") && c.IsSet("baseline") {
		return exitcode.Usage("with --against, each variant's baseline is its earlier self").
			WithHint("leave out --baseline")
	}
	store, err := e.history(c)
	if err != nil {
		return err
	}
	experiment, err := store.Experiments.Get(c.Context, c.Args().First())
	if err != nil {
		return err
	}
	result, err := loadComparison(c, store, experiment,
		analysis.Options{Baseline: c.String("baseline"), K: c.Int("k"), Margins: gate.Margins})
	if err != nil {
		return err
	}
	failure := gate.Check(result)
	document := struct {
		output.Outcome
		*analysis.Result
	}{output.OutcomeOf(failure), result}
	return cliapp.Finish(c, document, failure, func(out *output.Console) { printResult(out, result) })
}

func loadComparison(
	c *cli.Context, store *history.Store, e *history.Experiment, options analysis.Options,
) (*analysis.Result, error) {
	if !c.IsSet("against") {
		return analysis.Load(c.Context, store, e, options)
	}
	earlier, err := store.Experiments.Earlier(c.Context, e.UID, c.String("against"))
	if err != nil {
		return nil, err
	}
	return analysis.LoadAgainst(c.Context, store, e, earlier, options)
}
