package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

func evalCommand() *cli.Command {
	return &cli.Command{
		Name:      "eval",
		Usage:     "evaluate the harness, with or without a model",
		ArgsUsage: "[PATH]",
		Description: "By default an agent attempts each scenario in a sandbox, and oracles and a judge score it. " +
			"Exits 1 if a trial fails or there is none to run. --static needs no model, and works in any repository.",
		UsageText: `agentrig eval --static --min 90
agentrig eval --static --strict --sarif agentrig.sarif
agentrig eval --scaffold
agentrig eval --scenario fix-a-bug --judge-provider codex
agentrig eval --compare --n 8`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "static", Usage: "score Install Completeness and Quality Probes, and list findings"},
			&cli.Float64Flag{Name: "min", Usage: "with --static, exit 1 if Install Completeness is below `PCT`"},
			&cli.Float64Flag{Name: "min-quality", Usage: "with --static, exit 1 if Quality Probes is below `PCT`"},
			&cli.BoolFlag{Name: "strict", Usage: "with --static, exit 1 on any finding"},
			optionalFile("sarif", "with --static, write the findings as SARIF to `FILE`, or else to stdout",
				".sarif", ".json"),
			&cli.BoolFlag{Name: "rubric", Usage: "print the axes, issue codes and scenarios"},
			&cli.BoolFlag{Name: "scaffold", Usage: "have an agent draft scenarios for this repository"},
			&cli.IntFlag{Name: "scaffold-count", Value: 2, Usage: "draft `N` scenarios"},
			&cli.BoolFlag{Name: "compare", Usage: "run with and without the harness, and say whether it helps"},
			&cli.BoolFlag{Name: "saved", Usage: "with --compare, run nothing and compare the runs tagged with --variant"},
			&cli.StringFlag{
				Name: "baseline", Value: "baseline", Usage: "with --saved, compare against the variant `NAME`",
			},
			&cli.BoolFlag{Name: "calibrate", Usage: "test the judge on the calibration set"},
			&cli.BoolFlag{Name: "report", Usage: "sum up the saved results"},
			&cli.StringFlag{
				Name: "save", Usage: "grade and save the scores in `FILE` (- for stdin), given outside agentrig",
			},
			&cli.StringFlag{Name: "scenario", Usage: "only the scenario `ID`"},
			&cli.BoolFlag{Name: "include-bundled", Usage: "also run the generic bundled scenarios"},
			&cli.StringFlag{Name: "variant", Usage: "tag the run with `NAME`; baseline runs without the harness"},
			&cli.IntFlag{
				Name:  "n",
				Usage: "run `N` trials of each scenario and arm: by default 1, or 5 with --variant or --compare",
			},
			jobsFlag(),
			&cli.Int64Flag{Name: "seed", Usage: "order the arms by `N`, and not at random"},
			&cli.StringFlag{
				Name: "producer-model", Usage: "the model `ID` that does the task, in place of developer.yml's",
			},
			&cli.StringFlag{
				Name:  "model",
				Usage: "the producer's model `ID`, if neither --producer-model nor AGENTRIG_PRODUCER_MODEL is set",
			},
			&cli.StringFlag{Name: "judge-model", Usage: "the model `ID` that judges, in place of reviewer.yml's"},
			&cli.StringFlag{
				Name: "judge-provider", Usage: "the provider `NAME` of the judge, in place of the producer's",
			},
			&cli.BoolFlag{Name: "allow-same-family", Usage: "let a model judge its own family; each result records it"},
			timeoutFlag(), allowHostFlag(),
			noSandboxFlag(),
			cliapp.JSONFlag(),
		},
		Action: runEval,
	}
}

// An evalMode is one of the jobs of eval, with the flags that bear on it.
type evalMode struct {
	flag  string
	run   func(c *cli.Context, root string) error
	takes string
}

const (
	agentFlags = " timeout allow-host no-sandbox"
	trialFlags = "scenario include-bundled variant n jobs seed producer-model model judge-model judge-provider " +
		"allow-same-family" + agentFlags
)

// evalModes ends with the default.
var evalModes = []evalMode{
	{"static", evalStatic, "min min-quality strict sarif"},
	{"rubric", evalRubric, ""},
	{"scaffold", evalScaffold, "scaffold-count producer-model model" + agentFlags},
	{"saved", evalSaved, "compare baseline scenario variant"},
	{"compare", evalCompare, trialFlags},
	{"calibrate", evalCalibrate, "jobs judge-model judge-provider" + agentFlags},
	{"report", evalReport, "scenario variant"},
	{"save", evalSave, "scenario variant producer-model judge-model allow-same-family"},
	{"", evalRun, trialFlags},
}

func (m evalMode) flags() []string { return strings.Fields(m.flag + " " + m.takes) }

func runEval(c *cli.Context) error {
	given := func(name string) bool { return c.IsSet(name) && c.Value(name) != false }
	mode := evalModes[slices.IndexFunc(evalModes, func(m evalMode) bool { return m.flag == "" || given(m.flag) })]
	for _, other := range evalModes {
		for _, flag := range other.flags() {
			switch {
			case !given(flag) || slices.Contains(mode.flags(), flag):
			case mode.flag == "":
				return exitcode.Usage("--%s needs --%s", flag, other.flag).WithHint("add --%s", other.flag)
			default:
				return exitcode.Usage("--%s does not go with --%s", flag, mode.flag).WithHint("leave one of them out")
			}
		}
	}
	root, err := rootOf(c)
	if err != nil {
		return err
	}
	return mode.run(c, root)
}
