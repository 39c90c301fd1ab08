package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func experimentValidateCommand() *cli.Command {
	return &cli.Command{
		Name:      "validate",
		Usage:     "check experiment files, or folders of them; exit 1 if any could not run",
		ArgsUsage: "[PATH...]",
		UsageText: `akbench experiment validate
akbench experiment validate configs/experiments/controls.yaml`,
		Flags:  []cli.Flag{cliapp.JSONFlag()},
		Action: action(runExperimentValidate),
	}
}

func runExperimentValidate(c *cli.Context, e *env) error {
	checked, err := checkExperiments(e, c.Args().Slice())
	if err != nil {
		return err
	}
	var failure error
	if slices.ContainsFunc(checked, func(x checkedExperiment) bool { return !x.Findings.Valid() }) {
		failure = errInvalidExperiments()
	}
	document := struct {
		output.Outcome
		Experiments []checkedExperiment `json:"experiments"`
	}{output.OutcomeOf(failure), checked}
	return cliapp.Finish(c, document, failure, func(out *output.Console) {
		if len(checked) == 0 {
			out.Printf("There are no experiment files.\n")
		}
		for _, x := range checked {
			if x.Findings.Valid() {
				out.Printf("%s   %s: %s\n", output.Green("valid"), e.project.Rel(x.Path), output.Count(x.Runs, "run"))
			} else {
				out.Printf("%s %s\n", output.Red("invalid"), e.project.Rel(x.Path))
			}
			printFindings(out, x.Findings)
		}
	})
}

func errInvalidExperiments() error {
	return exitcode.New("invalid_experiment", "not every experiment is valid").WithHint("follow the hint of each finding")
}

// checkedExperiment is the outcome of planning one file.
type checkedExperiment struct {
	Path     string              `json:"path"`
	UID      string              `json:"experiment_uid"`
	Title    string              `json:"title"`
	Type     string              `json:"type"`
	Tasks    int                 `json:"task_count"`
	Variants int                 `json:"variant_count"`
	Runs     int                 `json:"run_count"`
	Validity string              `json:"validity"`
	Findings experiment.Findings `json:"findings"`
}

func summarizePlan(p *bind.Plan) checkedExperiment {
	f := p.File
	return checkedExperiment{
		f.File, f.UID(), f.Title, f.Type, len(p.Tasks), len(p.Variants), p.Matrix().Runs(),
		p.Findings.Validity(), p.Findings,
	}
}

// checkExperiments plans each file that the arguments name, or each of the project's.
func checkExperiments(e *env, args []string) (checked []checkedExperiment, err error) {
	paths, err := e.experimentPaths(args)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		file, err := experiment.Load(path)
		if err != nil {
			findings := experiment.Unreadable(err)
			checked = append(checked, checkedExperiment{Path: path, Validity: findings.Validity(), Findings: findings})
			continue
		}
		plan, err := e.plan(file)
		if err != nil {
			return nil, err
		}
		checked = append(checked, summarizePlan(plan))
	}
	return checked, nil
}

func printFindings(out *output.Console, findings experiment.Findings) {
	for _, f := range findings {
		severity := output.Yellow("warning")
		if f.Severity == finding.SeverityError {
			severity = output.Red("error")
		}
		out.Printf("  %s %s, line %d: %s\n    %s\n", severity, f.Code, f.Line, f.Message, output.Dim(f.Hint))
	}
}
