package cli

import (
	"cmp"
	"math"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// dispatchFlags returns the flags that "experiment run" and "resume" share, after their own.
func dispatchFlags(own ...cli.Flag) []cli.Flag {
	return append(gateFlags(own...),
		&cli.IntFlag{Name: "only", Usage: "run only the first `N` cells of the planned order", DefaultText: "all"},
		&cli.IntFlag{Name: "concurrency", Usage: "run `N` cells at a time", DefaultText: "the file's"},
		&cli.Float64Flag{
			Name: "max-cost", Usage: "start no run once the experiment has cost `USD` in all; 0 lifts the limit",
			DefaultText: "as before",
		},
		&cli.Int64Flag{
			Name: "max-tokens", Usage: "start no run once the experiment has used `N` tokens in all; 0 lifts the limit",
			DefaultText: "as before",
		},
		&cli.BoolFlag{Name: "keep-workspace", Usage: "keep each run's workspace"},
		&cli.BoolFlag{
			Name: "distributed", Usage: `queue the cells for "akbench worker" processes, and watch; needs PostgreSQL`,
		},
		&cli.BoolFlag{Name: "detach", Usage: "with --distributed, return once the cells are queued"},
		noSandboxFlag(),
		cliapp.JSONFlag(),
	)
}

func checkDispatchFlags(c *cli.Context) error {
	if cost := c.Float64("max-cost"); !(cost >= 0) || math.IsInf(cost, 0) || c.Int64("max-tokens") < 0 {
		return exitcode.Usage("a budget must be a number, and not negative").WithHint("give 0 for no limit")
	}
	if gate, err := gateOf(c); err != nil {
		return err
	} else if gate.Set() && c.Bool("detach") {
		return exitcode.Usage("with --detach there is no result for a gate to check").
			WithHint(`leave out --detach, or check later with "akbench experiment compare"`)
	}
	if c.Bool("detach") && !c.Bool("distributed") {
		return exitcode.Usage("only a distributed experiment goes on after --detach").WithHint("add --distributed")
	}
	if c.Bool("distributed") && (c.IsSet("concurrency") || c.IsSet("keep-workspace")) {
		return exitcode.Usage(
			"--concurrency and --keep-workspace are for this machine, and --distributed runs nothing here").
			WithHint(`give --concurrency to each "akbench worker"; isolation.cleanup_workspace keeps workspaces there`)
	}
	return cmp.Or(checkRange(c, "only", experiment.MaxRuns), checkRange(c, "concurrency", experiment.MaxConcurrency))
}

// dispatchPlan runs what the open history lacks of a plan, and reports how the experiment then stands.
func dispatchPlan(c *cli.Context, e *env, plan *bind.Plan, scratch bool) error {
	gate, err := gateOf(c)
	if err != nil {
		return err
	}
	display := &dispatchDisplay{console: e.console, plan: plan, progress: e.console.Progress()}
	options := dispatch.Options{
		Plan: plan, Project: e.project, Store: e.store, Scratch: scratch,
		Only: c.Int("only"), Unsandboxed: c.Bool("no-sandbox"), Observer: display,
		Gate: gate, MaxCost: optionalFloat(c, "max-cost"),
		Grading: func() (*checkout.Store, *grade.Grader, error) { return e.grading(c) },
	}
	if c.IsSet("max-tokens") {
		options.MaxTokens = new(c.Int64("max-tokens"))
	}
	s, err := dispatch.New(c.Context, options)
	if err != nil {
		return err
	}
	err = runCells(c, e, s)
	display.progress.Done()
	if err != nil {
		return cmp.Or(s.Interrupted(c.Context), err)
	}
	result, err := s.Result(c.Context)
	if err != nil {
		return err
	}
	if c.Err() == nil && !c.Bool("detach") {
		if err := concludeDispatch(c, e, s, result); err != nil {
			return cmp.Or(s.Interrupted(c.Context), err)
		}
	}
	document := struct {
		output.Outcome
		*dispatch.Result
	}{output.OutcomeOf(result.Failure), result}
	return cliapp.Finish(c, document, result.Failure, func(out *output.Console) {
		printDispatched(out, result, c.Bool("detach"), s.ResumeHint(c.Context))
	})
}

func runCells(c *cli.Context, e *env, s *dispatch.Dispatcher) error {
	if c.Bool("distributed") {
		if err := s.Enqueue(c.Context); err != nil || c.Bool("detach") {
			return err
		}
		return s.Watch(c.Context)
	}
	runner, err := e.runner(c)
	if err != nil {
		return err
	}
	return s.RunLocal(c.Context,
		dispatch.Machine{Runner: runner, Concurrency: c.Int("concurrency"), KeepWorkspaces: c.Bool("keep-workspace")})
}

func concludeDispatch(c *cli.Context, e *env, s *dispatch.Dispatcher, result *dispatch.Result) error {
	site, done, err := openSite(c, e)
	if err != nil {
		return err
	}
	defer done()
	return s.Conclude(c.Context, result, site, exportsDir(e))
}
