package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/rigmode/internal/check"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func hookCommand() *cli.Command {
	project := &cli.BoolFlag{Name: "project", Usage: "use the repository's settings, which the whole team shares"}
	return &cli.Command{
		Name:  "hook",
		Usage: "register or remove the hook in an agent's settings",
		Subcommands: []*cli.Command{
			{
				Name:      "install",
				Usage:     "register the hook",
				ArgsUsage: "AGENT",
				Description: "Adds or updates rigmode's entry and leaves the rest of the file as it is. Then runs\n" +
					"check and prints what it finds, without failing.\n\n" + agentChoice(),
				UsageText: "rigmode hook install claude-code\nrigmode hook install codex --project",
				Flags: []cli.Flag{
					project,
					&cli.BoolFlag{
						Name: "force",
						Usage: `register this binary even if it is under target/, was built by "go run", ` +
							"or replaces a working one",
					},
					cliapp.JSONFlag(),
				},
				Action: installHook,
			},
			{
				Name:        "uninstall",
				Usage:       "remove the hook",
				ArgsUsage:   "AGENT",
				Description: "Removes only rigmode's entry.\n\n" + agentChoice(),
				UsageText:   "rigmode hook uninstall claude-code",
				Flags:       []cli.Flag{project, cliapp.JSONFlag()},
				Action:      uninstallHook,
			},
		},
	}
}

type hookResult struct {
	OK      bool        `json:"ok"`
	Agent   string      `json:"agent"`
	Scope   agent.Scope `json:"scope"`
	Path    string      `json:"path"`
	Changed bool        `json:"changed"`
}

type installResult struct {
	hookResult
	Findings []finding.Finding `json:"findings"`
}

func installHook(c *cli.Context) error {
	slot, err := chosenSlot(c)
	if err != nil {
		return err
	}
	at, err := here()
	if err != nil {
		return err
	}
	changed, err := slot.Install(at, c.Bool("force"))
	if err != nil {
		return err
	}
	findings := slices.Concat(check.Run(at, nil).Findings, slot.OtherCopy(at))
	result := installResult{hookResult{true, slot.Agent.ID, slot.Scope, slot.Path(at), changed}, findings}
	return cliapp.Render(c, result, func(console *output.Console) {
		switch {
		case !changed:
			console.Printf("The hook is already registered in %s\n", result.Path)
		case slot.Scope == agent.Project:
			console.Printf("Registered the hook in %s\nNext: commit that file, and %s.\n", result.Path,
				slot.Agent.Hooks.Activation)
		default:
			console.Printf("Registered the hook in %s\nNext: %s.\n", result.Path, slot.Agent.Hooks.Activation)
		}
		warn(console, result.Findings...)
	})
}

func uninstallHook(c *cli.Context) error {
	slot, err := chosenSlot(c)
	if err != nil {
		return err
	}
	at, err := here()
	if err != nil {
		return err
	}
	changed, err := slot.Uninstall(at)
	if err != nil {
		return err
	}
	result := hookResult{true, slot.Agent.ID, slot.Scope, slot.Path(at), changed}
	return cliapp.Render(c, result, func(console *output.Console) {
		if changed {
			console.Printf("Removed the hook from %s\n", result.Path)
		} else {
			console.Printf("No hook is registered in %s\n", result.Path)
		}
	})
}
