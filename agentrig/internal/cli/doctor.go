package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:      "doctor",
		Usage:     "check the harness, the agent provider and the judges",
		ArgsUsage: "[PATH]",
		Description: `Spends no tokens. Exits 1 if the harness is missing or invalid, the provider
is not ready, or a judge is below the calibration threshold.`,
		UsageText: "agentrig doctor\nagentrig doctor --skip-agent --json",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "skip-agent", Usage: "do not check the provider"}, noSandboxFlag(), cliapp.JSONFlag(),
		},
		Action: runDoctor,
	}
}

func runDoctor(c *cli.Context) error {
	root, err := rootOf(c)
	if err != nil {
		return err
	}
	progress := cliapp.Console(c).Progress()
	progress.Update(0, 0, "checking the harness, the provider and the latest version")
	report, err := audit.Doctor(c.Context, root,
		audit.DoctorOptions{Version: cliapp.Version(), SkipAgent: c.Bool("skip-agent"), NoSandbox: c.Bool("no-sandbox")})
	progress.Done()
	if err != nil {
		return err
	}
	return cliapp.Finish(c, struct {
		output.Outcome
		*audit.Health
	}{output.OutcomeOf(report.Err()), report}, report.Err(), func(out *output.Console) {
		var table output.Table
		addHarnessHealth(&table, report)
		addToolHealth(&table, report)
		out.Table(&table)
	})
}

func health(ok bool) output.Styled {
	if ok {
		return output.Green("ok")
	}
	return output.Red("FAIL")
}

func addHarnessHealth(table *output.Table, r *audit.Health) {
	warn := output.Yellow("warn")
	switch {
	case !r.Installed:
		table.Add(health(false), "harness", "not installed")
	case *r.KnowledgeVersion != install.KnowledgeVersion:
		table.Add(warn, "harness", fmt.Sprintf(`has templates %s, and this agentrig %s; see "agentrig update"`,
			*r.KnowledgeVersion, install.KnowledgeVersion))
	default:
		table.Add(health(true), "harness", "installed, with templates "+*r.KnowledgeVersion)
	}
	table.Add("", "Install Completeness", percent(r.InstallCompleteness))
	table.Add("", "Quality Probes", percent(r.QualityProbes))
	if len(r.Findings) > 0 {
		table.Add(warn, "findings", fmt.Sprintf(`%d, listed by "agentrig eval --static"`, len(r.Findings)))
	}
	for _, broken := range r.Validation.YAML {
		table.Add(health(false), "validation", broken.Error)
	}
	for _, unknown := range r.Validation.Models {
		table.Add(health(false), "validation",
			fmt.Sprintf("%s:%d: unknown model %q", unknown.Path, unknown.Line, unknown.Value))
	}
	if !r.Validation.HasBlockers {
		table.Add(health(true), "validation", "no broken YAML, no unknown model")
	}
	for _, problem := range slices.Concat(r.SetupSteps.Errors, r.SetupSteps.Warnings) {
		table.Add(warn, "setup workflow", problem)
	}
}

func addToolHealth(table *output.Table, r *audit.Health) {
	if r.Agent.OK == nil {
		table.Add("", "provider", r.Agent.Detail)
	} else {
		table.Add(health(*r.Agent.OK), "provider", strings.TrimPrefix(r.Agent.Provider+": "+r.Agent.Detail, ": "))
	}
	for _, judge := range r.Calibration.Judges {
		table.Add(health(judge.OK), "calibration", describeCalibration(judge))
	}
	if len(r.Calibration.Judges) == 0 {
		table.Add("", "calibration", `no judge has been tested; see "agentrig eval --calibrate"`)
	}
	for _, reason := range r.Calibration.Skipped {
		table.Add(output.Yellow("warn"), "calibration", "skipped "+reason)
	}
	var mark output.Styled
	if r.Install.Stale != nil && *r.Install.Stale {
		mark = output.Yellow("warn")
	}
	table.Add(mark, "agentrig", fmt.Sprintf("%s (%s); the latest version is %s", r.Install.Current, r.Install.Source,
		*cmp.Or(r.Install.Latest, new("unknown"))))
}
