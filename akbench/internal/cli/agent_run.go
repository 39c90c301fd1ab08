package cli

import (
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func agentRunCommand() *cli.Command {
	return &cli.Command{
		Name:  "run",
		Usage: "run an agent once, without grading; exit 0 if it finished",
		Description: "With --task, the agent works on a fresh copy of the task, which is kept.\n" +
			"With --workspace, it changes that folder in place.",
		ArgsUsage: "AGENT",
		UsageText: `akbench agent run claude-code --task invoice-split-001 --verbose
akbench agent run opencode --workspace ../app --task-file prompt.md --runtime ollama --model qwen3:8b`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "task", Usage: "work on a copy of `TASK`"},
			&cli.StringFlag{Name: "workspace", Aliases: []string{"w"}, Usage: "work in `DIR`; needs --task-file"},
			taskFileFlag(),
			agentLimitFlag(),
			modelFlag(),
			paramFlag(),
		}, append(meterFlags(), noSandboxFlag(), cliapp.JSONFlag())...),
		Action: action(runAgentRun),
	}
}

func runAgentRun(c *cli.Context, e *env) error {
	if c.IsSet("task") == c.IsSet("workspace") || c.IsSet("workspace") && !c.IsSet("task-file") {
		return exitcode.Usage("the agent needs one thing to work on").
			WithHint("give either --task, or --workspace with --task-file")
	}
	spec := cell.Spec{NoGrade: true, KeepWorkspace: true}
	if err := readAttemptFlags(c, &spec); err != nil {
		return err
	}
	if err := chooseAgent(c, e, &spec, c.Args().First()); err != nil {
		return err
	}
	run, err := runUngraded(c, e, spec)
	if err != nil {
		return err
	}

	dir := record.Dir(e.project.Paths.Artifacts, run.UID)
	message, _ := os.ReadFile(filepath.Join(dir, record.MessageFile)) // there is none if the agent said nothing
	failure := run.State.Err()
	result := struct {
		output.Outcome
		*record.Run
		Status       record.State `json:"status"`
		FinalMessage string       `json:"final_message"`
		Dir          string       `json:"artifacts_dir"`
	}{output.OutcomeOf(failure), run, run.State, string(message), dir}
	return cliapp.Finish(c, result, failure, func(out *output.Console) {
		if len(message) > 0 {
			out.Printf("%s\n\n", result.FinalMessage)
		}
		printOutcome(out, run, e.project.Rel(dir))
	})
}

func runUngraded(c *cli.Context, e *env, spec cell.Spec) (*record.Run, error) {
	runner, err := e.runner(c)
	if err != nil {
		return nil, err
	}
	defer followSteps(c, e, &spec.OnStep)()
	if c.IsSet("task") {
		if spec.Task, err = e.task(c.String("task")); err == nil {
			e.console.Notef("preparing %s", spec.Task.UID())
			err = runner.Check(c.Context, spec)
		}
		if err != nil {
			return nil, err
		}
		return runner.Run(c.Context, spec)
	}
	dir, err := filepath.Abs(c.String("workspace"))
	if err != nil || !fspath.IsDir(dir) {
		return nil, exitcode.Usage("--workspace %s is not a folder", c.String("workspace")).
			WithHint(`name one, or make one with "akbench dataset prepare"`)
	}
	return runner.RunIn(c.Context, spec, dir)
}
