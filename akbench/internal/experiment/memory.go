package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// Memory is the part of a plan that only a knowledge_replay experiment has.
type Memory struct {
	Plugin   *descriptor.Plugin
	Learning task.Set
	// Scenarios is keyed by task uid, and Tried lists those tasks.
	Scenarios map[string]memory.Scenario
	Tried     task.Set
	Chains    []Chain
}

// A Chain is one configuration's three arms. Each has a store of its own.
type Chain struct {
	Label                   string
	Learning, Replay, Fresh *Variant

	configHash string
}

const atKnowledge key = "knowledge"

func (p *Plan) resolveMemory() {
	design := p.File.Knowledge
	if (design != nil) != (p.File.Type == "knowledge_replay") {
		p.fail("type", "knowledge_block_mismatch", "give both or neither",
			"the knowledge block and type: knowledge_replay go together")
	}
	if design == nil {
		return
	}
	d, err := p.registry.Plugins.Find(design.Plugin)
	if p.failed(atKnowledge+".plugin", "plugin_mismatch", err) {
		return
	}
	p.pin(descriptor.KindPlugin, d)
	p.Memory = &Memory{Plugin: d, Scenarios: map[string]memory.Scenario{}}
	if !d.CanRemember() {
		p.fail(atKnowledge+".plugin", "plugin_not_knowledge", "set plugin.memory.folder in "+d.File,
			"the plugin %s has nowhere to remember", d.ID)
	}
	if !design.Learning.WriteEnabled {
		p.fail(atKnowledge+".learning", "learning_writes_disabled", "set write_enabled: true",
			"learning that may not write leaves nothing to replay")
	}
	p.splitByMemory()
	if !d.InRouter() {
		return
	}
	p.warn(atKnowledge+".plugin", "knowledge_namespace_shared",
		"give the experiment a namespace of its own in the runtime's variables, and empty it first",
		"the store of %s lies in the router, where akbench can neither empty nor copy it: whatever else wrote to it "+
			"counts as learned", d.ID)
	if !design.Ungated() && !p.Gate().HasProbe() {
		p.fail(atKnowledge+".replay", "readiness_unsupported",
			"give the plugin a memory.probe, or set replay.allow_unverified",
			"nothing can show that the store of %s is ready, so the gate would block every replay", d.ID)
	}
}

// splitByMemory turns each variant into a learning, a replay and a fresh arm.
func (p *Plan) splitByMemory() {
	configurations := p.Variants
	p.Variants, p.variants = nil, map[string]*Variant{}
	for _, base := range configurations {
		arm := func(name record.MemoryArm) *Variant {
			v := p.memoryArm(base, name)
			if v.Label = string(name); len(configurations) > 1 {
				v.Label = base.Label + ", " + v.Label
			}
			p.Variants, p.variants[v.UID] = append(p.Variants, v), v
			return v
		}
		p.Memory.Chains = append(p.Memory.Chains, Chain{
			Label: base.Label, configHash: base.ConfigHash,
			Learning: arm(record.Learning), Fresh: arm(record.Fresh), Replay: arm(record.Replay),
		})
	}
}

func (p *Plan) memoryArm(base *Variant, name record.MemoryArm) *Variant {
	v, d := *base, p.Memory.Plugin
	v.Values = map[string]any{}
	maps.Copy(v.Values, base.Values)
	v.Values[history.MemoryFactor] = string(name)
	v.memory, v.Baseline = name, base.Baseline && name == record.Fresh
	v.ConfigHash = manifest.Bytes([]byte(base.ConfigHash + string(name) + p.pluginDigest(d)))
	v.UID = "v-" + manifest.Hex(v.ConfigHash)[:12]

	switch i := slices.IndexFunc(v.plugins, func(c plugin.Choice) bool { return c.Descriptor.ID == d.ID }); {
	case d.InRouter():
		v.RuntimeEnv = p.routerMemoryEnv(base, name)
	case i < 0:
		v.plugins = append(slices.Clone(v.plugins), plugin.Choice{Descriptor: d, Enabled: true})
	case !v.plugins[i].Enabled:
		p.fail(atDimensions, "factor_config_conflict", "remove the factor: the fresh arm is the control",
			"the plugin %s remembers, so it is on in every arm", d.ID)
	}
	return &v
}

