package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func pluginListCommand() *cli.Command {
	return &cli.Command{
		Name:      "list",
		Usage:     "list the plugins",
		UsageText: "akbench plugin list",
		Flags:     []cli.Flag{cliapp.JSONFlag()},
		Action:    action(runPluginList),
	}
}

type pluginSummary struct {
	ID       string `json:"id"`
	Version  string `json:"version"`
	Title    string `json:"title"`
	Type     string `json:"type"`
	Provider string `json:"provider,omitempty"`
	Path     string `json:"path,omitempty"`
	InRouter bool   `json:"in_router"`
}

func summarizePlugin(d *descriptor.Plugin) pluginSummary {
	return pluginSummary{d.ID, d.Version, d.Title, d.Type, d.Provider, d.Path, d.InRouter()}
}

func runPluginList(c *cli.Context, e *env) error {
	plugins, err := chosenPlugins(c, e)
	if err != nil {
		return err
	}
	var result struct {
		Plugins []pluginSummary `json:"plugins"`
	}
	table := output.NewTable("PLUGIN", "VERSION", "TYPE", "PATH", "TITLE")
	for _, d := range plugins {
		result.Plugins = append(result.Plugins, summarizePlugin(d))
		table.Add(d.ID, d.Version, d.Type, d.Path, d.Title)
	}
	return cliapp.Render(c, result, func(out *output.Console) { out.Table(table) })
}

// chosenPlugins returns the plugins that the arguments name, or all.
func chosenPlugins(c *cli.Context, e *env) ([]*descriptor.Plugin, error) {
	registry, err := e.registry()
	if err != nil {
		return nil, err
	}
	if !c.Args().Present() {
		return registry.Plugins.All(), nil
	}
	plugins := make([]*descriptor.Plugin, c.NArg())
	for i, ref := range c.Args().Slice() {
		if plugins[i], err = registry.Plugins.Find(ref); err != nil {
			return nil, err
		}
	}
	return plugins, nil
}
