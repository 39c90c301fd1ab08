package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func runtimeModelsCommand() *cli.Command {
	return &cli.Command{
		Name:      "models",
		Usage:     "list the models that a runtime serves",
		ArgsUsage: "RUNTIME",
		UsageText: "akbench runtime models ollama",
		Flags:     runtimeFlags(),
		Action:    withRuntime(runRuntimeModels),
	}
}

func runRuntimeModels(c *cli.Context, lease *modelserver.Lease) error {
	models, err := lease.Models(c.Context)
	if err != nil {
		return err
	}
	result := struct {
		runtimeHeader
		Models []string `json:"models"`
	}{headerOf(lease), models}
	return cliapp.Render(c, result, func(out *output.Console) {
		for _, model := range models {
			out.Printf("%s\n", output.CleanLine(model))
		}
		if len(models) == 0 {
			out.Notef("%s serves no model yet", result.Runtime)
		}
	})
}
