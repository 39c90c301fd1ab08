package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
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
	Checked int `json:"runs_checked"`
	// Run and Artifacts are given when one run was asked for.
	Run        string                  `json:"run,omitempty"`
	Artifacts  []history.ArtifactCheck `json:"artifacts,omitempty"`
	Mismatches []history.Mismatch      `json:"mismatches"`
}

func runHistoryVerify(c *cli.Context, e *env) error {
	store, err := e.history(c)
	if err != nil {
		return err
	}
	result := verifyResult{Run: c.Args().First()}
	progress := e.console.Progress()
	defer progress.Done()
	for run, err := range store.Verify(c.Context, history.Filter{Run: result.Run}) {
		if err != nil {
			return err
		}
		result.Checked++
		result.Mismatches = append(result.Mismatches, run.Mismatches...)
		if result.Run != "" {
			result.Artifacts = run.Artifacts
		}
		progress.Update(result.Checked, 0, "runs checked")
	}
	if result.Run == "" {
		plans, err := store.VerifyPlans(c.Context)
		if err != nil {
			return err
		}
		result.Mismatches = append(result.Mismatches, plans...)
	} else if result.Checked == 0 {
		return history.UnknownRun(result.Run)
	}
	progress.Done()

	var failure error
	if len(result.Mismatches) > 0 {
		failure = exitcode.New("history_mismatch", "the history does not match what was recorded, in %s",
			output.Count(len(result.Mismatches), "place")).
			WithHint(`restore those from a backup, or remove their experiment with "akbench history delete"`)
	}
	result.Outcome = output.OutcomeOf(failure)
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
