package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func experimentCancelCommand() *cli.Command {
	return &cli.Command{
		Name:        "cancel",
		Usage:       "stop a stored experiment, wherever it is running",
		ArgsUsage:   "UID",
		Description: `Ends the runs in flight, and waits until they have stopped. Every result is kept, and "experiment resume" goes on from there.`,
		UsageText:   "akbench experiment cancel controls@1.0.0",
		Flags:       []cli.Flag{cliapp.JSONFlag()},
		Action:      action(runExperimentCancel),
	}
}

func runExperimentCancel(c *cli.Context, e *env) error {
	stored, _, err := e.recall(c)
	if err != nil {
		return err
	}
	waiting := e.console.Progress()
	totals, err := dispatch.Cancel(c.Context, e.store, e.project.Paths.Data, stored.UID, func(inFlight int) {
		waiting.Update(inFlight, 0, "still stopping")
	})
	waiting.Done()

	if err != nil {
		return err
	}
	document := struct {
		OK         bool   `json:"ok"`
		Experiment string `json:"experiment"`
		Status     string `json:"status"`
		Completed  int    `json:"completed"`
		Planned    int    `json:"planned"`
	}{true, stored.UID, totals.Status(), totals.Finished, totals.Planned}
	return cliapp.Render(c, document, func(out *output.Console) {
		if totals.Finished == totals.Planned {
			out.Printf("%s is complete, so there was nothing to cancel.\n", stored.UID)
			return
		}
		out.Printf("Cancelled %s with %d of %d results. Go on with \"akbench experiment resume %s\".\n", stored.UID,
			totals.Finished, totals.Planned, stored.UID)
	})
}
