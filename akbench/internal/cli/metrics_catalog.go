package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func metricsCatalogCommand() *cli.Command {
	return &cli.Command{
		Name:      "catalog",
		Usage:     "list the metrics, and say which cannot be measured",
		UsageText: "akbench metrics catalog\nakbench metrics catalog --group efficiency --json",
		Flags:     []cli.Flag{groupFlag(), cliapp.JSONFlag()},
		Action:    action(runMetricsCatalog),
	}
}

func runMetricsCatalog(c *cli.Context, e *env) error {
	catalog, err := chosenMetrics(c, e)
	if err != nil {
		return err
	}
	result := struct {
		Metrics metrics.Set `json:"metrics"`
	}{catalog}
	return cliapp.Render(c, result, func(out *output.Console) {
		table := output.NewTable("METRIC", "GROUP", "UNIT", "MEANING")
		for _, m := range catalog {
			if m.Unavailable == "" {
				table.Add(m.ID, m.Group, m.Unit, m.Description)
			} else {
				table.Add(m.ID, m.Group, m.Unit, output.Dim("unavailable: "+m.Unavailable))
			}
		}
		out.Table(table)
	})
}

func groupFlag() cli.Flag {
	return &cli.StringFlag{Name: "group", Aliases: []string{"g"}, Usage: "only the metrics of this `GROUP`"}
}

// chosenMetrics returns the built-in metrics and the project's own, narrowed by --group.
func chosenMetrics(c *cli.Context, e *env) (metrics.Set, error) {
	catalog := metrics.Catalog()
	if e.project.Need(e.project.Paths.Descriptors) == nil {
		registry, err := e.registry()
		if err != nil {
			return nil, err
		}
		catalog = catalog.WithDeclared(registry.Metrics.All())
	}
	if c.IsSet("group") {
		return catalog.Group(c.String("group"))
	}
	return catalog, nil
}
