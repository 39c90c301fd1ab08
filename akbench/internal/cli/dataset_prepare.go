package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func datasetPrepareCommand() *cli.Command {
	return &cli.Command{
		Name:      "prepare",
		Usage:     "make a workspace of a task, as an agent would get it",
		ArgsUsage: "TASK",
		UsageText: "akbench dataset prepare invoice-split-001\nakbench dataset prepare invoice-split-001 " +
			"--workspace-id solved --no-mutation",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "workspace-id", Value: "task-workspace", Usage: "name the workspace's folder `ID`"},
			&cli.BoolFlag{Name: "no-mutation", Usage: "do not plant the task's defect"},
			noSandboxFlag(),
			cliapp.JSONFlag(),
		},
		Action: action(runDatasetPrepare),
	}
}

type preparedWorkspace struct {
	WorkspaceID     string  `json:"workspace_id"`
	TaskUID         string  `json:"task_uid"`
	Path            string  `json:"path"`
	BaseCommit      string  `json:"base_commit"` // the source's
	Commit          string  `json:"commit"`      // the workspace's own
	Tree            string  `json:"tree"`
	Fingerprint     string  `json:"fingerprint"`
	MutationApplied bool    `json:"mutation_applied"`
	MutationVersion *string `json:"mutation_version"`
}

func runDatasetPrepare(c *cli.Context, e *env) error {
	id := c.String("workspace-id")
	dir, err := e.project.NewWorkspace(id)
	if err != nil {
		return err
	}
	t, err := e.task(c.Args().First())
	if err != nil {
		return err
	}
	if err := checkout.NeedsWorkspace(t); err != nil {
		return err
	}
	box, err := e.sandboxIfNeeded(c)
	if err != nil {
		return err
	}
	e.console.Notef("preparing %s", t.UID())
	start, err := checkout.NewStore(box, e.project.Paths.Repositories).Prepare(c.Context, t, c.Bool("no-mutation"))
	if err != nil {
		return err
	}
	tree, err := start.ExportWorkspace(c.Context, dir)
	if err != nil {
		return err
	}

	result := preparedWorkspace{
		WorkspaceID: id, TaskUID: t.UID(), Path: dir, BaseCommit: start.SourceCommit,
		Commit: start.Commit(), Tree: tree, Fingerprint: start.Fingerprint,
	}
	if t.Mutation != nil && !start.Unmutated {
		result.MutationApplied, result.MutationVersion = true, &t.Mutation.Version
	}
	return cliapp.Render(c, result, func(out *output.Console) {
		out.Printf("Prepared %s in %s\n", t.UID(), dir)
		out.Printf("Grade your changes with: akbench evaluate task %s --workspace %s\n", t.ID, dir)
	})
}
