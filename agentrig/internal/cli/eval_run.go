package cli

import (
	"cmp"
	"math/rand/v2"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval"
	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/results"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// runDocument is the JSON form of a run.
type runDocument struct {
	output.Outcome
	Run    *eval.Run        `json:"run"`
	Trials []results.Record `json:"trials"`
	Rows   []results.Row    `json:"results"`
	*results.Comparison
}

func evalRun(c *cli.Context, root string) error {
	run, err := runTrials(c, root, results.Name(c.String("variant")))
	if err != nil {
		return err
	}
	failure := run.Failure()
	return renderRun(c, run, nil, failure)
}

func evalCompare(c *cli.Context, root string) error {
	variant := cmp.Or(results.Name(c.String("variant")), results.Harness)
	if variant == results.Baseline {
		return exitcode.Usage("--compare runs the baseline itself").
			WithHint("use --variant to name the other arm, or leave it out")
	}
	run, err := runTrials(c, root, variant, results.Baseline)
	if err != nil {
		return err
	}
	comparison, err := results.Compare(run.Records, results.Baseline)
	if err == nil {
		err = comparison.Harm()
	}
	return renderRun(c, run, comparison, cmp.Or(run.Unmeasured(), err))
}

func renderRun(c *cli.Context, run *eval.Run, comparison *results.Comparison, failure error) error {
	rows := results.NewReport(run.Records).Results
	return cliapp.Finish(c, runDocument{output.OutcomeOf(failure), run, run.Records, rows, comparison}, failure,
		func(out *output.Console) {
			printRows(out, rows)
			if comparison != nil {
				printComparison(out, comparison)
			}
			out.Printf("\nDiffs and transcripts: %s\n", run.Dir())
		})
}

func runTrials(c *cli.Context, root string, variants ...results.Name) (*eval.Run, error) {
	console, compared := cliapp.Console(c), variants[0] != ""
	trials := eval.DefaultTrials(compared)
	if c.IsSet("n") {
		trials = c.Int("n")
	}
	if trials < 1 || trials > eval.MaxTrials {
		return nil, exitcode.Usage("--n must be from 1 to %d", eval.MaxTrials).WithHint("leave it out for the default")
	}
	plan, err := eval.NewPlan(c.Context, root, c.String("scenario"), c.Bool("include-bundled"), variants)
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	plan.Trials, plan.Seed = trials, int64(rand.Int32())
	if c.IsSet("seed") {
		plan.Seed = c.Int64("seed")
	}
	if fewest := stats.FewestTrials(len(plan.Scenarios)); compared && trials < fewest {
		console.Warnf("--n %d can never give a verdict on %s: it takes --n %d or more", trials,
			output.Count(len(plan.Scenarios), "scenario"), fewest)
	}
	doing := newActivity(c)
	defer doing.end()
	options, err := agentOptions(c, root, doing)
	if err != nil {
		return nil, err
	}
	if err := plan.RequireReaches(options.Provider.Name); err != nil {
		return nil, err
	}
	if plan.Agents, err = options.Start(c.Context, plan.NeedsJudge()); err != nil {
		return nil, err
	}
	if plan.Agents.NoJudge != "" {
		console.Warnf("%s", plan.Agents.NoJudge)
	}
	console.Notef("running %s with %s", output.Count(trials*len(variants)*len(plan.Scenarios), "trial"), plan.Agents)
	doing.begin(0, 0, "preparing the scenarios")
	plan.Jobs = c.Int("jobs")
	plan.Progress = func(done, total int) { doing.begin(done, total, "trials") }
	plan.Finished = func(r *results.Record) { console.Notef("%s %s%s", trialMark(r), r.TrialName(), trialReason(r)) }
	return plan.Run(c.Context)
}

func agentOptions(c *cli.Context, root string, doing *activity) (eval.AgentOptions, error) {
	w := eval.AgentOptions{
		ProducerModel: c.String("producer-model"), Model: c.String("model"),
		JudgeProvider: c.String("judge-provider"), JudgeModel: c.String("judge-model"),
		AllowSameFamily: c.Bool("allow-same-family"),
	}
	var err error
	if w.RoleModels, err = eval.RoleModels(root); err != nil {
		return w, err
	}
	w.Provider, w.Settings, err = agentSettings(c, root, doing)
	return w, err
}

func trialMark(r *results.Record) output.Styled {
	switch {
	case !r.Scored():
		return output.Yellow("ERROR")
	case r.Pass:
		return output.Green("PASS ")
	}
	return output.Red("FAIL ")
}

func trialReason(r *results.Record) string {
	reason := ""
	if r.FailReason != nil {
		reason = ": " + output.CleanLine(*r.FailReason)
	}
	if r.TimedOut {
		reason += " (the agent ran out of time)"
	}
	return reason
}
