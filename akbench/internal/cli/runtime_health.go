package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func runtimeHealthCommand() *cli.Command {
	return &cli.Command{
		Name:      "health",
		Usage:     "ask a runtime whether it is ready; exit 1 if it is not",
		ArgsUsage: "RUNTIME",
		UsageText: "akbench runtime health ollama",
		Flags:     runtimeFlags(),
		Action:    withRuntime(runRuntimeHealth),
	}
}

type runtimeHealth struct {
	output.Outcome
	runtimeHeader
	modelserver.Health
}

func checkHealth(c *cli.Context, lease *modelserver.Lease) runtimeHealth {
	health := lease.Health(c.Context)
	var failure error
	if !health.Healthy {
		failure = lease.Unhealthy(health)
	}
	return runtimeHealth{output.OutcomeOf(failure), headerOf(lease), health}
}

func (h runtimeHealth) print(out *output.Console) {
	if h.Healthy {
		out.Printf("%s is %s at %s (%.0f ms)\n", h.Runtime, output.Green("healthy"), h.BaseURL, h.LatencySeconds*1000)
	} else {
		out.Printf("%s is %s: %s\n%s\n", h.Runtime, output.Red("down"), h.Detail, output.Dim(h.Error.Hint))
	}
}

func runRuntimeHealth(c *cli.Context, lease *modelserver.Lease) error {
	health := checkHealth(c, lease)
	return failUnless(health.OK, cliapp.Render(c, health, health.print))
}
