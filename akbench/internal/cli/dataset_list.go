package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func datasetListCommand() *cli.Command {
	return &cli.Command{
		Name:      "list",
		Usage:     "list the tasks",
		UsageText: "akbench dataset list\nakbench dataset list --category bug_fix --json",
		Flags:     []cli.Flag{categoryFlag(), cliapp.JSONFlag()},
		Action:    action(runDatasetList),
	}
}

type taskSummary struct {
	UID         string                `json:"uid"`
	ID          string                `json:"id"`
	Version     string                `json:"version"`
	Title       string                `json:"title"`
	Category    string                `json:"category"`
	Difficulty  descriptor.Difficulty `json:"difficulty"`
	Evaluators  []string              `json:"evaluators"`
	HasSolution bool                  `json:"has_solution"`
	Path        string                `json:"path"`
}

func summarizeTask(t *task.Task) taskSummary {
	return taskSummary{t.UID(), t.ID, t.Version, t.Title, t.Category, t.Difficulty, t.Evaluators, t.HasSolution(), t.Dir}
}

func runDatasetList(c *cli.Context, e *env) error {
	category, err := chosenCategory(c, e)
	if err != nil {
		return err
	}
	tasks, err := e.tasks()
	if err != nil {
		return err
	}
	var result struct {
		Tasks []taskSummary `json:"tasks"`
	}
	for _, t := range tasks {
		if category == "" || t.Category == category {
			result.Tasks = append(result.Tasks, summarizeTask(t))
		}
	}
	return cliapp.Render(c, result, func(out *output.Console) {
		table := output.NewTable("TASK", "VERSION", "CATEGORY", "DIFFICULTY", "TITLE")
		for _, t := range result.Tasks {
			table.Add(t.ID, t.Version, t.Category, t.Difficulty, t.Title)
		}
		out.Table(table)
	})
}

func categoryFlag() cli.Flag {
	return &cli.StringFlag{Name: "category", Usage: "only the tasks of this `CATEGORY`"}
}

// chosenCategory returns the id that --category names, or "" for all.
func chosenCategory(c *cli.Context, e *env) (string, error) {
	if !c.IsSet("category") {
		return "", nil
	}
	registry, err := e.registry()
	if err != nil {
		return "", err
	}
	category, err := registry.Categories.Find(c.String("category"))
	if err != nil {
		return "", err
	}
	return category.ID, nil
}
