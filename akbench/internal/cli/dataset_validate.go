package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
)

func datasetValidateCommand() *cli.Command {
	return &cli.Command{
		Name:      "validate",
		Usage:     "check the tasks; exit 1 if any is invalid",
		ArgsUsage: "[TASK...]",
		UsageText: "akbench dataset validate\nakbench dataset validate --verify invoice-split-001\nakbench dataset " +
			"validate --category bug_fix --json",
		Flags: []cli.Flag{
			categoryFlag(),
			&cli.BoolFlag{Name: "verify", Aliases: []string{
				"verify-mutations",
			}, Usage: "prove that each task fails untouched and passes solved, three times each"},
			&cli.BoolFlag{
				Name: "check-repositories", Usage: "check that each task's repository can be reached and has its ref",
			},
			taskVariableFlag(),
			evaluationLimitFlag(),
			noSandboxFlag(),
			cliapp.JSONFlag(),
		},
		Action: action(runDatasetValidate),
	}
}

func runDatasetValidate(c *cli.Context, e *env) error {
	registry, err := e.registry()
	if err != nil {
		return err
	}
	folders, err := chosenFolders(c, e)
	if err != nil {
		return err
	}
	checker := grade.TaskChecker{Registry: registry}
	if err := configureChecker(c, e, &checker); err != nil {
		return err
	}
	progress := e.console.Progress()
	checked, err := checker.Check(c.Context, folders, progress.Update)
	progress.Done()
	if err != nil {
		return err
	}
	result := struct {
		output.Outcome
		*grade.TaskReport
	}{TaskReport: checked}
	failure := checked.Err()
	result.Outcome = output.OutcomeOf(failure)
	return cliapp.Finish(c, result, failure, func(out *output.Console) {
		for _, check := range result.Tasks {
			if v := check.Verification; v != nil && v.OK() {
				out.Printf("%s %s: %s\n", output.Green("valid  "), check.UID, v.Detail)
			}
			for _, problem := range check.Problems {
				out.Printf("%s %s: %s\n", output.Red("invalid"), check.UID, problem)
			}
			for _, warning := range check.Warnings {
				out.Printf("%s %s: %s\n", output.Yellow("warning"), check.UID, warning)
			}
		}
		out.Printf("%d of %s valid\n", len(result.Tasks)-result.Invalid, output.Count(len(result.Tasks), "task"))
	})
}

// configureChecker gives the checker what --verify and --check-repositories need.
func configureChecker(c *cli.Context, e *env, checker *grade.TaskChecker) (err error) {
	if checker.Options, err = gradeOptions(c); err != nil {
		return err
	}
	checker.Options.TaskVariables = c.StringSlice("task-variable")
	if c.Bool("verify") {
		checker.Sources, checker.Grader, err = e.grading(c)
	} else if c.Bool("check-repositories") {
		// Reaching a repository runs none of its code.
		checker.Sources = checkout.NewStore(host.Unconfined(), e.project.Paths.Repositories)
	}
	return err
}

// chosenFolders returns the tasks that the arguments and --category select,
// whether or not they can be read.
func chosenFolders(c *cli.Context, e *env) ([]task.Folder, error) {
	category, err := chosenCategory(c, e)
	if err != nil {
		return nil, err
	}
	if err := e.project.Need(e.project.Paths.Datasets); err != nil {
		return nil, err
	}
	return task.SelectFolders(task.Scan(e.project.Root, e.project.Paths.Datasets), category, c.Args().Slice())
}
