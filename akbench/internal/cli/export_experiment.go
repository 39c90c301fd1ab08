package cli

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/report"
	"github.com/rigkit-dev/rigkit/akbench/internal/report/export"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func exportExperimentCommand() *cli.Command {
	return &cli.Command{
		Name:      "experiment",
		Usage:     "write one experiment out, screened for secrets",
		ArgsUsage: "UID",
		Description: "The agent's steps quote the prompt and the changes, so --no-prompts and --no-diffs " +
			"withhold them too.",
		UsageText: `akbench export experiment controls
akbench export experiment controls --format markdown --output out
akbench export experiment controls --include-artifacts --no-traces`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{
				Name: "format", Aliases: []string{"f"}, DefaultText: "all but swe-bench",
				Usage: "write this `FORMAT`: json, csv, html, markdown or swe-bench (repeatable)",
			},
			outputFlag("reports/exports"),
			&cli.BoolFlag{Name: "no-prompts", Usage: "withhold the tasks' prompts"},
			&cli.BoolFlag{Name: "no-diffs", Usage: "withhold the agents' changes"},
			&cli.BoolFlag{Name: "no-traces", Usage: "withhold the agents' steps and logs, and the tests' output"},
			&cli.BoolFlag{Name: "include-artifacts", Usage: "also copy each run's files"},
			cliapp.JSONFlag(),
		},
		Action: action(runExportExperiment),
	}
}

func runExportExperiment(c *cli.Context, e *env) (err error) {
	options := export.Options{Artifacts: c.Bool("include-artifacts")}
	if options.Formats, err = export.ParseFormats(c.StringSlice("format")); err != nil {
		return err
	}
	if options.Dir, err = outputDir(c, exportsDir(e)); err != nil {
		return err
	}
	withheld := slices.DeleteFunc([]report.ContentKind{report.Prompts, report.Diffs, report.Traces},
		func(m report.ContentKind) bool { return !c.Bool("no-" + string(m)) })
	result, err := writeExport(c, e, c.Args().First(), options, withheld...)
	if err != nil {
		return err
	}
	return cliapp.Render(c, result, func(out *output.Console) {
		var table output.Table
		for _, file := range result.Files {
			table.Add(file.Format, file.Path)
		}
		for _, material := range result.Withheld {
			table.Add(output.Dim("withheld"), material)
		}
		for _, kind := range slices.Sorted(maps.Keys(result.Redactions)) {
			table.Add(output.Yellow("redacted"), kind+", "+output.Count(result.Redactions[kind], "time"))
		}
		out.Table(&table)
		for _, warning := range result.Warnings {
			out.Warnf("%s", warning)
		}
	})
}

func exportsDir(e *env) string { return filepath.Join(e.project.Paths.Reports, "exports") }

func writeExport(
	c *cli.Context, e *env, ref string, options export.Options, withheld ...report.ContentKind,
) (*export.Result, error) {
	site, done, err := openSite(c, e, withheld...)
	if err != nil {
		return nil, err
	}
	defer done()
	return export.Write(c.Context, site.Reader, ref, options)
}
