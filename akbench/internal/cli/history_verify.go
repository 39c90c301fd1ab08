package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func historyVerifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "check one run, or all, against what was recorded; exit 1 on any mismatch",
		ArgsUsage: "[RUN]",
		Description: "Finds changed, missing and added artifacts, a manifest that no longer has its digest,\n" +
			"and database rows that disagree with the run's record.",
		UsageText: `akbench history verify
akbench history verify run-20310203-040506-1a2b3c4d`,
		Flags:  []cli.Flag{cliapp.JSONFlag()},
		Action: action(runHistoryVerify),
	}
}

type verifyResult struct {
	output.Outcome
	history.Audit
}

func runHistoryVerify(c *cli.Context, e *env) error {
	store, err := e.history(c)
	if err != nil {
		return err
	}
	progress := e.console.Progress()
	audit, err := store.Audit(c.Context, c.Args().First(), func(n int) { progress.Update(n, 0, "runs checked") })
	progress.Done()
	if err != nil {
		return err
	}
	failure := audit.Err()
	result := verifyResult{output.OutcomeOf(failure), audit}
	return cliapp.Finish(c, result, failure, result.print)
}

func (r verifyResult) print(out *output.Console) {
	if r.OK {
		out.Printf("%s %s checked, and all is as it was recorded\n", output.Green("ok"), output.Count(r.Checked, "run"))
		return
	}
	table := output.NewTable("WHERE", "PART", "SUBJECT", "MISMATCH")
	for _, m := range r.Mismatches {
		table.Add(cmp.Or(m.RunUID, m.ExperimentUID), m.Part, m.Subject, output.Red(m.Reason))
	}
	out.Table(table)
}
