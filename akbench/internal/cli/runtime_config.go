package cli

import (
	"cmp"
	"maps"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func runtimeConfigCommand() *cli.Command {
	return &cli.Command{
		Name:  "config",
		Usage: "compare a runtime's requested and effective settings; exit 1 on a mismatch",
		Description: "Requested settings come from the runtime's and the model's descriptors, and from --expect.\n" +
			"Effective ones are read from the server. Ollama loads the model to tell its context window.",
		ArgsUsage: "RUNTIME",
		UsageText: "akbench runtime config ollama --model qwen3:8b\nakbench runtime config ollama --model qwen3:8b " +
			"--expect context_window=65536",
		Flags: runtimeFlags(
			&cli.StringSliceFlag{Name: "expect", Usage: "request a setting, as `NAME=VALUE`; may be repeated"},
			&cli.StringFlag{
				Name:  "config-file",
				Usage: "read effective settings from this JSON `FILE`, for a server that does not tell them",
			},
		),
		Action: withRuntime(runRuntimeConfig),
	}
}

type runtimeConfig struct {
	output.Outcome
	runtimeHeader
	*record.RuntimeConfig
}

func runRuntimeConfig(c *cli.Context, lease *modelserver.Lease) error {
	triad, err := lease.Config(c.Context)
	if err != nil {
		return err
	}
	result := runtimeConfig{output.OutcomeOf(lease.Problem(triad)), headerOf(lease), triad}
	return failUnless(result.OK, cliapp.Render(c, result, result.print))
}

func (r runtimeConfig) print(out *output.Console) {
	requested, effective := r.Requested, modelserver.Flatten(r.Effective)
	all := maps.Clone(effective)
	maps.Copy(all, requested)
	table := output.NewTable("SETTING", "REQUESTED", "EFFECTIVE", "")
	for _, path := range slices.Sorted(maps.Keys(all)) {
		var mark any = ""
		if slices.Contains(r.Observed.Mismatches, path) {
			mark = output.Red("mismatch")
		} else if slices.Contains(r.Observed.Unconfirmed, path) {
			mark = output.Yellow("unconfirmed")
		}
		table.Add(path, cmp.Or(modelserver.Text(requested[path]), "-"),
			cmp.Or(modelserver.Text(effective[path]), "-"), mark)
	}
	if len(all) > 0 {
		out.Table(table)
		out.Printf("\n")
	}

	var observed output.Table
	if r.Observed.Protocols != nil {
		observed.Add("served models", commaList(r.Observed.ServedModels))
		observed.Add("protocols", commaList(r.Observed.Protocols))
	}
	observed.Add("status", output.Bold(r.Status))
	for _, note := range r.Notes {
		observed.Add("", note)
	}
	if r.Error != nil {
		observed.Add("", output.Dim(r.Error.Hint))
	}
	out.Table(&observed)
}
