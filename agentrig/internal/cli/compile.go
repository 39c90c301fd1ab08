package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func compileCommand() *cli.Command {
	return &cli.Command{
		Name:      "compile",
		Usage:     "write each agent's files from AGENTS.md, rules, skills, roles and .mcp.json",
		ArgsUsage: "[PATH]",
		Description: `A file that someone edited, or that agentrig did not write, is never replaced:
compile names it, writes the others, and exits 1.`,
		UsageText: `agentrig compile
agentrig compile --check
agentrig compile --targets codex,gemini --diff`,
		Flags: []cli.Flag{
			targetsFlag("write for these `AGENTS` only, or for all"),
			&cli.BoolFlag{Name: "check", Usage: "write nothing, and exit 1 if anything is out of date"},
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
}

func runCompile(c *cli.Context) error {
	p, err := openPlan(c)
	if err != nil {
		return err
	}
	defer p.Close()
	build, err := compile.Stage(c.Context, p, compile.Options{Targets: c.StringSlice("targets"), Force: c.Bool("force")})
	if err != nil {
		return err
	}
	result := compileResult{
		Agents: target.IDs(build.Agents), Generated: build.Generated(), Skipped: p.Conflicts,
		SetupSteps: compile.CheckSetupSteps(p),
	}
	if result.outcome, err = carryOut(c, p); err != nil {
		return err
	}
	if c.Bool("check") {
		result.Changes = compile.Drift(c.Context, p)
		result.fail(compile.DriftError(result.Changes))
	}
	return result.render(c, result, func(console *output.Console) {
		result.printChanges(console)
		for _, problem := range slices.Concat(result.SetupSteps.Errors, result.SetupSteps.Warnings) {
			console.Warnf("%s", problem)
		}
	})
}
