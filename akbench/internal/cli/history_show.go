package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func historyShowCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "show one stored run, or one of its files",
		ArgsUsage: "RUN",
		UsageText: `akbench history show run-20310203-040506-1a2b3c4d
akbench history show run-20310203-040506-1a2b3c4d --artifact diff.patch`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "artifact", Usage: "print the run's file `PATH`"},
			cliapp.JSONFlag(),
		},
		Action: action(runHistoryShow),
	}
}

func runHistoryShow(c *cli.Context, e *env) error {
	store, err := e.history(c)
	if err != nil {
		return err
	}
	run, err := store.Runs.Get(c.Context, c.Args().First())
	if err != nil {
		return err
	}
	if c.IsSet("artifact") {
		return showArtifact(c, store, run.Run, c.String("artifact"))
	}
	where := "in the database; print one with --artifact PATH"
	if store.Location().Backend == history.SQLite {
		where = e.project.Rel(record.Dir(e.project.Paths.Artifacts, run.UID))
	}
	return cliapp.Render(c, run, func(out *output.Console) {
		printOutcome(out, run.Run, where)
		printProvenance(out, run)
	})
}

func printProvenance(out *output.Console, run history.Run) {
	var table output.Table
	table.Add("experiment",
		fmt.Sprintf("%s, variant %s, repetition %d", run.ExperimentUID, run.VariantUID, run.Repetition))
	table.Add("task", run.TaskUID+" at commit "+run.Manifest.Repository.Commit)
	table.Add("started", run.StartedAt.Local().Format(time.DateTime))
	if run.Worker != "" {
		table.Add("worker", run.Worker)
	}
	table.Add("manifest", run.ManifestDigest)
	if run.FirstEvaluation != nil {
		table.Add("first graded", run.FirstEvaluation.Verdict)
	}
	for _, regrade := range run.Regrades {
		table.Add("regraded",
			fmt.Sprintf("%s on %s", regrade.Evaluation.Verdict, regrade.At.Local().Format(time.DateTime)))
	}
	for _, artifact := range run.Artifacts {
		table.Add("artifact", fmt.Sprintf("%s, %d bytes", artifact.Path, artifact.Size))
	}
	out.Printf("\n")
	out.Table(&table)
}

func showArtifact(c *cli.Context, store *history.Store, run *record.Run, path string) error {
	if names := history.FileNames(run); !slices.Contains(names, path) {
		return exitcode.Unknown("artifact", path, names)
	}
	data, err := store.Files.Read(c.Context, run, path)
	if err != nil {
		return err
	}
	// A pipe gets the exact bytes, so that a diff still applies.
	if out := cliapp.Console(c); !cliapp.WantsJSON(c) && !out.IsTerminal() {
		_, err := out.Out.Write(data)
		return err
	}
	document := struct {
		RunUID  string `json:"run_uid"`
		Path    string `json:"path"`
		Content string `json:"content"`
	}{run.UID, path, string(data)}
	return cliapp.Render(c, document, func(out *output.Console) { out.Printf("%s", document.Content) })
}
