package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/queue"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
)

func workerCommand() *cli.Command {
	return &cli.Command{
		Name:  "worker",
		Usage: "run the cells of distributed experiments, until stopped",
		Description: "Needs AKBENCH__DATABASE__URL (or database.url), the agents' programs and its own " +
			"credentials; an\n" +
			"empty folder will do. The first SIGTERM or Ctrl-C finishes the runs in flight, and a second " +
			"hands them back.",
		UsageText: `akbench worker
akbench worker --concurrency 4 --name gpu-box`,
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "concurrency", Value: 1, Usage: "run `N` cells at a time"},
			&cli.StringFlag{Name: "name", Usage: "the `NAME` that its runs record", DefaultText: "host and process id"},
			noSandboxFlag(),
			cliapp.JSONFlag(),
		},
		Action: action(runWorker),
	}
}

func runWorker(c *cli.Context, e *env) error {
	if err := checkRange(c, "concurrency", experiment.MaxConcurrency); err != nil {
		return err
	}
	handBack, drain := onSignals(c.Context, e.console)
	var err error
	if e.store, err = queue.OpenHistory(c.Context, historyOptions(e.project), c.Int("concurrency")); err != nil {
		return err
	}
	host, _ := os.Hostname() // the process id tells workers apart well enough
	var runs atomic.Int64
	worker := &queue.Worker{
		Store: e.store, Project: e.project, Concurrency: c.Int("concurrency"),
		Name: cmp.Or(c.String("name"), fmt.Sprint(host, "-", os.Getpid())), Version: cliapp.Version(),
		OnRun: func(run *record.Run, variant string) {
			runs.Add(1)
			e.console.Notef("%s  %s  %s  %s  %s", run.UID, run.ExperimentUID, run.TaskUID, variant,
				cmp.Or(string(run.Verdict()), string(run.State)))
		},
	}
	worker.OnStart = func() {
		e.console.Notef("worker %s is taking cells from %s, %d at a time", worker.Name, e.store.Location(),
			worker.Concurrency)
	}
	confine := e.sandbox
	if os.Getenv(container.EngineVariable) != "" { // It may be meant for containers alone.
		confine = e.sandboxIfNeeded
	}
	if worker.Sandbox, err = confine(c); err != nil {
		return err
	}
	if err := worker.Run(handBack, drain); err != nil {
		return err
	}
	document := struct {
		OK     bool   `json:"ok"`
		Worker string `json:"worker"`
		Runs   int64  `json:"runs_stored"`
	}{true, worker.Name, runs.Load()}
	return cliapp.Render(c, document, func(out *output.Console) {
		out.Printf("Worker %s stopped after %s.\n", worker.Name, output.Count(int(document.Runs), "run"))
	})
}

// onSignals returns the contexts that the second signal and the first one end. A third ends the process.
func onSignals(parent context.Context, console *output.Console) (second, first context.Context) {
	second, endSecond := context.WithCancel(context.WithoutCancel(parent))
	first, endFirst := context.WithCancel(second)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		console.Notef("finishing the runs in flight; signal again to hand them back")
		endFirst()
		<-signals
		console.Notef("handing back the runs in flight")
		endSecond()
		signal.Stop(signals)
	}()
	return second, first
}
