package cli

import (
	"cmp"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/report"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func reportAllCommand() *cli.Command {
	return reportCommand(&cli.Command{
		Name:      "all",
		Usage:     "write the page of every experiment and task, and an index",
		UsageText: "akbench report all\nakbench report all --output site",
	}, func(c *cli.Context, site *report.Site) (string, error) {
		return site.WriteAll(c.Context)
	})
}

func reportExperimentCommand() *cli.Command {
	return reportCommand(&cli.Command{
		Name:      "experiment",
		Usage:     "write one experiment's page",
		ArgsUsage: "UID",
		UsageText: "akbench report experiment controls",
	}, func(c *cli.Context, site *report.Site) (string, error) {
		experiment, err := site.Experiment(c.Context, c.Args().First())
		if err != nil {
			return "", err
		}
		return site.WriteExperiment(c.Context, experiment)
	})
}

func reportTaskCommand() *cli.Command {
	return reportCommand(&cli.Command{
		Name:      "task",
		Usage:     "write one task's page, with its runs in every experiment",
		ArgsUsage: "UID",
		UsageText: "akbench report task invoice-split-001",
	}, func(c *cli.Context, site *report.Site) (string, error) {
		return site.WriteTask(c.Context, c.Args().First())
	})
}

// reportCommand completes a command whose write returns the page to open.
func reportCommand(command *cli.Command, write func(*cli.Context, *report.Site) (string, error)) *cli.Command {
	command.Flags = []cli.Flag{outputFlag("reports"), cliapp.JSONFlag()}
	command.Action = action(func(c *cli.Context, e *env) error {
		site, done, err := openSite(c, e)
		if err != nil {
			return err
		}
		defer done()
		if site.Dir, err = outputDir(c, site.Dir); err != nil {
			return err
		}
		site.DigestOnDisk = task.DigestsOnDisk(e.project.Root, e.project.Paths.Datasets)
		path, err := write(c, site)
		if err != nil {
			return err
		}
		done()
		result := struct {
			OK   bool   `json:"ok"`
			Path string `json:"path"`
		}{true, path}
		return cliapp.Render(c, result, func(out *output.Console) { out.Printf("Report: %s\n", path) })
	})
	return command
}

func outputFlag(defaultText string) cli.Flag {
	return &cli.StringFlag{
		Name: "output", Aliases: []string{"o"}, Usage: "write into the folder `DIR`", DefaultText: defaultText,
	}
}

func outputDir(c *cli.Context, fallback string) (string, error) {
	return filepath.Abs(cmp.Or(c.String("output"), fallback))
}
