package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func descriptorShowCommand() *cli.Command {
	return &cli.Command{
		Name:  "show",
		Usage: "print a descriptor with its defaults filled in",
		Description: "REF is id@version, or id for the newest version. --kind is needed only where two kinds " +
			"share an id.",
		ArgsUsage: "REF",
		UsageText: "akbench descriptor show bug_fix\nakbench descriptor show claude-code@1.0.0 --kind agent",
		Flags:     []cli.Flag{kindFlag(), cliapp.JSONFlag()},
		Action:    action(runDescriptorShow),
	}
}

func runDescriptorShow(c *cli.Context, e *env) error {
	kinds, err := chosenKinds(c)
	if err != nil {
		return err
	}
	registry, err := e.registry()
	if err != nil {
		return err
	}
	kind, d, err := registry.Find(kinds, c.Args().First())
	if err != nil {
		return err
	}
	result := struct {
		descriptorSummary
		Descriptor descriptor.Document `json:"descriptor"`
	}{summarizeDescriptor(kind, d), d}
	text, err := asYAML(d)
	if err != nil {
		return err
	}
	return cliapp.Render(c, result, func(out *output.Console) {
		out.Printf("%s\n%s\n%s", output.Dim("# "+e.project.Rel(result.Path)), output.Dim("# "+result.Digest), text)
	})
}
