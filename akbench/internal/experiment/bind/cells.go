package bind

import (
	"cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
)

// Matrix returns all that the plan runs. A memory experiment's learning comes first, in the file's order.
func (p *Plan) Matrix() experiment.Matrix {
	var variants []string
	for _, v := range p.Variants {
		if v.memory != record.Learning {
			variants = append(variants, v.UID)
		}
	}
	if p.Memory == nil {
		return p.Design.Matrix(uids(p.Tasks), variants)
	}
	m := p.Design.Matrix(uids(p.Memory.Tried), variants)
	for _, chain := range p.Memory.Chains {
		for _, t := range p.Memory.Learning {
			m.First = append(m.First, experiment.Cell{TaskUID: t.UID(), VariantUID: chain.Learning.UID, Repetition: 1})
		}
	}
	return m
}

// work returns the tasks that a variant attempts, and how often.
func (p *Plan) work(v *Variant) (tasks task.Set, repetitions int) {
	switch {
	case p.Memory == nil:
		return p.Tasks, p.File.Policy.Repetitions
	case v.memory == record.Learning:
		return p.Memory.Learning, 1
	}
	return p.Memory.Tried, p.File.Policy.Repetitions
}

func uids(tasks task.Set) []string {
	all := make([]string, len(tasks))
	for i, t := range tasks {
		all[i] = t.UID()
	}
	return all
}

// Spec returns what the cell runner needs to run a cell, whose task is t.
func (p *Plan) Spec(c experiment.Cell, t *task.Task) cell.Spec {
	v, f, grading := p.variants[c.VariantUID], p.File, p.Grading()
	return cell.Spec{
		ExperimentUID: f.UID(), VariantUID: v.UID, ConfigHash: v.ConfigHash, Repetition: c.Repetition,
		Task: t, Agent: v.agent.Descriptor, Parameters: v.AgentConfig, Plugins: v.plugins, Memory: p.part(v, t),
		Mode: v.mode, Runtime: v.runtime, Lifecycle: v.lifecycle, RuntimeEnv: v.RuntimeEnv,
		Timeout: p.timeout(t), Resources: grading.Resources, Image: grading.Image,
		TaskNetwork:   p.environment != nil && p.environment.TaskNetwork,
		TaskVariables: grading.TaskVariables,
		Evaluators:    grading.Evaluators, EvaluationTimeout: grading.Timeout, NoBaseline: grading.NoBaseline,
		Checks:  grading.Checks,
		Caps:    record.Caps{Tokens: f.Policy.MaxRunTokens, CostUSD: f.Policy.MaxRunCost},
		Retries: f.Policy.RetryInfrastructure, KeepWorkspace: !f.Isolation.CleanupWorkspace,
	}
}

// Grading returns how the experiment's runs are graded.
func (p *Plan) Grading() grade.Options {
	f := p.File
	return grade.Options{
		TaskVariables: cmp.Or(p.environment, new(descriptor.Environment)).TaskVariables,
		Evaluators:    f.Evaluation.Evaluators, Checks: p.checks, NoBaseline: f.Evaluation.Baseline == "none",
		Timeout: descriptor.Seconds(f.Policy.EvaluationTimeoutSeconds), Resources: p.resources(), Image: p.image(),
	}
}

// part returns a cell's part in the memory experiment, as yet without a store.
func (p *Plan) part(v *Variant, t *task.Task) *memory.Part {
	if p.Memory == nil {
		return nil
	}
	part := &memory.Part{Plugin: p.Memory.Plugin, Arm: v.memory}
	if v.memory != record.Learning {
		s := p.Memory.Scenarios[t.UID()]
		part.Scenario, part.ScenarioType = s.ID, s.Type
	}
	return part
}
