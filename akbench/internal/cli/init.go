package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/project/bundled"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:  "init",
		Usage: "create a project that works at once, or add what one lacks",
		Description: "Writes the configuration, the descriptors, the JSON Schemas and the history, and in a project\n" +
			"with no tasks also example tasks and experiments. It overwrites none of your files.",
		UsageText: "akbench init\nakbench init --project-root bench --no-examples",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "force-config", Usage: "replace the configuration, after a backup"},
			&cli.BoolFlag{Name: "no-config", Usage: "write no configuration"},
			&cli.BoolFlag{Name: "no-migrate", Usage: "do not create the history"},
			&cli.BoolFlag{Name: "no-examples", Usage: "leave out the example tasks and experiments"},
			cliapp.JSONFlag(),
		},
		Action: action(runInit),
	}
}

func runInit(c *cli.Context, e *env) error {
	options := bundled.Options{
		NoConfig: c.Bool("no-config"), ForceConfig: c.Bool("force-config"), NoExamples: c.Bool("no-examples"),
	}
	if options.NoConfig && options.ForceConfig {
		return contradiction("--no-config", "--force-config")
	}
	report, err := installBundled(e, options)
	if err != nil {
		return err
	}
	result := struct {
		OK   bool   `json:"ok"`
		Root string `json:"project_root"`
		*bundled.Report
		Database string `json:"database,omitempty"`
	}{OK: true, Root: e.project.Root, Report: report}
	if !c.Bool("no-migrate") {
		store, err := e.createHistory(c)
		if err != nil {
			return err
		}
		result.Database = store.Location().String()
	}

	return cliapp.Render(c, result, func(out *output.Console) {
		out.Printf("%s %s\n", output.Green("Project ready in"), result.Root)
		var table output.Table
		switch {
		case report.ConfigBackup != "":
			table.Add("  configuration",
				e.project.Rel(report.ConfigPath)+", replaced; the old one is "+e.project.Rel(report.ConfigBackup))
		case !options.NoConfig:
			table.Add("  configuration", e.project.Rel(report.ConfigPath))
		}
		if result.Database != "" {
			table.Add("  history", e.project.Rel(result.Database))
		}
		table.Add("  added", output.Count(report.Descriptors, "descriptor")+", "+output.Count(report.Tasks, "task"))
		out.Table(&table)
		out.Printf("\nNext: \"akbench doctor\" checks this machine, and \"akbench dataset list\" shows the tasks.\n")
	})
}

// installBundled gives the project the bundled files that it lacks, and this version's schemas.
func installBundled(e *env, options bundled.Options) (*bundled.Report, error) {
	report, err := bundled.Install(e.project, options)
	if err != nil {
		return nil, err
	}
	return report, bundled.WriteSchemas(e.project.Path(project.SchemasDir))
}
