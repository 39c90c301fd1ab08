package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func historyDeleteCommand() *cli.Command {
	return &cli.Command{
		Name:      "delete",
		Usage:     "remove an experiment with its runs, artifacts and report, after asking",
		ArgsUsage: "UID",
		UsageText: `akbench history delete controls@1.0.0
akbench history delete adhoc/noop --yes`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask"},
			cliapp.JSONFlag(),
		},
		Action: action(runHistoryDelete),
	}
}

func runHistoryDelete(c *cli.Context, e *env) error {
	store, err := e.history(c)
	if err != nil {
		return err
	}
	stored, err := store.Experiments.Get(c.Context, c.Args().First())
	if err != nil {
		return err
	}
	uid := stored.UID
	if !c.Bool("yes") && !e.console.Confirm(fmt.Sprintf("Delete %s and its %s for good?", uid,
		output.Count(stored.Finished, "result"))) {
		return exitcode.New("not_confirmed", "%s was not deleted", uid).WithHint("answer yes, or pass --yes")
	}
	runs, err := dispatch.Delete(c.Context, store, e.project, uid)
	if err != nil {
		return err
	}
	document := struct {
		OK         bool   `json:"ok"`
		Experiment string `json:"experiment"`
		Runs       int    `json:"runs_deleted"`
	}{true, uid, runs}
	return cliapp.Render(c, document, func(out *output.Console) {
		out.Printf("Deleted %s and its %s.\n", uid, output.Count(runs, "run"))
	})
}
