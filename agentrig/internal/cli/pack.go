package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/pack"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func packCommand() *cli.Command {
	trust := &cli.BoolFlag{Name: "trust", Usage: "agree to the pack's hooks, MCP servers and shell commands"}
	return &cli.Command{
		Name:  "pack",
		Usage: "share rules, skills, commands, roles and guards between repositories",
		Subcommands: []*cli.Command{
			{
				Name: "add", Usage: "copy a git repository's sources into this one, and compile", ArgsUsage: "URL[#REF]",
				Description: `A pack has agentrig's source folders, or plain skill folders. Nothing in it is run. What
agents would run is shown first, and needs your consent. A file of your own wins over its namesake.`,
				UsageText: `agentrig pack add https://example.com/acme/agent-rules.git#v2
agentrig pack add git@example.com:acme/tools.git --path skills/review`,
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "path", Usage: "take the pack from this `FOLDER` of its repository"},
					&cli.StringFlag{Name: "name", Usage: "call it `NAME`, and not after its folder or repository"},
					trust, dryRunFlag(), diffFlag(), cliapp.JSONFlag(),
				},
				Action: runPackAdd,
			},
			{
				Name: "list", Usage: "show the packs, their commits and any edits, without the network",
				UsageText: "agentrig pack list", Flags: []cli.Flag{cliapp.JSONFlag()}, Action: runPackList,
			},
			{
				Name: "update", Usage: "fetch one pack or all again, show the diff, and compile", ArgsUsage: "[NAME]",
				UsageText: `agentrig pack update --dry-run
agentrig pack update agent-rules --ref v3`,
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "ref", Usage: "follow this branch, tag or commit `REF` from now on"},
					&cli.BoolFlag{Name: "keep-edits", Usage: "make the pack's files that were edited your own"},
					&cli.BoolFlag{Name: "force", Usage: "replace the pack's files that were edited, after a backup"},
					trust, dryRunFlag(), diffFlag(), cliapp.JSONFlag(),
				},
				Action: runPackUpdate,
			},
			{
				Name: "remove", Usage: "remove a pack's files, except those that were edited, and compile",
				ArgsUsage: "NAME", UsageText: "agentrig pack remove agent-rules",
				Flags:  []cli.Flag{dryRunFlag(), diffFlag(), cliapp.JSONFlag()},
				Action: runPackRemove,
			},
		},
	}
}

func runPackAdd(c *cli.Context) error {
	origin, err := pack.ParseOrigin(c.Args().First(), c.String("path"))
	if err != nil {
		return err
	}
	return changePacks(c, func(p *plan.Plan) (pack.Result, error) {
		return pack.Add(c.Context, p, origin, c.String("name"))
	})
}

func runPackUpdate(c *cli.Context) error {
	options := pack.UpdateOptions{Name: c.Args().First(), Ref: c.String("ref")}
	switch keep, force := c.Bool("keep-edits"), c.Bool("force"); {
	case keep && force:
		return exitcode.Usage("--keep-edits and --force exclude each other")
	case keep:
		options.Edits = pack.KeepEdits
	case force:
		options.Edits = pack.ReplaceEdits
	}
	return changePacks(c, func(p *plan.Plan) (pack.Result, error) { return pack.Update(c.Context, p, options) })
}

func runPackRemove(c *cli.Context) error {
	return changePacks(c, func(p *plan.Plan) (pack.Result, error) { return pack.Remove(c.Context, p, c.Args().First()) })
}

type packResult struct {
	*outcome
	pack.Result
}

// changePacks stages a change in the working directory's repository, and carries it out once its programs are agreed
// to.
func changePacks(c *cli.Context, stage func(*plan.Plan) (pack.Result, error)) error {
	if err := loading.RefuseSubfolder("."); err != nil {
		return err
	}
	p, err := openPlanAt(c, ".")
	if err != nil {
		return err
	}
	defer p.Close()
	var result packResult
	if result.Result, err = stage(p); err != nil {
		return err
	}
	if !consents(c, result.Programs) {
		refused := struct {
			output.Outcome
			pack.Result
		}{output.OutcomeOf(pack.ErrNoConsent), result.Result}
		return cliapp.Finish(c, refused, pack.ErrNoConsent, func(*output.Console) {})
	}
	if result.outcome, err = measureAndCarryOut(c, p); err != nil {
		return err
	}
	if result.IsUpdate() && result.Diff == "" {
		result.Diff = pack.Diff(result.Changes)
	}
	return result.render(c, result, func(console *output.Console) {
		for _, step := range result.Packs {
			console.Printf("%s\n", step)
		}
		result.printChanges(console)
	})
}

// consents shows the programs, and reports whether the change may go ahead.
func consents(c *cli.Context, programs []pack.Program) bool {
	console, forPeople := cliapp.Console(c), !cliapp.WantsJSON(c)
	if len(programs) > 0 && forPeople {
		console.Printf("Agents would run these on the machine of everyone who uses this repository:\n")
		for _, program := range programs {
			console.Printf("  %s in %s\n    %s\n", program.Kind, program.Path,
				strings.ReplaceAll(program.Text, "\n", "\n    "))
		}
	}
	return len(programs) == 0 || isPreview(c) || c.Bool("trust") ||
		forPeople && console.CanPrompt() && console.Confirm("Allow them?")
}

func runPackList(c *cli.Context) error {
	p, err := readPlan(c)
	if err != nil {
		return err
	}
	var result struct {
		output.Outcome
		Packs []pack.Status `json:"packs"`
	}
	if result.Packs, err = pack.List(c.Context, p); err != nil {
		return err
	}
	result.Outcome = output.OutcomeOf(nil)
	return cliapp.Finish(c, result, nil, func(console *output.Console) {
		if len(result.Packs) == 0 {
			console.Printf("This repository has no packs.\n")
		}
		for _, status := range result.Packs {
			console.Printf("%s: %s at %s\n  %s\n", status.Name, status.Origin, pack.Short(status.Commit),
				status.Summary())
			for _, key := range status.Edited {
				console.Printf("  %s %s\n", output.Yellow("edited"), key)
			}
		}
	})
}
