package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/pack"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func compileCommand() *cli.Command {
	return &cli.Command{
		Name:      "compile",
		Usage:     "write each agent's files from AGENTS.md, rules, skills, commands, roles and .mcp.json",
		ArgsUsage: "[PATH]",
		Description: `A file that someone edited, or that agentrig did not write, is never replaced:
compile names it, writes the others, and exits 1.`,
		UsageText: `agentrig compile
agentrig compile --check
agentrig compile --check --strict
agentrig compile --targets codex,gemini --diff`,
		Flags: []cli.Flag{
			targetsFlag("write for these `AGENTS` only, or for all"),
			&cli.BoolFlag{Name: "check", Usage: "write nothing, and exit 1 if anything is out of date"},
			&cli.BoolFlag{Name: "strict", Usage: "with --check, also fail on agent files that were added by hand"},
			&cli.BoolFlag{Name: "staged", Usage: "with --check, look at what git would commit"},
			globalFlag(),
			dryRunFlag(),
			diffFlag(),
			&cli.BoolFlag{Name: "force", Usage: "replace edited and foreign files too, after a backup"},
			cliapp.JSONFlag(),
		},
		Action: runCompile,
	}
}

type compileResult struct {
	*outcome
	Agents []string `json:"agents"`
	// Generated lists every compiled file, changed or not, and Skipped those left alone.
	Generated  []string           `json:"generated"`
	Skipped    []plan.Conflict    `json:"skipped"`
	SetupSteps compile.SetupSteps `json:"setupSteps"`
	// Unmanaged lists the agent files that are not compiled from the sources. Only --check looks for them.
	Unmanaged []string `json:"unmanaged"`
}

func runCompile(c *cli.Context) error {
	for _, flag := range []string{"strict", "staged"} {
		if c.Bool(flag) && !c.Bool("check") {
			return exitcode.Usage("--%s needs --check", flag).WithHint("add --check")
		}
	}
	p, err := openPlan(c)
	if err != nil {
		return err
	}
	defer p.Close()
	if c.Bool("staged") {
		if err := p.UseIndex(c.Context); err != nil {
			return err
		}
	}
	build, err := compile.Stage(c.Context, p, compile.Options{Targets: c.StringSlice("targets"), Force: c.Bool("force")})
	if err != nil {
		return err
	}
	result := compileResult{
		Agents: target.IDs(build.Agents), Generated: build.Generated(), Skipped: p.Conflicts,
		SetupSteps: compile.CheckSetupSteps(p),
	}
	if c.Bool("check") {
		result.Unmanaged = build.Unmanaged(c.Context)
	} else {
		pack.NoteEdits(c.Context, p)
	}
	if result.outcome, err = previewOrCarryOut(c, p); err != nil {
		return err
	}
	if c.Bool("check") {
		result.fail(pack.Check(c.Context, p))
		result.Changes = compile.Drift(c.Context, p)
		result.fail(compile.DriftError(result.Changes))
		result.fail(loading.CheckBudget(p))
	}
	if c.Bool("strict") {
		result.fail(compile.UnmanagedError(result.Unmanaged))
	}
	return result.render(c, result, func(console *output.Console) {
		if len(result.Changes) == 0 && result.OK && !c.Bool("check") && !result.verbose {
			result.printUnchanged(console)
			return
		}
		result.printChanges(console)
		for _, problem := range slices.Concat(result.SetupSteps.Errors, result.SetupSteps.Warnings) {
			console.Warnf("%s", problem)
		}
	})
}

// printUnchanged keeps to one line, since this compile runs in hooks and after every pull.
func (r *compileResult) printUnchanged(console *output.Console) {
	notes := len(r.Notes) + len(r.SetupSteps.Errors) + len(r.SetupSteps.Warnings)
	if r.Notes = nil; notes == 0 {
		r.printSummary(console)
		return
	}
	console.Printf("Everything is up to date. --verbose shows %s.\n", output.Count(notes, "note"))
}
