package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install/propose"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func updateCommand() *cli.Command {
	return &cli.Command{
		Name:      "update",
		Usage:     "merge this agentrig's templates into the installed harness",
		ArgsUsage: "[PATH]",
		Description: `Untouched files move to the new templates, customised ones keep their edits, and
deleted ones stay deleted. On a conflict your file stays as it is, and an agent
proposes a merge for you to accept. If the result would not be valid, nothing is changed.`,
		UsageText: `agentrig update --diff
agentrig update --skip-agent --auto-fix
agentrig update --skip-agent --take-template .agentrig/PRINCIPLES.md`,
		Flags: []cli.Flag{
			skipAgentFlag(),
			&cli.BoolFlag{Name: "diff", Usage: "show how the files differ from the templates, and write nothing"},
			&cli.BoolFlag{Name: "auto-fix", Usage: `repair broken YAML and unknown model ids, as "agentrig fix" does`},
			&cli.StringSliceFlag{Name: "keep-local", Usage: "settle the files that match `GLOB` by keeping yours"},
			&cli.StringSliceFlag{
				Name: "take-template", Usage: "settle the files that match `GLOB` by taking the template, after a backup",
			},
			acceptFlag(),
			modelFlag(),
			timeoutFlag(), allowHostFlag(),
			noSandboxFlag(),
			dryRunFlag(),
			cliapp.JSONFlag(),
		},
		Action: runUpdate,
	}
}

type updateResult struct {
	*outcome
	install.Repairs
	Files []install.File `json:"files"`
	Agent propose.Step   `json:"agent"`
}

func runUpdate(c *cli.Context) error {
	if c.Bool("diff") {
		return showDrift(c)
	}
	result, err := refresh(c)
	if err != nil {
		return err
	}
	return result.renderWith(c, &result.Agent, result, result.print)
}

// refresh does the part of update that needs no agent.
func refresh(c *cli.Context) (*updateResult, error) {
	p, err := openPlan(c)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	staged, err := install.Update(c.Context, p, install.UpdateOptions{
		AutoFix: c.Bool("auto-fix"), KeepLocal: c.StringSlice("keep-local"), TakeTemplate: c.StringSlice("take-template"),
	})
	if err != nil {
		return nil, err
	}
	result := &updateResult{Files: staged.Files, Repairs: staged.Repairs, Agent: propose.AfterUpdate(staged.Files)}
	result.outcome, err = measureAndCarryOut(c, p)
	return result, err
}

var keptBecause = map[install.Outcome]string{
	install.Customised: "has your edits, and nothing new to merge",
	install.Deleted:    "stays absent; --take-template adds it",
	install.Conflict:   "not reconciled: you and the template changed the same lines",
	install.NoBase:     "not reconciled: there is no base to merge from",
}

func (r *updateResult) print(console *output.Console) {
	var table output.Table
	for _, file := range r.Files {
		if reason := keptBecause[file.Outcome]; reason != "" {
			table.Add("preserve", file.Path, output.Dim(reason))
		}
	}
	console.Table(&table)
	printRepairs(console, r.Repairs)
	open := slices.ContainsFunc(r.Files, install.File.IsOpen)
	if !open || len(r.Changes) > 0 {
		r.printChanges(console)
	}
	if open {
		console.Printf(
			"Compare the files that are not reconciled with \"agentrig update --diff\", and settle them with " +
				"--keep-local or --take-template.\n")
	}
}

var classSigns = map[install.Class]string{
	install.Broken: "🔴", install.Stale: "🟡", install.Enhancement: "🟢", install.Mixed: "⚪",
}

type driftResult struct {
	OK      bool                  `json:"ok"`
	Summary map[install.Class]int `json:"summary"`
	Files   []install.Drift       `json:"files"`
}

func showDrift(c *cli.Context) error {
	p, err := readPlan(c)
	if err != nil {
		return err
	}
	files, err := install.Drifted(p)
	if err != nil {
		return err
	}
	result := driftResult{OK: true, Summary: install.CountByClass(files), Files: files}
	var counts []string
	for _, class := range install.Classes {
		counts = append(counts, fmt.Sprintf("%s %d %s", classSigns[class], result.Summary[class], class))
	}
	return cliapp.Render(c, result, func(console *output.Console) {
		console.Printf("%s\n", strings.Join(counts, "   "))
		for _, drift := range result.Files {
			console.Printf("\n%s %s: %s\n%s", classSigns[drift.Class], drift.Class, output.Bold(drift.Path), drift.Diff)
		}
	})
}
