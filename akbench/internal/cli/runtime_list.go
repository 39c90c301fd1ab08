package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func runtimeListCommand() *cli.Command {
	return &cli.Command{
		Name:      "list",
		Usage:     "list the runtimes, without contacting them",
		UsageText: "akbench runtime list",
		Flags:     []cli.Flag{cliapp.JSONFlag()},
		Action:    action(runRuntimeList),
	}
}

type runtimeSummary struct {
	ID          string                 `json:"id"`
	Version     string                 `json:"version"`
	Title       string                 `json:"title"`
	Adapter     string                 `json:"adapter"`
	Modes       []descriptor.Mode      `json:"execution_modes"`
	Lifecycles  []descriptor.Lifecycle `json:"supported_lifecycles"`
	BaseURL     string                 `json:"base_url"`
	RequiredEnv []string               `json:"required_env"`
}

func runRuntimeList(c *cli.Context, e *env) error {
	registry, err := e.registry()
	if err != nil {
		return err
	}
	var result struct {
		Runtimes []runtimeSummary `json:"runtimes"`
	}
	for _, d := range registry.Runtimes.All() {
		result.Runtimes = append(result.Runtimes, runtimeSummary{
			d.ID, d.Version, d.Title, d.Adapter, d.ExecutionModes, d.Lifecycles, d.BaseURL, d.RequiredEnv,
		})
	}
	return cliapp.Render(c, result, func(out *output.Console) {
		table := output.NewTable("RUNTIME", "ADAPTER", "LIFECYCLES", "URL", "NEEDS")
		for _, r := range result.Runtimes {
			table.Add(r.ID, r.Adapter, commaList(r.Lifecycles), r.BaseURL, commaList(r.RequiredEnv))
		}
		out.Table(table)
	})
}
