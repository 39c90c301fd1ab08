package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/report"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// conclusion is what an experiment's run ends with.
type conclusion struct {
	*analysis.Result
	Report string `json:"report"`
}

// conclude compares a stored experiment's variants and writes its report.
func conclude(c *cli.Context, e *env, ref string) (*conclusion, error) {
	site, done, err := openSite(c, e)
	if err != nil {
		return nil, err
	}
	defer done()
	experiment, err := site.Experiment(c.Context, ref)
	if err != nil {
		return nil, err
	}
	path, err := site.WriteExperiment(c.Context, experiment)
	return &conclusion{experiment.Result, path}, err
}

func (c *conclusion) print(out *output.Console) {
	printResult(out, c.Result)
	out.Printf("\nReport: %s\n", c.Report)
}

// openSite returns the project's reports, read with progress shown until done is called.
func openSite(c *cli.Context, e *env, withheld ...report.ContentKind) (_ *report.Site, done func(), _ error) {
	store, err := e.history(c)
	if err != nil {
		return nil, nil, err
	}
	reader := report.NewReader(store, redact.ForOutput(), withheld...)
	progress, runs := e.console.Progress(), 0
	reader.OnRun = func() {
		runs++
		progress.Update(runs, 0, "runs read")
	}
	return &report.Site{Reader: reader, Dir: e.project.Paths.Reports}, progress.Done, nil
}

func printResult(out *output.Console, r *analysis.Result) {
	out.Printf("%s\n", output.Bold(output.CleanLine(r.Answer)))
	if len(r.Parts) > 0 {
		out.Printf("\n")
		printParts(out, r)
	} else {
		for _, t := range r.Tables() {
			out.Printf("\n%s\n", output.Bold(output.CleanLine(t.Title)))
			printTable(out, t)
		}
	}
	if len(r.Warnings) > 0 {
		out.Printf("\n")
	}
	for _, warning := range r.Warnings {
		out.Printf("%s %s\n", output.Yellow("warning:"), output.CleanLine(warning))
	}
}

func printTable(out *output.Console, t analysis.Table) {
	table := output.NewTable(t.Header...)
	for _, row := range t.Rows {
		cells := make([]any, len(row))
		for i, text := range row {
			cells[i] = text
			if t.Header[i] == "verdict" {
				cells[i] = styleVerdict(stats.Verdict(text))
			}
		}
		table.Add(cells...)
	}
	out.Table(table)
}

func styleVerdict(v stats.Verdict) any {
	switch v {
	case stats.Better, stats.Equivalent:
		return output.Green(string(v))
	case stats.Worse:
		return output.Red(string(v))
	case analysis.Unverified:
		return output.Yellow(string(v))
	default:
		return v
	}
}
