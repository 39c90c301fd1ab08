package cli

import (
	"fmt"
	"path"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit"
	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "show what each agent loads, from where, and its size",
		ArgsUsage: "[FILE]",
		Description: `With FILE, which need not exist, it adds what an agent loads to work on that file.
It reads the agents' files as they are, so it works in any repository. Your personal
instructions, rules and skills count too.`,
		UsageText: `agentrig explain
agentrig explain src/app.ts --agent copilot`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{
				Name: "agent", Usage: "show this `AGENT` only, or all (default: those that compile writes for)",
				Action: checkAgents,
			},
			cliapp.JSONFlag(),
		},
		Action: runExplain,
	}
}

type explainResult struct {
	OK     bool                `json:"ok"`
	File   string              `json:"file"`
	Agents []loading.Context   `json:"agents"`
	Guards []audit.Enforcement `json:"guards"`
}

func runExplain(c *cli.Context) error {
	root, file, err := loading.Locate(repository(c))
	if err != nil {
		return err
	}
	p, err := plan.Open(root)
	if err != nil {
		return err
	}
	if file != "" && p.Kind(file) == plan.Folder {
		file += "/*" // any file in it
	}
	agents, err := explainedAgents(c, p)
	if err != nil {
		return err
	}
	result, survey := explainResult{OK: true, File: file}, loading.NewSurvey(p).WithPersonal()
	for _, agent := range agents {
		result.Agents = append(result.Agents, survey.For(agent, file))
	}
	if result.Guards, err = audit.SurveyGuards(p, agents); err != nil {
		return err
	}
	return cliapp.Render(c, result, func(console *output.Console) {
		for i, context := range result.Agents {
			if i > 0 {
				console.Printf("\n")
			}
			printContext(console, context, file, c.Bool("verbose"))
		}
		printEnforcement(console, result.Guards)
	})
}

func explainedAgents(c *cli.Context, p *plan.Plan) ([]*target.Target, error) {
	if c.IsSet("agent") {
		return target.Named(c.StringSlice("agent"))
	}
	config, err := source.LoadConfig(p)
	if err != nil {
		return nil, err
	}
	return target.Configured(p, config.Targets)
}

func printContext(console *output.Console, context loading.Context, file string, verbose bool) {
	console.Printf("%s (%s): %s on every prompt", output.Bold(context.Name), context.Agent,
		textfile.Size(int64(context.AlwaysBytes)))
	if context.PersonalBytes > 0 {
		console.Printf(", %s of it personal", textfile.Size(int64(context.PersonalBytes)))
	}
	if file != "" {
		console.Printf(", %s more for %s", textfile.Size(int64(context.FileBytes)), file)
	}
	console.Printf("\n")
	items := context.Items
	if !verbose {
		items = foldListings(items)
	}
	var table output.Table
	for _, item := range items {
		table.Add("", item.When, item.Kind, textfile.Size(int64(item.Bytes)), item.Path, output.Yellow(remarkOn(item)))
	}
	console.Table(&table)
	for _, note := range context.Notes {
		console.Printf("  %s\n", output.Dim(note))
	}
}

// foldListings gives the skills or subagents of one folder a single line, and their duplicates another.
func foldListings(items []loading.Item) []loading.Item {
	var folded []loading.Item
	var names [][]string
	for _, item := range items {
		name := ""
		if item.Kind == loading.Skill {
			item.Path = path.Dir(item.Path)
		}
		if item.Kind == loading.Skill || item.Kind == loading.Subagent {
			item.Path, name = path.Split(item.Path)
			item.DuplicateOf = item.DuplicateOf[:strings.Index(item.DuplicateOf, "/"+name+"/")+1]
			if last := len(folded) - 1; last >= 0 && folded[last].Path == item.Path &&
				remarkOn(folded[last]) == remarkOn(item) {
				folded[last].Bytes += item.Bytes
				names[last] = append(names[last], name)
				continue
			}
		}
		folded, names = append(folded, item), append(names, []string{name})
	}
	for i := range folded {
		if len(names[i]) > 1 {
			folded[i].Path += fmt.Sprintf(" (%d)", len(names[i]))
		} else {
			folded[i].Path += names[i][0]
		}
	}
	return folded
}

func remarkOn(item loading.Item) string {
	switch {
	case item.Forced:
		return "duplicate of " + item.DuplicateOf + "; another agent needs this copy"
	case item.DuplicateOf != "":
		return "duplicate of " + item.DuplicateOf
	case item.CutAt > 0:
		return fmt.Sprintf("cut after %d", item.CutAt)
	}
	return ""
}
