package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func descriptorValidateCommand() *cli.Command {
	return &cli.Command{
		Name:      "validate",
		Usage:     "check every descriptor file; exit 1 if any is invalid",
		UsageText: "akbench descriptor validate\nakbench descriptor validate --kind plugin --json",
		Flags:     []cli.Flag{kindFlag(), cliapp.JSONFlag()},
		Action:    action(runDescriptorValidate),
	}
}

type descriptorFileCheck struct {
	Path  string          `json:"path"`
	Kind  descriptor.Kind `json:"kind"`
	OK    bool            `json:"ok"`
	Error *output.Problem `json:"error,omitempty"`
}

func runDescriptorValidate(c *cli.Context, e *env) error {
	kinds, err := chosenKinds(c)
	if err != nil {
		return err
	}
	if err := e.project.Need(e.project.Paths.Descriptors); err != nil {
		return err
	}
	var result struct {
		output.Outcome
		Invalid int                   `json:"invalid"`
		Files   []descriptorFileCheck `json:"files"`
	}
	_, files := descriptor.Scan(e.project.Paths.Descriptors)
	for _, file := range files {
		if !slices.Contains(kinds, file.Kind) {
			continue
		}
		check := descriptorFileCheck{Path: file.Path, Kind: file.Kind, OK: file.Err == nil}
		if !check.OK {
			check.Error = output.ProblemOf(file.Err)
			result.Invalid++
		}
		result.Files = append(result.Files, check)
	}
	var failure error
	if result.Invalid > 0 {
		failure = exitcode.New("invalid_descriptor", "found %s", output.Count(result.Invalid, "invalid file")).
			WithHint("follow the hint of each")
	}
	result.Outcome = output.OutcomeOf(failure)
	return cliapp.Finish(c, result, failure, func(out *output.Console) {
		for _, file := range result.Files {
			if !file.OK {
				printProblem(out, e.project.Root, file.Error)
			}
		}
		out.Printf("%d of %s valid\n", len(result.Files)-result.Invalid, output.Count(len(result.Files), "file"))
	})
}
