package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/output"
)

const fileArgument = "FILE may also be the id of an experiment in configs/experiments, or be left out if there " +
	"is only one."

func experimentPlanCommand() *cli.Command {
	return &cli.Command{
		Name:      "plan",
		Usage:     "show what an experiment would run, what that should cost, and what it can show",
		ArgsUsage: "[FILE]",
		Description: fileArgument + "\n" +
			"With --max-cost or --detect, it proposes tasks and repetitions, or says that they cannot answer.",
		UsageText: `akbench experiment plan configs/experiments/controls.yaml
akbench experiment plan controls --variants
akbench experiment plan controls --max-cost 300 --detect 15`,
		Flags: append(goalFlags(),
			&cli.BoolFlag{Name: "variants", Usage: "show each variant's settings, and the pinned descriptors"},
			&cli.BoolFlag{Name: "store", Usage: `record the plan in the history, for "experiment resume"`},
			cliapp.JSONFlag(),
		),
		Action: action(runExperimentPlan),
	}
}

func runExperimentPlan(c *cli.Context, e *env) error {
	if err := checkGoalFlags(c); err != nil {
		return err
	}
	plan, err := e.planNamed(c.Args().First())
	if err != nil {
		return err
	}
	if c.Bool("store") && plan.Findings.Valid() {
		if _, err := e.createHistory(c); err != nil {
			return err
		}
		// Finding a task's source runs none of its code, so this needs no sandbox.
		if _, err := plan.Register(c.Context, e.store, checkout.NewStore(nil, e.project.Paths.Repositories)); err != nil {
			return err
		}
	}
	view, err := viewPlan(c, e, plan)
	if err == nil && view.OK {
		err = view.propose(c)
	}
	if err != nil {
		return err
	}
	return failUnless(view.OK, cliapp.Render(c, view, func(out *output.Console) { view.print(out, c.Bool("variants")) }))
}

type planView struct {
	output.Outcome
	checkedExperiment
	Digest      string               `json:"digest"`
	Dataset     string               `json:"dataset,omitempty"`
	Strategy    string               `json:"strategy"`
	Seed        uint64               `json:"seed"`
	Repetitions int                  `json:"repetitions"`
	Concurrency int                  `json:"concurrency"`
	TaskUIDs    []string             `json:"tasks"`
	Factors     []*experiment.Factor `json:"factors"`
	VariantList []*bind.Variant      `json:"variants"`
	Descriptors []history.Descriptor `json:"pinned_descriptors"`
	Ceiling     float64              `json:"time_ceiling_seconds"`
	Estimate    experiment.Estimate  `json:"estimate"`
	powerView
}

func viewPlan(c *cli.Context, e *env, p *bind.Plan) (*planView, error) {
	f := p.File
	view := &planView{
		Outcome: output.OutcomeOf(p.Err()), checkedExperiment: summarizePlan(p), Digest: p.Digest,
		Dataset:  experiment.Ref{ID: f.Dataset.ID, Version: f.Dataset.Version}.String(),
		Strategy: f.Factors.Strategy, Seed: p.Seed(), Repetitions: f.Policy.Repetitions,
		Concurrency: f.Policy.Concurrency,
		Factors:     p.Factors, VariantList: p.Variants, Descriptors: p.Descriptors, Ceiling: p.Ceiling(),
	}
	for _, t := range p.Tasks {
		view.TaskUIDs = append(view.TaskUIDs, t.UID())
	}
	if !view.OK {
		view.Estimate.Reason = "the experiment is invalid"
		return view, nil
	}
	// A plan is of use without a history, too.
	store, noHistory := e.history(c)
	pasts, err := p.Pasts(c.Context, store, nil)
	if err != nil {
		return nil, err
	}
	view.Estimate, view.powerView = p.Estimate(pasts), viewPower(p.Planner(pasts), f, len(p.Matrix().Tasks))
	if errors.Is(noHistory, history.ErrNoHistory) {
		view.Estimate.Reason = "no runs are stored yet; --only 10 --store would give some"
	} else if noHistory != nil {
		view.Estimate.Reason = noHistory.Error()
	}
	return view, nil
}

func (v *planView) print(out *output.Console, detailed bool) {
	out.Printf("%s  %s\n", output.Bold(v.UID), v.Title)
	if v.OK {
		out.Printf("\n")
		out.Table(v.overview())
		out.Printf("\n")
		out.Table(v.variantTable(detailed))
	}
	if v.OK && detailed {
		table := output.NewTable("KIND", "DESCRIPTOR", "DIGEST")
		for _, d := range v.Descriptors {
			table.Add(d.Kind, d.UID, d.Digest)
		}
		out.Printf("\n")
		out.Table(table)
	}
	if v.Proposal != nil {
		out.Printf("\n")
		v.printProposal(out)
	}
	if len(v.Findings) > 0 {
		out.Printf("\n")
		printFindings(out, v.Findings)
	}
}

func (v *planView) overview() *output.Table {
	tasks := output.Some(v.TaskUIDs, 4)
	if v.Dataset != "" {
		tasks = v.Dataset + ": " + tasks
	}
	var table output.Table
	table.Add("runs", fmt.Sprintf("%d = %s x %s x %s, %d at a time", v.Runs,
		output.Count(v.Tasks, "task"), output.Count(v.Variants, "variant"),
		output.Count(v.Repetitions, "repetition"), v.Concurrency))
	table.Add("tasks", tasks)
	if v.Chosen != nil {
		table.Add("chosen", fmt.Sprintf("from %d, leaving out most of those on which earlier runs all ended alike",
			v.Chosen.From))
	}
	for _, f := range v.Factors {
		table.Add("factor", f)
	}
	if v.Strategy == experiment.Screening {
		table.Add("design", "screening: every run informs every factor; only the mirrored design separates interactions")
	}
	cost, duration := "unknown: "+v.Estimate.Reason, "at most "+
		metrics.Format("seconds", new(v.Ceiling/float64(v.Concurrency)))+" for the agents"
	if v.Estimate.CostUSD != nil {
		cost = "about " + metrics.Format("usd", v.Estimate.CostUSD)
	}
	if v.Estimate.Seconds != nil {
		duration = fmt.Sprintf("about %s, going by %s; %s", metrics.Format("seconds", v.Estimate.Seconds),
			output.Count(v.Estimate.PastRuns, "past run"), duration)
	}
	table.Add("cost", cost)
	table.Add("time", duration)
	v.addRows(&table)
	return &table
}

func (v *planView) variantTable(detailed bool) *output.Table {
	table := output.NewTable("VARIANT", "UID", "")
	for _, variant := range v.VariantList {
		var notes []string
		if variant.Baseline && v.Variants > 1 {
			notes = append(notes, "baseline")
		}
		if detailed {
			notes = append(notes, variant.Settings())
		}
		table.Add(analysis.Name(variant.Label, variant.Control), variant.UID, strings.Join(notes, "; "))
	}
	return table
}
