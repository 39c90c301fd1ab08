package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func historyCopyCommand() *cli.Command {
	return &cli.Command{
		Name:  "copy",
		Usage: "copy the history, artifacts included, to another database",
		Description: "Adds what the target lacks, and changes nothing that is in either, so it is safe to repeat.\n" +
			"Exits 1 if a run is damaged, or the target has another result for its cell. PGPASSWORD can hold " +
			"the password.",
		UsageText: `akbench history copy --to postgres://akbench@db.example.com/akbench
akbench history copy --to sqlite:///backup/akbench.sqlite --artifacts-dir backup/artifacts`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "to", Required: true, Usage: "the target's `URL`: postgres://... or sqlite:///FILE"},
			&cli.StringFlag{
				Name: "artifacts-dir", Usage: "keep a SQLite target's artifacts in `DIR`",
				DefaultText: "FILE.artifacts, unless FILE is the project's",
			},
			cliapp.JSONFlag(),
		},
		Action: action(runHistoryCopy),
	}
}

func runHistoryCopy(c *cli.Context, e *env) (err error) {
	source, err := e.history(c)
	if err != nil {
		return err
	}
	options, err := historyOptions(e.project).
		ForCopy(c.String("to"), c.String("artifacts-dir"), e.project.Paths.DatabaseFile)
	if err != nil {
		return err
	}
	target, err := history.Open(c.Context, options)
	if err != nil {
		return err
	}
	progress := e.console.Progress()
	copied, err := source.Copy(c.Context, target, func(sofar history.Copied) {
		progress.Update(sofar.Runs+sofar.Present, 0, "runs copied")
	})
	progress.Done()
	if err := errors.Join(err, target.Close()); err != nil {
		return err
	}

	failure := copied.Err()
	document := struct {
		output.Outcome
		To string `json:"to"`
		history.Copied
	}{output.OutcomeOf(failure), target.Location().String(), copied}
	return cliapp.Finish(c, document, failure, func(out *output.Console) {
		out.Printf("Copied %s of %s to %s; %d were already there.\n", output.Count(copied.Runs, "run"),
			output.Count(copied.Experiments, "experiment"), document.To, copied.Present)
		if target.Location().Backend == history.SQLite {
			out.Printf("Its artifacts are in %s.\n", options.ArtifactsDir)
		}
		for _, m := range copied.Skipped {
			out.Printf("%s %s: %s\n", output.Red("skipped"), cmp.Or(m.RunUID, m.ExperimentUID),
				strings.TrimSpace(m.Subject+" "+m.Reason))
		}
	})
}
