package cli

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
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
	options := historyOptions(e.project)
	options.URL, options.Create = c.String("to"), true
	if !strings.Contains(options.URL, "://") {
		return exitcode.Usage("--to takes a URL").WithHint("use postgres://USER@HOST/DATABASE, or sqlite:///FILE")
	}
	if options.Root, err = os.Getwd(); err != nil {
		return err
	}
	location, err := history.ParseURL(options.URL, options.Root)
	if err != nil {
		return err
	}
	if c.IsSet("artifacts-dir") {
		options.ArtifactsDir = descriptor.ResolvePath(options.Root, c.String("artifacts-dir"))
	} else if location.Backend == history.SQLite && location.Address != e.project.Paths.DatabaseFile {
		// A backup that shared the project's artifacts would lose them to "history delete".
		options.ArtifactsDir = location.Address + ".artifacts"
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

	var failure error
	if len(copied.Skipped) > 0 {
		failure = exitcode.New("copy_incomplete", "not everything was copied").
			WithHint(`restore what is damaged, or remove the clashing experiment from one side with "akbench history delete", and copy again`)
	}
	document := struct {
		output.Outcome
		To string `json:"to"`
		history.Copied
	}{output.OutcomeOf(failure), target.Location().String(), copied}
	return cliapp.Finish(c, document, failure, func(out *output.Console) {
		out.Printf("Copied %s of %s to %s; %d were already there.\n", output.Count(copied.Runs, "run"),
			output.Count(copied.Experiments, "experiment"), document.To, copied.Present)
		if location.Backend == history.SQLite {
			out.Printf("Its artifacts are in %s.\n", options.ArtifactsDir)
		}
		for _, m := range copied.Skipped {
			out.Printf("%s %s: %s\n", output.Red("skipped"), cmp.Or(m.RunUID, m.ExperimentUID),
				strings.TrimSpace(m.Subject+" "+m.Reason))
		}
	})
}
