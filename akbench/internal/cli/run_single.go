package cli

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func runSingleCommand() *cli.Command {
	return &cli.Command{
		Name:      "single",
		Usage:     "have one agent attempt one task, and grade it; exit 0 only on a pass",
		ArgsUsage: "TASK",
		UsageText: `akbench run single invoice-split-001 --agent reference
akbench run single invoice-split-001 --agent claude-code --store --verbose
akbench run single invoice-split-001 --agent opencode --runtime ollama --model qwen3:8b`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "agent", Aliases: []string{"a"}, Required: true, Usage: "the `AGENT` to run"},
			modelFlag(),
			paramFlag(),
			&cli.StringSliceFlag{Name: "plugin", Usage: "switch `PLUGIN` on; repeatable"},
			taskFileFlag(),
			agentLimitFlag(),
			&cli.Float64Flag{Name: "evaluation-timeout", Usage: "stop each test command after `SECONDS` (default: 300)"},
			&cli.UintFlag{
				Name: "infrastructure-retries", Usage: "try again up to `N` times after an infrastructure error",
			},
			&cli.BoolFlag{Name: "no-mutation", Usage: "do not plant the task's defect"},
			&cli.BoolFlag{Name: "task-network", Usage: "give the agent the network that the task's container declares"},
			taskVariableFlag(),
			&cli.BoolFlag{Name: "keep-workspace", Usage: "keep the workspace afterwards"},
			&cli.BoolFlag{Name: "cleanup", Usage: "remove the workspace afterwards, as is the default"},
			&cli.BoolFlag{Name: "store", Usage: "record the run in the history"},
			&cli.StringFlag{Name: "experiment", Usage: "file the run under `NAME` (default: adhoc/AGENT)"},
		}, append(meterFlags(), noSandboxFlag(), cliapp.JSONFlag())...),
		Action: action(runSingle),
	}
}

func runSingle(c *cli.Context, e *env) error {
	spec, err := singleSpec(c, e)
	if err != nil {
		return err
	}
	// All that can refuse the run does so before it costs anything.
	if c.Bool("store") {
		store, err := e.createHistory(c)
		if err != nil {
			return err
		}
		if err := store.Runs.CheckStandalone(c.Context, spec.ExperimentUID); err != nil {
			return err
		}
	}
	runner, err := e.runner(c)
	if err != nil {
		return err
	}
	e.console.Notef("preparing %s", spec.Task.UID())
	if err := runner.Check(c.Context, spec); err != nil {
		return err
	}

	e.console.Notef("running %s", spec.Agent.ID)
	stop := followSteps(c, e, &spec.OnStep)
	run, err := runner.Run(c.Context, spec)
	stop()
	if err != nil {
		return err
	}
	dir := record.Dir(e.project.Paths.Artifacts, run.UID)
	if c.Bool("store") {
		if err := e.store.Runs.RecordWithTask(c.Context, run, spec.Task); err != nil {
			return fmt.Errorf("the run is in %s, but not in the history: %w", dir, err)
		}
	}

	failure := cmp.Or(run.State.Err(), run.Verdict().Err())
	result := struct {
		output.Outcome
		*record.Run
		Dir    string `json:"artifacts_dir"`
		Stored bool   `json:"stored"`
	}{output.OutcomeOf(failure), run, dir, c.Bool("store")}
	return cliapp.Finish(c, result, failure, func(out *output.Console) { printOutcome(out, run, e.project.Rel(dir)) })
}

func singleSpec(c *cli.Context, e *env) (cell.Spec, error) {
	spec := cell.Spec{
		NoMutation: c.Bool("no-mutation"), KeepWorkspace: c.Bool("keep-workspace"),
		Retries: int(c.Uint("infrastructure-retries")), TaskNetwork: c.Bool("task-network"),
		TaskVariables: c.StringSlice("task-variable"),
	}
	if spec.KeepWorkspace && c.Bool("cleanup") {
		return spec, contradiction("--cleanup", "--keep-workspace")
	}
	var err error
	spec.EvaluationTimeout, err = timeLimit(c, "evaluation-timeout")
	if err := cmp.Or(readAttemptFlags(c, &spec), err); err != nil {
		return spec, err
	}
	registry, err := e.registry()
	if err != nil {
		return spec, err
	}
	if err := chooseAgent(c, e, &spec, c.String("agent")); err != nil {
		return spec, err
	}
	for _, ref := range c.StringSlice("plugin") {
		d, err := registry.Plugins.Find(ref)
		if err != nil {
			return spec, err
		}
		if d.InRouter() {
			return spec, exitcode.Usage("plugin %s runs in a router", d.ID).
				WithHint("switch it on in the runtime's environment")
		}
		spec.Plugins = append(spec.Plugins, plugin.Choice{Descriptor: d, Enabled: true})
	}
	spec.ExperimentUID = cmp.Or(c.String("experiment"), cell.StandaloneUID(spec.Agent))
	spec.Task, err = e.task(c.Args().First())
	return spec, err
}

func taskVariableFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "task-variable", Usage: "let a task that lives in its image have your variable `NAME` (repeatable)",
	}
}
