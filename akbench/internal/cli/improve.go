package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/scaffold"
	"github.com/rigkit-dev/rigkit/akbench/internal/improve"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

func improveCommand() *cli.Command {
	return &cli.Command{
		Name:      "improve",
		Usage:     "look for better instructions, test them once on sealed tasks, and write a patch",
		ArgsUsage: "TYPE:PATH",
		Description: "TYPE is instructions, skills, mcp, agentrig or rigmode. The files at PATH are only read.\n" +
			"The answer is better, as good and cheaper, or not shown, and each exits 0. Only the first two give a patch.\n" +
			"After an interrupt, the same command goes on.",
		UsageText: `akbench improve instructions:../service/AGENTS.md --agent claude-code --max-cost 400 --dry-run
akbench improve agentrig:../service --agent claude-code:haiku --proposer claude-code:opus --max-cost 400`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "agent", Aliases: []string{"a"}, Required: true, Usage: "improve it for `AGENT[:MODEL]`"},
			&cli.Float64Flag{
				Name: "max-cost", Required: true, Usage: "spend at most `USD` on the attempt", DefaultText: "none",
			},
			&cli.StringFlag{Name: "proposer", Usage: "have `AGENT[:MODEL]` propose edits from the failed runs"},
			&cli.IntFlag{Name: "proposals", Value: 3, Usage: "ask the proposer for `N` edits"},
			&cli.Float64Flag{
				Name: "margin", Value: experiment.DefaultMargin, Usage: "count a loss of up to `POINTS` as being as good",
			},
			&cli.StringSliceFlag{Name: "pin", Usage: "keep `PART` as it is (repeatable)"},
			&cli.IntFlag{
				Name: "groups", Usage: "join neighbouring parts until there are at most `N`",
				DefaultText: strconv.Itoa(scaffold.DefaultGroups),
			},
			&cli.StringSliceFlag{
				Name: "checks", Usage: "keep the parts that the behaviour checks of `EVALUATOR` may need (repeatable)",
			},
			&cli.StringFlag{Name: "runtime", Usage: "reach the models through `RUNTIME`"},
			&cli.StringFlag{
				Name: "proposer-runtime", Usage: "reach the proposer's model through `RUNTIME`, or direct",
				DefaultText: "as --runtime",
			},
			categoryFilterFlag(),
			difficultyFilterFlag(),
			taskFilterFlag(),
			&cli.IntFlag{Name: "seed", Value: 1, Usage: "split the tasks by the number `N`"},
			&cli.Float64Flag{Name: "run-cost", Usage: "plan for `USD` a run", DefaultText: "that of past runs, or 1"},
			&cli.IntFlag{Name: "concurrency", Value: 2, Usage: "run `N` cells at a time"},
			&cli.BoolFlag{Name: "distributed", Usage: `queue the cells for "akbench worker" processes; needs PostgreSQL`},
			&cli.Float64Flag{Name: "timeout", Usage: "stop an agent after `SECONDS`", DefaultText: "1800"},
			&cli.BoolFlag{Name: "again", Usage: "start a new attempt, though the same one has ended"},
			&cli.BoolFlag{Name: "dry-run", Usage: "show the plan, and run nothing"},
			noSandboxFlag(),
			cliapp.JSONFlag(),
		},
		Action: action(runImprove),
	}
}

func improveRequest(c *cli.Context) (improve.Request, error) {
	timeout, err := timeLimit(c, "timeout")
	r := improve.Request{
		Plugin: c.Args().First(), MaxCost: c.Float64("max-cost"), RunCost: c.Float64("run-cost"),
		Concurrency: c.Int("concurrency"), Distributed: c.Bool("distributed"), Again: c.Bool("again"),
		Question: improve.Question{
			Agent: c.String("agent"), Proposer: c.String("proposer"), Runtime: c.String("runtime"),
			Filters: taskFilters(c), Pin: c.StringSlice("pin"), Margin: c.Float64("margin"), Seed: c.Int("seed"),
			TimeoutSeconds: timeout.Seconds(), ProposerRuntime: c.String("proposer-runtime"),
			Checks: c.StringSlice("checks"), Groups: c.Int("groups"),
		},
	}
	if r.Proposer != "" {
		r.Proposals = c.Int("proposals")
	} else if c.IsSet("proposals") || c.IsSet("proposer-runtime") {
		return r, exitcode.Usage("--proposals and --proposer-runtime go with --proposer").WithHint("add --proposer AGENT")
	}
	if r.Distributed && c.IsSet("concurrency") {
		return r, exitcode.Usage("--concurrency is for this machine, and --distributed runs no cell here").
			WithHint(`give --concurrency to each "akbench worker"`)
	}
	if !(r.Margin >= 1 && r.Margin <= 99) {
		return r, exitcode.Usage("--margin is %g", r.Margin).WithHint("give points of success from 1 to 99, such as 10")
	}
	return r, cmp.Or(err, checkGoalFlags(c), checkRange(c, "proposals", improve.MaxProposals),
		checkRange(c, "groups", experiment.MaxScreened), checkRange(c, "concurrency", experiment.MaxConcurrency))
}

