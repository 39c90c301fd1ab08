package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/importer"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install/propose"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "install the harness, import the agent files that are there, and compile",
		ArgsUsage: "[PATH]",
		Description: `Existing files keep their content: AGENTS.md gains agentrig's blocks, and the agents'
own rules, skills and servers move into the sources, as with "agentrig import". An agent
then explores a sandboxed copy, and proposes context.md, AGENTS.md and rules for you to accept.`,
		UsageText: `agentrig init
agentrig init --skip-agent --dry-run
agentrig init ../service --skip-agent --targets claude-code,codex`,
		Flags: []cli.Flag{
			skipAgentFlag(),
			targetsFlag("write for these `AGENTS`, or for all, and save the choice"),
			&cli.BoolFlag{Name: "force", Usage: "replace existing harness files by the templates, after a backup"},
			acceptFlag(),
			modelFlag(),
			timeoutFlag(), allowHostFlag(),
			noSandboxFlag(),
			dryRunFlag(),
			diffFlag(),
			cliapp.JSONFlag(),
		},
		Action: runInit,
	}
}

type initResult struct {
	*outcome
	Agents    []string            `json:"agents"`
	Imported  []importer.Item     `json:"imported"`
	LeftAlone []importer.LeftFile `json:"leftAlone"`
	Preserved []string            `json:"preserved"`
	Agent     propose.Step        `json:"agent"`
}

func runInit(c *cli.Context) error {
	result, err := installFiles(c)
	if err != nil {
		return err
	}
	return result.renderWith(c, &result.Agent, result, result.print)
}

// installFiles does the part of init that needs no agent.
func installFiles(c *cli.Context) (*initResult, error) {
	p, err := openPlan(c)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	p.KeepGitRunning()
	staged, err := install.Init(c.Context, p,
		install.InitOptions{Force: c.Bool("force"), Targets: c.StringSlice("targets")})
	if err != nil {
		return nil, err
	}
	if err := announceNested(c, staged.Imported, false); err != nil { // the question below covers them
		return nil, err
	}
	replaced := slices.DeleteFunc(p.Changes(), func(change plan.Change) bool { return change.Backup == "" })
	if err := confirm(c, replaced, "Back these files up and go on?"); err != nil {
		return nil, err
	}
	result := &initResult{Agents: target.IDs(staged.Build.Agents), Imported: staged.Imported, Preserved: staged.Preserved}
	result.Agent = propose.AfterInit(p, c.Bool("force"))
	if result.LeftAlone, err = importer.LeftAlone(p); err != nil {
		return nil, err
	}
	result.outcome, err = measureAndCarryOut(c, p)
	return result, err
}

func (r *initResult) print(console *output.Console) {
	if r.DryRun && r.Diff == "" {
		r.printFates(console)
		r.printSummary(console)
		r.printLeft(console, r.LeftAlone)
		return
	}
	r.printChanges(console)
	r.printImported(console, r.Imported)
	r.printLeft(console, r.LeftAlone)
	if !r.DryRun && len(r.Changes) > 0 {
		console.Printf("Set up for %s; --targets chooses the agents.\n", strings.Join(r.Agents, ", "))
		console.Printf("Read AGENTS.md over, then commit. \"agentrig explain\" shows what each agent loads.\n")
	}
}

// printFates lists every file with what would become of it.
func (r *initResult) printFates(console *output.Console) {
	fates := map[string]string{}
	for _, name := range r.Preserved {
		fates[name] = "(preserve existing)"
	}
	for _, change := range r.Changes {
		fate := "(update)"
		switch {
		case change.Action == plan.Create:
			fate = "(new)"
		case change.Keep == plan.Beside:
			fate = "(OVERWRITE)"
		case fates[change.Path] != "" || change.Keep == plan.Archived:
			fate = "(preserve existing)"
		case change.Action == plan.Remove:
			fate = "(remove)"
		}
		fates[change.Path] = strings.TrimSpace(fate + " " + detailOf(change))
	}
	var table output.Table
	for _, name := range slices.Sorted(maps.Keys(fates)) {
		table.Add(name, fates[name])
	}
	console.Table(&table)
}
