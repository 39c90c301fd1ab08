package cli

import (
	"fmt"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func historyExperimentsCommand() *cli.Command {
	return &cli.Command{
		Name:      "experiments",
		Usage:     "list the stored experiments, newest first",
		UsageText: "akbench history experiments",
		Flags:     []cli.Flag{cliapp.JSONFlag()},
		Action:    action(runHistoryExperiments),
	}
}

func runHistoryExperiments(c *cli.Context, e *env) error {
	store, err := e.history(c)
	if err != nil {
		return err
	}
	overviews, err := store.Experiments.List(c.Context)
	if err != nil {
		return err
	}
	type entry struct {
		history.Overview
		Status   string `json:"status"`
		InFlight int    `json:"in_flight"`
	}
	inFlight, err := store.Workers.InFlight(c.Context)
	if err != nil {
		return err
	}
	var document struct {
		Experiments []entry `json:"experiments"`
	}
	for _, o := range overviews {
		x := entry{o, o.Status(), inFlight[o.UID]}
		if x.InFlight > 0 && o.Halt == "" {
			x.Status = "running"
		}
		document.Experiments = append(document.Experiments, x)
	}
	return cliapp.Render(c, document, func(out *output.Console) {
		if len(overviews) == 0 {
			out.Printf("The history is empty. Record runs with --store.\n")
			return
		}
		table := output.NewTable("EXPERIMENT", "STATUS", "RESULTS", "PASSED", "SPENDING", "STORED")
		for _, x := range document.Experiments {
			results := fmt.Sprintf("%d/%d", x.Finished, x.Planned)
			if x.Type == history.Standalone {
				results = strconv.Itoa(x.Finished)
			}
			table.Add(x.UID, x.Status, results, x.Passed, spending(x.Progress), x.CreatedAt.Local().Format(time.DateTime))
		}
		out.Table(table)
	})
}
