package cli

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/scaffold"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func experimentNewCommand() *cli.Command {
	return &cli.Command{
		Name:      "new",
		Usage:     "write an experiment and the descriptors that it needs, and show its plan",
		ArgsUsage: "[ID]",
		Description: "Every agent runs with each plugin off and on. The baseline is the first agent, without plugins.\n" +
			"A plugin's TYPE is instructions, skills, mcp, agentrig, rigmode or memory; without a PATH, it is what\n" +
			"each task's repository ships. PATH#REF is PATH as it is at a git revision.\n" +
			"With --compare, each version is an arm, and the first is the baseline.\n" +
			"With --ablate, each section, rule, skill, server or mode is a factor of a screening design.",
		UsageText: `akbench experiment new --agent noop --agent reference
akbench experiment new sizes --agent claude-code:haiku --agent claude-code:sonnet --difficulty hard
akbench experiment new notes --agent codex --plugin instructions:../service/AGENTS.md
akbench experiment new edit --agent codex --compare instructions:../service#main --compare instructions:../service
akbench experiment new parts --agent codex --ablate instructions:../service/AGENTS.md`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{
				Name: "agent", Aliases: []string{"a"}, Required: true, Usage: "compare `AGENT[:MODEL]` (repeatable)",
			},
			&cli.StringSliceFlag{
				Name: "plugin", Usage: "switch `TYPE:PATH`, or a declared plugin, off and on (repeatable)",
			},
			&cli.StringSliceFlag{
				Name:  "compare",
				Usage: "make an arm of the version `TYPE:PATH[#REF]`, or of a declared plugin (repeatable)",
			},
			&cli.StringFlag{Name: "ablate", Usage: "split `TYPE:PATH` into parts, and measure what each one does"},
			&cli.StringSliceFlag{Name: "pin", Usage: "with --ablate, keep `PART` in every variant (repeatable)"},
			&cli.IntFlag{
				Name: "groups", Usage: "with --ablate, join neighbouring parts until there are at most `N`",
				DefaultText: strconv.Itoa(scaffold.DefaultGroups),
			},
			&cli.BoolFlag{Name: "mirror", Usage: "with --ablate, separate interactions, in twice the runs"},
			&cli.StringFlag{
				Name: "draft-checks", Usage: "with --ablate, have `AGENT[:MODEL]` draft behaviour checks for you to read",
			},
			&cli.StringSliceFlag{Name: "checks", Usage: "judge the checks of `EVALUATOR` on every run (repeatable)"},
			&cli.StringFlag{Name: "runtime", Usage: "reach the models through `RUNTIME`"},
			categoryFilterFlag(),
			difficultyFilterFlag(),
			taskFilterFlag(),
			&cli.BoolFlag{
				Name: "all-tasks", Usage: "keep the tasks on which all earlier runs ended alike; a margin does so too",
			},
			&cli.IntFlag{Name: "sample", Usage: "draw `N` of the tasks at random", DefaultText: "all"},
			&cli.Float64Flag{
				Name:        "margin",
				Usage:       "set out to show that no variant is more than `POINTS` worse; 0 looks only for a difference",
				DefaultText: "10 with --compare or --ablate",
			},
			&cli.BoolFlag{Name: "full", Usage: "run every cell, even once the answer is in"},
			&cli.IntFlag{
				Name: "repetitions", Usage: "run each task `N` times in each variant",
				DefaultText: "3, or 1 with --ablate",
			},
			&cli.IntFlag{Name: "concurrency", Value: 2, Usage: "run `N` cells at a time"},
			&cli.Float64Flag{Name: "timeout", Usage: "stop an agent after `SECONDS`", DefaultText: "1800"},
			&cli.BoolFlag{Name: "force", Usage: "replace the experiment's file, after a backup"},
			cliapp.JSONFlag(),
		},
		Action: action(runExperimentNew),
	}
}

