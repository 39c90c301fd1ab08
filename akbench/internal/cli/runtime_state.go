package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func runtimeStateCommand() *cli.Command {
	return &cli.Command{
		Name:      "state",
		Usage:     "show a runtime's health, lifecycle and models; exit 1 if it is down",
		ArgsUsage: "RUNTIME",
		UsageText: "akbench runtime state llama-cpp",
		Flags:     runtimeFlags(),
		Action:    withRuntime(runRuntimeState),
	}
}

func runRuntimeState(c *cli.Context, lease *modelserver.Lease) error {
	state := struct {
		runtimeHealth
		Models  []string `json:"models"`
		Metrics bool     `json:"metrics_available"`
	}{runtimeHealth: checkHealth(c, lease)}
	if state.Healthy {
		var err error
		if state.Models, err = lease.Models(c.Context); err != nil {
			state.Outcome = output.OutcomeOf(err)
		}
		state.Metrics = lease.HasMetrics(c.Context)
	}
	return failUnless(state.OK, cliapp.Render(c, state, func(out *output.Console) {
		state.print(out)
		if !state.Healthy {
			return
		}
		var table output.Table
		table.Add("lifecycle", state.Lifecycle)
		if state.OK {
			table.Add("models", commaList(state.Models))
		} else {
			table.Add("models", output.Red(state.Error.Message))
		}
		table.Add("metrics", yesNo(state.Metrics))
		out.Table(&table)
	}))
}
