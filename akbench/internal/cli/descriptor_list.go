package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func descriptorListCommand() *cli.Command {
	return &cli.Command{
		Name:      "list",
		Usage:     "list the descriptors",
		UsageText: "akbench descriptor list\nakbench descriptor list --kind agent",
		Flags:     []cli.Flag{kindFlag(), cliapp.JSONFlag()},
		Action:    action(runDescriptorList),
	}
}

type descriptorSummary struct {
	Kind    descriptor.Kind `json:"kind"`
	ID      string          `json:"id"`
	Version string          `json:"version"`
	Title   string          `json:"title"`
	Digest  string          `json:"digest"`
	Path    string          `json:"path"`
}

func summarizeDescriptor(kind descriptor.Kind, d descriptor.Document) descriptorSummary {
	h := d.Head()
	return descriptorSummary{kind, h.ID, h.Version, h.Title, descriptor.Digest(d), h.File}
}

func runDescriptorList(c *cli.Context, e *env) error {
	kinds, err := chosenKinds(c)
	if err != nil {
		return err
	}
	registry, err := e.registry()
	if err != nil {
		return err
	}
	var result struct {
		Descriptors []descriptorSummary `json:"descriptors"`
	}
	for _, kind := range kinds {
		for _, d := range registry.All(kind) {
			result.Descriptors = append(result.Descriptors, summarizeDescriptor(kind, d))
		}
	}
	return cliapp.Render(c, result, func(out *output.Console) {
		table := output.NewTable("KIND", "ID", "VERSION", "TITLE")
		for _, d := range result.Descriptors {
			table.Add(d.Kind, d.ID, d.Version, d.Title)
		}
		out.Table(table)
	})
}

func kindFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "kind", Aliases: []string{"k"},
		Usage: "only this `KIND`: agent, runtime, plugin, model, category, evaluator, dimension, metric or environment",
	}
}

func chosenKinds(c *cli.Context) ([]descriptor.Kind, error) {
	if !c.IsSet("kind") {
		return descriptor.Kinds(), nil
	}
	kind, err := descriptor.ParseKind(c.String("kind"))
	return []descriptor.Kind{kind}, err
}