// routerMemoryEnv switches a router's reading and writing for an arm.
func (p *Plan) routerMemoryEnv(base *Variant, arm record.MemoryArm) map[string]string {
	env := map[string]string{}
	maps.Copy(env, base.RuntimeEnv)
	for factor, on := range map[string]bool{
		"knowledge_read_enabled": arm == record.Replay ||
			arm == record.Learning && p.File.Knowledge.Learning.ReadEnabled,
		"knowledge_write_enabled": arm == record.Learning,
	} {
		if base.lifecycle != descriptor.ManagedLifecycle || base.runtime.Managed == nil ||
			base.runtime.Managed.FactorEnv[factor] == "" {
			p.fail(atKnowledge+".plugin", "per_run_plugin_control_unsupported",
				"use a managed runtime whose factor_env maps knowledge_read_enabled and knowledge_write_enabled",
				"akbench cannot switch the reading and writing of %s for each arm", p.Memory.Plugin.ID)
			return env
		}
		env[base.runtime.Managed.FactorEnv[factor]] = fmt.Sprint(on)
	}
	// Unless the experiment or the runtime says otherwise, the plugin is loaded and on.
	for name, value := range plugin.RouterDefaults(p.Memory.Plugin) {
		env[name] = cmp.Or(env[name], base.runtime.Managed.Env[name], value)
	}
	return env
}

// selectMemoryTasks takes the tasks from the knowledge block.
func (p *Plan) selectMemoryTasks(candidates task.Set) {
	design, m := p.File.Knowledge, p.Memory
	if f := p.File.Dataset.Filters; len(f.Categories)+len(f.Difficulties)+len(f.TaskIDs) > 0 {
		p.warn(atFilters, "dataset_filters_unused", "remove them",
			"the knowledge block names the tasks, so the filters select nothing")
	}
	for _, ref := range design.Learning.Tasks {
		if t, err := candidates.Find(ref); !p.failed(atKnowledge+".learning.tasks", "task_missing", err) &&
			!slices.Contains(m.Learning, t) {
			m.Learning = append(m.Learning, t)
		}
	}
	p.Tasks = slices.Clone(m.Learning)
	const at = atKnowledge + ".scenarios"
	for _, s := range design.Scenarios {
		t, err := candidates.Find(s.Task)
		if p.failed(at, "task_missing", err) {
			continue
		}
		learned := slices.Contains(m.Learning, t)
		switch other, taken := m.Scenarios[t.UID()]; {
		case taken:
			p.fail(at, "conflicting_scenarios", "keep one, and raise repetitions for more runs",
				"the scenarios %s and %s have the same task", other.ID, s.ID)
		case s.Type == memory.ExactReplay && !learned:
			p.fail(at, "exact_replay_not_in_learning", "add it to learning.tasks, or make the scenario a transfer",
				"%s replays %s, which is never learned", s.ID, t.ID)
		case s.Type != memory.ExactReplay && learned:
			p.fail(at, "transfer_task_in_learning", "choose an unseen task, or make the scenario an exact_replay",
				"%s transfers to %s, which is among the learning tasks", s.ID, t.ID)
		default:
			m.Scenarios[t.UID()], m.Tried = s, append(m.Tried, t)
			if !learned {
				p.Tasks = append(p.Tasks, t)
			}
		}
	}
}

// learningCells returns each chain's learning runs, in the order that the file gives.
func (p *Plan) learningCells() (cells []history.Cell) {
	if p.Memory == nil {
		return nil
	}
	for _, chain := range p.Memory.Chains {
		for _, t := range p.Memory.Learning {
			cells = append(cells,
				history.Cell{Position: len(cells), TaskUID: t.UID(), VariantUID: chain.Learning.UID, Repetition: 1})
		}
	}
	return cells
}

// matrix returns the tasks and the variants that are crossed and repeated.
func (p *Plan) matrix() (task.Set, []*Variant) {
	if p.Memory == nil {
		return p.Tasks, p.Variants
	}
	return p.Memory.Tried, slices.DeleteFunc(slices.Clone(p.Variants), func(v *Variant) bool {
		return v.memory == record.Learning
	})
}

// work returns the tasks that a variant attempts, and how often.
func (p *Plan) work(v *Variant) (tasks task.Set, repetitions int) {
	if v.memory == record.Learning {
		return p.Memory.Learning, 1
	}
	tasks, _ = p.matrix()
	return tasks, p.File.Policy.Repetitions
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