func runExperimentNew(c *cli.Context, e *env) error {
	timeout, err := timeLimit(c, "timeout")
	if err := cmp.Or(err, checkRange(c, "repetitions", experiment.MaxRepetitions),
		checkRange(c, "sample", experiment.MaxRuns), checkRange(c, "groups", experiment.MaxScreened),
		checkRange(c, "concurrency", experiment.MaxConcurrency)); err != nil {
		return err
	}
	request := scaffold.Request{
		ID: c.Args().First(), Agents: c.StringSlice("agent"), Plugins: c.StringSlice("plugin"),
		Compare: c.StringSlice("compare"), Runtime: c.String("runtime"),
		Filters:     taskFilters(c),
		Repetitions: c.Int("repetitions"), Concurrency: c.Int("concurrency"), TimeoutSeconds: timeout.Seconds(),
		Sample: c.Int("sample"), Margin: optionalFloat(c, "margin"), Full: c.Bool("full"), Replace: c.Bool("force"),
		AllTasks: c.Bool("all-tasks"), Checks: c.StringSlice("checks"),
		Ablate: scaffold.Ablation{
			Plugin: c.String("ablate"), Pin: c.StringSlice("pin"), Groups: c.Int("groups"), Mirror: c.Bool("mirror"),
			Drafter: c.String("draft-checks"),
		},
	}
	registry, registryErr := e.registry()
	tasks, tasksErr := e.tasks()
	if err := cmp.Or(registryErr, tasksErr); err != nil {
		return err
	}
	request.History, _ = e.history(c) // the plan says why there is none
	draft, err := scaffold.Compose(c.Context, request, e.project, registry, tasks)
	if err != nil {
		return err
	}
	if drafter := request.Ablate.Drafter; drafter != "" {
		runner, err := e.runner(c)
		if err != nil {
			return err
		}
		e.console.Notef("asking %s to draft behaviour checks", output.CleanLine(drafter))
		if err := draft.DraftChecks(c.Context, runner, tasks); err != nil {
			return err
		}
	}
	if err := draft.Save(); err != nil {
		return err
	}
	view, err := viewPlan(c, e, draft.Plan)
	if err != nil {
		return err
	}
	document := struct {
		*planView
		Written []string          `json:"written"`
		Drafted *scaffold.Drafted `json:"drafted_checks,omitempty"`
	}{view, draft.Written, draft.Drafted}
	return cliapp.Render(c, document, func(out *output.Console) {
		view.print(out, false)
		out.Printf("\n")
		for _, path := range draft.Written {
			out.Printf("Wrote %s\n", e.project.Rel(path))
		}
		if draft.Drafted != nil {
			printDrafted(out, draft.Drafted, e.project.Rel(draft.Drafted.File))
		}
		out.Printf("Next: akbench experiment run %s --store", draft.ID)
		if margin := draft.Plan.File.Decision.Margin; margin > 0 && len(draft.Plan.Parts) == 0 {
			out.Printf(" --within %g", margin)
		}
		out.Printf("\n")
	})
}

func printDrafted(out *output.Console, d *scaffold.Drafted, file string) {
	out.Printf("\nA model wrote %s. Cost: %s. Read %s before you run the experiment.\n",
		output.Count(len(d.Checks), "check"), metrics.Format("usd", d.CostUSD), file)
	if len(d.Unchecked) > 0 {
		out.Printf("No check for: %s\n", strings.Join(d.Unchecked, ", "))
	}
	for _, problem := range d.LeftOut {
		out.Printf("Left out: %s\n", output.CleanLine(problem))
	}
}

func categoryFilterFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "category", Usage: "take only the tasks of `CATEGORY` (repeatable)"}
}

func difficultyFilterFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "difficulty", Usage: "take only the tasks of `DIFFICULTY` (repeatable)"}
}

func taskFilterFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "task", Usage: "take only the tasks that match `ID`, which may hold * (repeatable)"}
}

// taskFilters reads those three flags.
func taskFilters(c *cli.Context) experiment.Filters {
	filters := experiment.Filters{Categories: c.StringSlice("category"), TaskIDs: c.StringSlice("task")}
	for _, difficulty := range c.StringSlice("difficulty") {
		filters.Difficulties = append(filters.Difficulties, descriptor.Difficulty(difficulty))
	}
	return filters
}
