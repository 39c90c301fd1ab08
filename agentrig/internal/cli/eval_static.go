package cli

import (
	"cmp"
	"fmt"
	"math"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit"
	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/lint"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func evalStatic(c *cli.Context, root string) error {
	for _, flag := range []string{"min", "min-quality"} {
		if pct := c.Float64(flag); math.IsNaN(pct) || pct < 0 || pct > 100 {
			return exitcode.Usage("--%s must be a percentage from 0 to 100", flag).WithHint("write it like --%s 80", flag)
		}
	}
	sarifOnStdout := c.IsSet("sarif") && c.String("sarif") == ""
	if sarifOnStdout && cliapp.WantsJSON(c) {
		return exitcode.Usage("--json and --sarif cannot share stdout").WithHint("name a file: --sarif agentrig.sarif")
	}
	report, err := audit.Run(c.Context, root)
	if err != nil {
		return err
	}
	log := lint.NewSARIF(cliapp.Version(), report.Findings)
	if file := c.String("sarif"); file != "" {
		data, err := evaldir.Encode(log)
		if err := cmp.Or(err, safefile.Write(file, data, 0o666)); err != nil {
			return err
		}
	}
	failure := audit.Gate{
		MinCompleteness: optionalFloat(c, "min"), MinQuality: optionalFloat(c, "min-quality"), Strict: c.Bool("strict"),
	}.Check(report)
	if sarifOnStdout {
		return cmp.Or(cliapp.Console(c).JSON(log), failure)
	}
	return cliapp.Finish(c, struct {
		output.Outcome
		*audit.Report
	}{output.OutcomeOf(failure), report}, failure, func(out *output.Console) {
		printAudit(out, report, c.Bool("verbose"))
	})
}

func optionalFloat(c *cli.Context, flag string) *float64 {
	if !c.IsSet(flag) {
		return nil
	}
	return new(c.Float64(flag))
}

func printAudit(out *output.Console, r *audit.Report, all bool) {
	checks := r.Shortfalls()
	if all {
		checks = r.Results
	}
	printFindings(out, r.Findings)
	printChecks(out, checks)
	if len(r.Findings)+len(checks) > 0 {
		out.Printf("\n")
	}
	summary := output.Count(len(r.Findings), "finding") + " in " + output.Count(r.Files, "agent file")
	if r.Silenced > 0 {
		summary += fmt.Sprintf(", and %d silenced", r.Silenced)
	}
	out.Printf("%s\n", summary)
	printScores(out, r.HarnessScore, r.QualityScore, r.Installed)
}

func printScores(out *output.Console, completeness, quality *float64, installed bool) {
	out.Printf("Install Completeness  %s\nQuality Probes        %s\n", percent(completeness), percent(quality))
	if !installed && completeness == nil {
		out.Printf("The agents' files are compiled without the rest of the harness, so there is no install to score.\n")
	} else if !installed {
		out.Printf("No harness is installed, so the scores are low; \"agentrig init\" installs one.\n")
	}
}

func printFindings(out *output.Console, findings lint.Findings) {
	for _, f := range findings {
		style := output.Dim
		if f.Severity == finding.SeverityError {
			style = output.Red
		}
		out.Printf("%s %s %s\n    fix: %s\n", output.Bold(fmt.Sprintf("%s:%d:", output.CleanLine(f.Path), f.Line)),
			output.CleanLine(f.Message), style("["+f.Code+"]"), output.CleanLine(f.Hint))
	}
}

func printChecks(out *output.Console, checks []audit.Result) {
	table := &output.Table{}
	for _, result := range checks {
		table.Add(checkMark(result.Score), result.ID, result.Evidence)
		if result.Fix != "" {
			table.Add("", "", "fix: "+result.Fix)
		}
	}
	out.Table(table)
}

func checkMark(score float64) output.Styled {
	switch score {
	case audit.Pass:
		return output.Green("PASS")
	case audit.Part:
		return output.Yellow("PART")
	}
	return output.Red("FAIL")
}

func percent(score *float64) output.Styled {
	if score == nil {
		return output.Dim("not measured")
	}
	style := map[audit.Band]func(string) output.Styled{
		audit.Good: output.Green, audit.Fair: output.Yellow, audit.Poor: output.Red,
	}
	return style[audit.BandOf(*score)](fmt.Sprintf("%g%%", *score))
}
