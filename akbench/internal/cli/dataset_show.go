package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func datasetShowCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "print a task and the prompt that an agent gets",
		ArgsUsage: "TASK",
		UsageText: "akbench dataset show invoice-split-001\nakbench dataset show invoice-split-001@1.0.0 --json",
		Flags:     []cli.Flag{cliapp.JSONFlag()},
		Action:    action(runDatasetShow),
	}
}

func runDatasetShow(c *cli.Context, e *env) error {
	t, err := e.task(c.Args().First())
	if err != nil {
		return err
	}
	digest, err := t.Digest()
	if err != nil {
		return err
	}
	result := struct {
		taskSummary
		Digest string    `json:"digest"`
		Prompt string    `json:"prompt"`
		Task   task.Spec `json:"task"`
	}{summarizeTask(t), digest, t.Prompt(), t.Spec}

	return cliapp.Render(c, result, func(out *output.Console) {
		out.Printf("%s  %s\n", output.Bold(t.UID()), t.Title)
		var table output.Table
		row := func(name, value string) {
			if value != "" {
				table.Add("  "+name, value)
			}
		}
		row("category", t.Category+", "+string(t.Difficulty))
		row("source", t.Repository.Source+" at "+t.Repository.Ref)
		row("subdir", t.Repository.Subdir)
		row("evaluators", strings.Join(t.Evaluators, ", "))
		row("tools", strings.Join(t.Tools, ", "))
		row("setup", strings.Join(t.Commands(), "; "))
		if t.Timeout() > 0 {
			row("timeout", t.Timeout().String())
		}
		row("solution", yesNo(t.HasSolution()))
		row("folder", e.project.Rel(t.Dir))
		row("digest", digest)
		out.Table(&table)
		out.Printf("\n%s\n", result.Prompt)
		for i, turn := range t.Turns {
			out.Printf("\n%s\n%s\n", output.Bold(fmt.Sprint("Turn ", i+2)), strings.TrimSpace(turn))
		}
	})
}
