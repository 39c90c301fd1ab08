package cli

import (
	"fmt"
	"math"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// powerView is the part of a plan that says what it can show.
type powerView struct {
	experiment.Reach
	Power       float64                 `json:"power"`
	Assumptions experiment.Assumptions  `json:"assumptions"`
	StopEarly   bool                    `json:"stop_early"`
	Margin      *experiment.MarginNeeds `json:"margin,omitempty"`
	Chosen      *experiment.Chosen      `json:"chosen_tasks,omitempty"`
	Proposal    *experiment.Proposal    `json:"proposal,omitempty"`

	planner experiment.Planner
}

func viewPower(planner experiment.Planner, f *experiment.File, tasks int) powerView {
	return powerView{
		Reach: planner.Reach(tasks, f.Policy.Repetitions), Power: stats.Power, Assumptions: planner.Assumptions,
		StopEarly: f.Decision.StopEarly, Margin: planner.MarginNeeds(f.Policy.Repetitions), Chosen: f.Dataset.Chosen,
		planner: planner,
	}
}

func goalFlags() []cli.Flag {
	return []cli.Flag{
		&cli.Float64Flag{
			Name: "max-cost", Usage: "propose tasks and repetitions that cost at most `USD`", DefaultText: "none",
		},
		&cli.Float64Flag{
			Name: "detect", Usage: "propose tasks and repetitions that find a difference of `POINTS`",
			DefaultText: "none",
		},
		&cli.Float64Flag{
			Name: "run-cost", Usage: "take a run to cost `USD` in the proposal", DefaultText: "that of past runs, or 1",
		},
	}
}

func checkGoalFlags(c *cli.Context) error {
	for _, name := range []string{"max-cost", "run-cost"} {
		if usd := c.Float64(name); c.IsSet(name) && (!(usd > 0) || math.IsInf(usd, 0)) {
			return exitcode.Usage("--%s is %g", name, usd).WithHint("give US dollars, above 0")
		}
	}
	if points := c.Float64("detect"); c.IsSet("detect") && !(points >= 1 && points <= 100) {
		return exitcode.Usage("--detect is %g", points).WithHint("give points of success from 1 to 100, such as 10")
	}
	if c.IsSet("run-cost") && !c.IsSet("max-cost") && !c.IsSet("detect") {
		return exitcode.Usage("--run-cost prices a proposal").WithHint("add --max-cost or --detect")
	}
	return nil
}

// propose adds the proposal that the flags ask for.
func (v *powerView) propose(c *cli.Context) error {
	if !c.IsSet("max-cost") && !c.IsSet("detect") {
		return nil
	}
	if v.planner.Variants < 2 {
		return exitcode.New("nothing_to_compare", "with one variant, there is no difference to plan for").
			WithHint("give the experiment a factor")
	}
	if c.IsSet("run-cost") {
		v.planner.RunCost = experiment.Assumed{Value: c.Float64("run-cost")}
		v.Assumptions = v.planner.Assumptions
	}
	v.Proposal = v.planner.Propose(experiment.Goal{Detect: c.Float64("detect") / 100, MaxCost: c.Float64("max-cost")})
	return nil
}

func (v *powerView) addRows(table *output.Table) {
	if v.planner.Variants < 2 {
		return
	}
	table.Add("detects", detects(v.Reach))
	if m := v.Margin; m != nil {
		table.Add("proves", proves(v.Reach))
		needs := fmt.Sprintf("%.3g points takes %s (%d if the arms always tie)", 100*m.Size,
			output.Count(m.Tasks, "task"), m.TasksIfTied)
		if m.ToMine > 0 {
			needs += fmt.Sprintf("; mine %d more", m.ToMine)
		}
		table.Add("margin", needs)
	}
	a := v.Assumptions
	table.Add("given",
		fmt.Sprintf("%.0f%% power; two runs of a task disagree %.0f%% of the time (%s); cost varies by %.0f%% (%s)",
			100*v.Power, 100*a.Noise.Value, basis(a.Noise), 100*a.CostSpread.Value, basis(a.CostSpread)))
	if v.StopEarly {
		table.Add("stops", "once the answer is in, or it is clear that none will come")
	}
}

func basis(a experiment.Assumed) string {
	if a.Measured {
		return "from past runs"
	}
	return "assumed"
}

// wholePoints rounds up, so that a plan promises no more than it can keep.
func wholePoints(share float64) string { return output.Count(int(math.Ceil(100*share-1e-6)), "point") }

func detects(r experiment.Reach) string {
	success := "no difference in success"
	if r.Difference != nil {
		success = "a difference of " + wholePoints(*r.Difference) + " in success"
	}
	if r.Saving == nil {
		return success + ", and none in cost or tokens"
	}
	return fmt.Sprintf("%s, and a saving of %.0f%% in cost or tokens", success, max(1, math.Ceil(100**r.Saving)))
}

func proves(r experiment.Reach) string {
	switch {
	case r.MarginIfTied == nil:
		return "no margin"
	case r.Margin == nil:
		return "a margin of " + wholePoints(*r.MarginIfTied) + ", but only if the arms always tie"
	}
	return fmt.Sprintf("a margin of %s (%s if the arms always tie)", wholePoints(*r.Margin), wholePoints(*r.MarginIfTied))
}

func (v *powerView) printProposal(out *output.Console) {
	p := v.Proposal
	question := fmt.Sprintf("find a difference of %.3g points", 100*p.Target)
	if p.Aim == "margin" {
		question = fmt.Sprintf("prove a margin of %.3g points", 100*p.Target)
	}
	var table output.Table
	switch {
	case p.CanAnswer:
		out.Printf("%s\n", output.Bold("Proposal"))
	case p.ToMine > 0:
		out.Printf("%s\n", output.Yellow(fmt.Sprintf("These %d tasks cannot %s.", v.planner.Available, question)))
		table.Add("it takes", fmt.Sprintf("%s; mine %d more", spellSize(*p.Needs), p.ToMine))
	default:
		out.Printf("%s\n", output.Yellow(fmt.Sprintf("%s cannot %s.", metrics.Format("usd", p.MaxCostUSD), question)))
		table.Add("it takes", spellSize(*p.Needs))
	}
	if p.Tasks > 0 {
		table.Add(map[bool]string{true: "run", false: "at best"}[p.CanAnswer], spellSize(p.Size))
		table.Add("detects", detects(p.Reach))
		if v.Margin != nil {
			table.Add("proves", proves(p.Reach))
		}
		sample := "no dataset.sample"
		if p.Tasks < v.planner.Available {
			sample = fmt.Sprintf("dataset.sample: %d", p.Tasks)
		}
		table.Add("in the file", fmt.Sprintf("execution_policy.repetitions: %d, and %s", p.Repetitions, sample))
	}
	cost := v.Assumptions.RunCost
	table.Add("given", fmt.Sprintf("%s a run (%s)", metrics.Format("usd", &cost.Value), basis(cost)))
	out.Table(&table)
}

func spellSize(s experiment.Size) string {
	return fmt.Sprintf("%s x %s: %d runs, about %s", output.Count(s.Tasks, "task"),
		output.Count(s.Repetitions, "repetition"), s.Runs, metrics.Format("usd", &s.CostUSD))
}
