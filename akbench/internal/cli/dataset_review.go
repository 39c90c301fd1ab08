package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/review"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func datasetReviewCommand() *cli.Command {
	return &cli.Command{
		Name:      "review",
		Usage:     "list the tasks that stored runs make suspect",
		ArgsUsage: "[TASK...]",
		Description: "A task is suspect if every agent fails the same single test, if no agent's code builds with its " +
			"tests, or if every run passes.",
		UsageText: "akbench dataset review\nakbench dataset review --category bug_fix --json",
		Flags:     []cli.Flag{categoryFlag(), cliapp.JSONFlag()},
		Action:    action(runDatasetReview),
	}
}

func runDatasetReview(c *cli.Context, e *env) error {
	folders, err := chosenFolders(c, e)
	if err != nil {
		return err
	}
	var tasks []*task.Task
	for _, folder := range folders {
		if folder.Err != nil {
			return folder.Err
		}
		tasks = append(tasks, folder.Task)
	}
	store, err := e.history(c)
	if err != nil {
		return err
	}
	report, err := review.Tasks(c.Context, store, tasks)
	if err != nil {
		return err
	}
	return cliapp.Render(c, report, func(out *output.Console) { printReview(out, report) })
}

var reviewHeadings = map[review.Reason]string{
	review.SameTestFails: "No agent passes one test. Check that the prompt asks for what it demands.",
	review.NeverBuilds:   "No agent's code builds with the tests. Check that the prompt gives the names that they use.",
	review.AllPass:       "Every run passes. These tasks can show a difference in cost, but so far none in success.",
}

func printReview(out *output.Console, report *review.Report) {
	for i, s := range report.Suspects {
		if i == 0 || s.Reason != report.Suspects[i-1].Reason {
			out.Printf("%s\n", output.Yellow(reviewHeadings[s.Reason]))
		}
		out.Printf("  %s: %s of %s\n", s.UID, output.Count(s.Runs, "run"), output.Some(s.Agents, 3))
		if s.Reason != review.AllPass {
			said := strings.Trim(s.Test+": "+strings.Join(strings.Fields(s.Message), " "), ": ")
			out.Printf("    %s\n    %s\n", output.Clip(output.CleanLine(said), 200),
				output.Dim("akbench history show "+s.Example))
		}
	}
	out.Printf("%d of %s suspect", len(report.Suspects), output.Count(report.Reviewed, "reviewed task"))
	if report.TooFewRuns > 0 {
		out.Printf("; %s left out for lack of runs by two variants, or three by one",
			output.Count(report.TooFewRuns, "task"))
	}
	out.Printf("\n")
}