func runImprove(c *cli.Context, e *env) error {
	request, err := improveRequest(c)
	if err != nil {
		return err
	}
	registry, registryErr := e.registry()
	tasks, tasksErr := e.tasks()
	if err := cmp.Or(registryErr, tasksErr); err != nil {
		return err
	}
	bench := improve.Bench{Project: e.project, Registry: registry, Tasks: tasks}
	if c.Bool("dry-run") {
		bench.Store, _ = e.history(c) // without one, the plan goes by its assumptions
	} else {
		release, err := improve.Lock(e.project)
		if err != nil {
			return err
		}
		defer release()
		if bench.Store, err = e.createHistory(c); err != nil {
			return err
		}
	}
	im, err := improve.New(c.Context, request, bench)
	if err != nil {
		return err
	}
	view := improveView{Name: im.Attempt.Name(), Attempt: im.Attempt}
	if im.Unfinished != "" {
		e.console.Warnf("%s is unfinished, but had other files or flags; this is a new attempt, with its own budget",
			im.Unfinished)
	}
	if c.Bool("dry-run") {
		view.SpentUSD = im.Attempt.SpentUSD()
		return cliapp.Render(c, view, func(out *output.Console) { out.Printf("%s", improvePlan(im)) })
	}
	if im.Attempt.Conclusion != nil {
		e.console.Notef("%s has already answered this; --again starts a new attempt", view.Name)
	} else if err := continueAttempt(c, e, im); err != nil {
		return err
	}
	if view.Delivery, err = im.Deliver(); err != nil {
		return err
	}
	view.SpentUSD = im.Attempt.SpentUSD()
	return cliapp.Render(c, view, view.print)
}

func continueAttempt(c *cli.Context, e *env, im *improve.Improver) error {
	if err := e.gatherTempFiles(); err != nil {
		return err
	}
	site, done, err := openSite(c, e)
	if err != nil {
		return err
	}
	done()
	site.OnRun = nil // each experiment shows progress of its own
	e.console.Notef("%s", improvePlan(im))
	return im.Run(c.Context, improve.Machine{
		Unsandboxed: c.Bool("no-sandbox"), Site: site, Observer: improveDisplay{e.console},
		Runner:  func() (*cell.Runner, error) { return e.runner(c) },
		Grading: func() (*checkout.Store, *grade.Grader, error) { return e.grading(c) },
	})
}

type improveView struct {
	Name string `json:"attempt"`
	*improve.Attempt
	SpentUSD float64 `json:"spent_usd"`
	*improve.Delivery
}

func (v improveView) print(out *output.Console) {
	out.Printf("%s\n", output.Bold(output.CleanLine(v.Reason)))
	if v.Success != nil && v.Plan.SealedUse > 1 {
		out.Printf("%s\n", v.Plan.Allowance())
	}
	if len(v.Parts) > 0 {
		out.Printf("\n%s\n", output.Bold(v.PartTable().Title))
		printParts(out, &analysis.Result{Parts: v.Parts})
	}
	if t := v.CandidateTable(); len(t.Rows) > 0 {
		out.Printf("\n%s\n", output.Bold(t.Title))
		printTable(out, t)
	}
	last := cmp.Or(v.Plan.Test.Experiment, v.Plan.Choose.Experiment, v.Plan.Screen.Experiment)
	out.Printf("\n%s spent. See the runs with \"akbench report experiment %s\".\n", metrics.Format("usd", &v.SpentUSD), last)
	if d := v.Delivery; d != nil {
		out.Printf("Summary: %s\nApply: %s\n", d.Summary, shellquote.Join("git", "-C", d.ApplyIn, "apply", d.Patch))
		if d.Compile {
			out.Printf("Then run \"agentrig compile\" in the harness.\n")
		}
	}
}

func improvePlan(im *improve.Improver) string {
	var text strings.Builder
	printf := func(format string, args ...any) { fmt.Fprintf(&text, format, args...) }
	a, p := im.Attempt, im.Attempt.Plan
	size := func(s improve.Step, tasks string) string {
		return fmt.Sprintf("%d runs = %d %s tasks x %s x %s", s.Runs(), s.Tasks, tasks,
			output.Count(s.Variants, "variant"), output.Count(s.Repetitions, "repetition"))
	}
	printf("%s  %s for %s\n", a.Name(), output.CleanLine(a.Plugin), output.CleanLine(a.Agent))
	printf("screen   %s\n", size(p.Screen, "learning"))
	if p.Proposals > 0 {
		printf("propose  %s by %s\n", output.Count(p.Proposals, "edit"), output.CleanLine(im.Proposer))
	}
	printf("choose   up to %s\n", size(p.Choose, "learning"))
	printf("test     %s\n", size(p.Test, "sealed"))
	printf("detects  %s\n", detects(p.Reach))
	printf("margin   %g points. %s\n", p.Margin, p.Allowance())
	printf("cost     about %s of %s, at %s\n", metrics.Format("usd", new(p.CostUSD())), metrics.Format("usd", &im.MaxCost),
		p.PerRun())
	if im.Resumed {
		printf("spent    %s so far\n", metrics.Format("usd", new(a.SpentUSD())))
	}
	return text.String()
}

// improveDisplay is the [improve.Observer] that shows the steps as they go.
type improveDisplay struct{ console *output.Console }

func (d improveDisplay) Note(format string, args ...any) {
	d.console.Notef("%s", output.CleanLine(fmt.Sprintf(format, args...)))
}

func (d improveDisplay) Follow(plan *bind.Plan) (dispatch.Observer, func()) {
	display := &dispatchDisplay{console: d.console, plan: plan, progress: d.console.Progress()}
	return display, func() { display.progress.Done() }
}
