package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func pluginStatusCommand() *cli.Command {
	return &cli.Command{
		Name:  "status",
		Usage: "show in how many stored runs each plugin was installed, loaded and used",
		Description: "For a router's plugin it also shows what the environment asks for. It starts no agent;\n" +
			"\"plugin verify\" does.",
		ArgsUsage: "[PLUGIN...]",
		UsageText: "akbench plugin status\nakbench plugin status repo-instructions --json",
		Flags:     []cli.Flag{routerEnvFlag(), cliapp.JSONFlag()},
		Action:    action(runPluginStatus),
	}
}

type pluginStatus struct {
	pluginSummary
	// Problem is what would keep it from being installed.
	Problem *output.Problem `json:"problem,omitempty"`
	History plugin.Tally    `json:"history"`
	*plugin.RouterState
}

func runPluginStatus(c *cli.Context, e *env) error {
	getenv, err := routerEnv(c)
	if err != nil {
		return err
	}
	plugins, err := chosenPlugins(c, e)
	if err != nil {
		return err
	}
	tallies, err := tallyPlugins(c, e)
	if err != nil {
		return err
	}
	var result struct {
		Plugins []pluginStatus `json:"plugins"`
	}
	for _, d := range plugins {
		status := pluginStatus{pluginSummary: summarizePlugin(d), History: tallies[d.UID()]}
		if err := plugin.Check(e.project, d); err != nil {
			status.Problem = output.ProblemOf(err)
		}
		if d.InRouter() {
			status.RouterState = new(plugin.Observe(d, getenv, nil))
		}
		result.Plugins = append(result.Plugins, status)
	}
	return cliapp.Render(c, result, func(out *output.Console) {
		for _, status := range result.Plugins {
			status.print(out)
		}
	})
}

func (s pluginStatus) print(out *output.Console) {
	out.Printf("%s (%s)\n", output.Bold(s.ID+"@"+s.Version), s.Type)
	if s.Problem != nil {
		out.Printf("  %s %s; %s\n", output.Yellow("cannot be installed:"), s.Problem.Message, s.Problem.Hint)
	}
	if s.RouterState != nil {
		printRouterState(out, s.RouterState)
	}
	if s.History.Runs == 0 {
		out.Printf("  no stored run has it switched on\n")
		return
	}
	var table output.Table
	row := func(state string, count plugin.Count) {
		runs := fmt.Sprintf("%d of %s", count.Runs, output.Count(s.History.Runs, "run"))
		if count.Evidence.Answer == record.Unknown {
			runs = string(record.Unknown)
		}
		table.Add("  "+state, runs, count.Evidence.Detail)
	}
	row("installed", s.History.Installed)
	row("loaded", s.History.Loaded)
	row("used", s.History.Used)
	out.Table(&table)
}

// tallyPlugins sums up the history by each plugin's id@version.
func tallyPlugins(c *cli.Context, e *env) (plugin.Tallies, error) {
	store, err := e.history(c)
	if errors.Is(err, history.ErrNoHistory) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	tallies := plugin.Tallies{}
	for run, err := range store.Runs.Records(c.Context, history.Filter{}) {
		if err != nil {
			return nil, err
		}
		tallies.Add(run.Run)
	}
	return tallies, nil
}

func routerEnvFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "env", Usage: "for a router's plugin, request `NAME=VALUE` over the environment (repeatable)",
	}
}

// routerEnv returns the environment with --env laid over it.
func routerEnv(c *cli.Context) (func(string) string, error) {
	given, err := pairs(c, "env")
	return func(name string) string {
		if value, ok := given[name]; ok {
			return value
		}
		return os.Getenv(name)
	}, err
}

func printRouterState(out *output.Console, state *plugin.RouterState) {
	out.Printf("  in the pipeline: %s; switched on: %s\n  %s: %s\n", yesNo(state.InPipeline), yesNo(state.Enabled),
		state.Status, state.Note)
	shown := func(value any) any {
		if value == nil {
			return "-"
		}
		return value
	}
	table, rows := output.NewTable("  VARIABLE", "REQUESTED", "EFFECTIVE", "STATUS"), 0
	for _, v := range state.Variables {
		if v.IsSet && v.Requested == nil {
			v.Requested = "(set)"
		}
		if v.IsSet || v.Effective != nil {
			table.Add("  "+v.Name, shown(v.Requested), shown(v.Effective), v.Status)
			rows++
		}
	}
	if rows > 0 {
		out.Table(table)
	}
}
