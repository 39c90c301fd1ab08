package cli

import (
	"errors"
	"path/filepath"

	"github.com/kballard/go-shellquote"
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// measurementBroke is the exit status that keeps a fault apart from an unsolved task.
const measurementBroke = 2

func evaluateTaskCommand() *cli.Command {
	return &cli.Command{
		Name:      "task",
		Usage:     "grade a workspace; exit 0 if it passes, 1 if not, 2 if the measurement broke",
		ArgsUsage: "TASK",
		UsageText: `akbench evaluate task invoice-split-001 --workspace data/workspaces/task-workspace
akbench evaluate task invoice-split-001 -w my-copy --evaluator command_evaluator --command "go vet ./..."`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "workspace", Aliases: []string{
				"w",
			}, Required: true, Usage: "grade the copy of the task's repository in `DIR`, which is only read"},
			&cli.StringFlag{Name: "out", Usage: "write the result and the tests' output to `DIR`"},
			&cli.StringSliceFlag{Name: "evaluator", Usage: "use the evaluator `ID` in place of the task's; repeatable"},
			evaluationLimitFlag(),
			&cli.StringFlag{Name: "command", Usage: "have the evaluator run `COMMAND`"},
			&cli.StringFlag{Name: "script", Usage: "have python_evaluator run `FILE`"},
			&cli.StringFlag{Name: "reference-patch", Usage: "have diff_evaluator compare with `FILE`"},
			noSandboxFlag(),
			cliapp.JSONFlag(),
		},
		Action: func(c *cli.Context) error {
			err := action(runEvaluateTask)(c)
			if exitcode.Of(err) == exitcode.Failed && !errors.Is(err, record.ErrNotPassed) {
				return exitcode.Describe(err).WithStatus(measurementBroke)
			}
			return err
		},
	}
}

type taskEvaluation struct {
	output.Outcome
	TaskUID string `json:"task_uid"`
	record.Evaluation
	Sandbox   string   `json:"sandbox"`
	Artifacts []string `json:"artifacts"`
}

func runEvaluateTask(c *cli.Context, e *env) error {
	options, err := evaluateOptions(c)
	if err != nil {
		return err
	}
	dir := c.String("workspace")
	if !fspath.IsDir(dir) {
		return exitcode.Usage("there is no folder %s", dir).WithHint(`make a workspace with "akbench dataset prepare"`)
	}
	t, err := e.task(c.Args().First())
	if err != nil {
		return err
	}
	if err := checkout.NeedsWorkspace(t); err != nil {
		return err
	}
	store, grader, err := e.grading(c)
	if err != nil {
		return err
	}
	e.console.Notef("preparing %s", t.UID())
	start, err := store.Prepare(c.Context, t, false)
	if err != nil {
		return err
	}
	diff, leftOut, err := start.Collect(c.Context, dir, nil)
	if errors.Is(err, workspace.ErrTooLarge) {
		return exitcode.New("too_large", "%s: %w", dir, err).
			WithHint("remove build output from it or name that in a .gitignore, and check that it is a copy of this task")
	} else if err != nil {
		return err
	}
	for _, path := range leftOut {
		e.console.Notef("leaving out %q, which git ignores and which makes the changes too large", path)
	}
	e.console.Notef("grading %s in %s", output.Count(len(diff), "changed file"), dir)
	graded, err := grader.Grade(c.Context, start, diff, options)
	if err != nil {
		return err
	}

	failure := graded.Verdict.Err()
	result := taskEvaluation{
		Outcome: output.OutcomeOf(failure), TaskUID: t.UID(), Evaluation: graded.Evaluation,
		Sandbox: start.Sandbox().Name(),
	}
	if out := c.String("out"); out != "" {
		if result.Artifacts, err = graded.WriteEvidence(out); err != nil {
			return err
		}
	}
	return cliapp.Finish(c, result, failure, func(out *output.Console) { printEvaluation(out, graded.Evaluation) })
}

func evaluateOptions(c *cli.Context) (grade.Options, error) {
	options, err := gradeOptions(c)
	if err != nil {
		return options, err
	}
	options.Evaluators = c.StringSlice("evaluator")
	if options.Input.Command, err = shellquote.Split(c.String("command")); err != nil {
		return options, exitcode.Usage("--command: %v", err).WithHint("quote it as you would for a shell")
	}
	for flag, path := range map[string]*string{
		"script": &options.Input.Script, "reference-patch": &options.Input.ReferencePatch,
	} {
		if c.String(flag) != "" {
			if *path, err = filepath.Abs(c.String(flag)); err != nil {
				return options, err
			}
		}
	}
	return options, nil
}
