package cli

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/scenario"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/output"
)

type scenarioRow struct {
	ID          string `json:"id"`
	Type        string `json:"type"`
	Scope       string `json:"scope"`
	Bundled     bool   `json:"bundled"`
	Description string `json:"description"`
}

func evalRubric(c *cli.Context, root string) error {
	r, err := evaldir.LoadRubric(root)
	if err != nil {
		return err
	}
	set := scenario.LoadAll(root, r)
	if err := set.AddBundled(r); err != nil {
		return err
	}
	defer set.Close()
	var rows []scenarioRow
	for _, s := range set.All {
		rows = append(rows, scenarioRow{s.ID, s.Type, s.Scope, s.Bundled, s.Description})
	}
	failure := errors.Join(set.Errors()...)
	return cliapp.Finish(c, struct {
		output.Outcome
		*judge.Rubric
		Scenarios []scenarioRow `json:"scenarios"`
	}{output.OutcomeOf(failure), r, rows}, failure, func(out *output.Console) { printRubric(out, r, rows) })
}

func printRubric(out *output.Console, r *judge.Rubric, scenarios []scenarioRow) {
	out.Printf("Each axis scores one of %v. A trial passes at a mean of %g, with no 0 and every veto at 1.\n", r.Tiers,
		r.PassThreshold)
	for _, name := range r.TypeNames() {
		table := output.NewTable("AXIS", "WEIGHT", "VETO", "ISSUE CODES")
		for _, axis := range r.Types[name].Axes() {
			table.Add(axis.Name, axis.Weight, map[bool]string{true: "veto"}[axis.Veto], strings.Join(axis.Codes, " "))
		}
		out.Printf("\n%s  %s\n", output.Bold(name), r.Types[name].Label)
		out.Table(table)
	}
	if len(scenarios) == 0 {
		out.Printf("\nNo scenarios; draft some with \"agentrig eval --scaffold\".\n")
		return
	}
	table := output.NewTable("SCENARIO", "TYPE", "SCOPE", "FROM", "DESCRIPTION")
	for _, s := range scenarios {
		table.Add(s.ID, s.Type, s.Scope, map[bool]string{true: "bundled", false: "repository"}[s.Bundled], s.Description)
	}
	out.Printf("\n")
	out.Table(table)
}
