package bind

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/memory"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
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
	Scenarios map[string]experiment.Scenario
	Tried     task.Set
	Chains    []Chain
	// Gate is the readiness gate, as yet without a sandbox.
	Gate memory.Gate
}

// A Chain is one configuration's three arms. Each has a store of its own.
type Chain struct {
	Label                   string
	Learning, Replay, Fresh *Variant

	configHash string
}

// memoryBuilder turns a builder's variants into the arms of a memory experiment.
type memoryBuilder struct {
	*variantBuilder
	Memory *Memory
}

const atKnowledge experiment.Key = "knowledge"

func (b *memoryBuilder) resolveMemory() {
	design := b.File.Knowledge
	if (design != nil) != (b.File.Type == "knowledge_replay") {
		b.Fail("type", "knowledge_block_mismatch", "give both or neither",
			"the knowledge block and type: knowledge_replay go together")
	}
	if design == nil {
		return
	}
	d, err := b.registry.Plugins.Find(design.Plugin)
	if b.Failed(atKnowledge+".plugin", "plugin_mismatch", err) {
		return
	}
	b.pin(descriptor.KindPlugin, d)
	b.locate(d)
	b.Memory = &Memory{
		Plugin: d, Scenarios: map[string]experiment.Scenario{},
		Gate: memory.Gate{Project: b.project, Plugin: d, AllowUnverified: design.Ungated()},
	}
	if !d.CanRemember() {
		b.Fail(atKnowledge+".plugin", "plugin_not_knowledge", "set plugin.memory.folder in "+d.File,
			"the plugin %s has nowhere to remember", d.ID)
	}
	if !design.Learning.WriteEnabled {
		b.Fail(atKnowledge+".learning", "learning_writes_disabled", "set write_enabled: true",
			"learning that may not write leaves nothing to replay")
	}
	b.splitByMemory()
	if !d.InRouter() {
		return
	}
	b.Warn(atKnowledge+".plugin", "knowledge_namespace_shared",
		"give the experiment a namespace of its own in the runtime's variables, and empty it first",
		"the store of %s lies in the router, where akbench can neither empty nor copy it: whatever else wrote to it "+
			"counts as learned", d.ID)
	if !design.Ungated() && !b.Memory.Gate.HasProbe() {
		b.Fail(atKnowledge+".replay", "readiness_unsupported",
			"give the plugin a memory.probe, or set replay.allow_unverified",
			"nothing can show that the store of %s is ready, so the gate would block every replay", d.ID)
	}
}

// splitByMemory turns each variant into a learning, a replay and a fresh arm.
func (b *memoryBuilder) splitByMemory() {
	configurations := b.Variants
	b.Variants, b.variants = nil, map[string]*Variant{}
	for _, base := range configurations {
		arm := func(name record.MemoryArm) *Variant {
			v := b.memoryArm(base, name)
			if v.Label = string(name); len(configurations) > 1 {
				v.Label = base.Label + ", " + v.Label
			}
			b.Variants, b.variants[v.UID] = append(b.Variants, v), v
			return v
		}
		b.Memory.Chains = append(b.Memory.Chains, Chain{
			Label: base.Label, configHash: base.ConfigHash,
			Learning: arm(record.Learning), Fresh: arm(record.Fresh), Replay: arm(record.Replay),
		})
	}
}

func (b *memoryBuilder) memoryArm(base *Variant, name record.MemoryArm) *Variant {
	v, d := *base, b.Memory.Plugin
	v.Values = map[string]any{}
	maps.Copy(v.Values, base.Values)
	v.Values[history.MemoryFactor] = string(name)
	v.memory, v.Baseline = name, base.Baseline && name == record.Fresh
	v.ConfigHash = manifest.Bytes([]byte(base.ConfigHash + string(name) + b.pluginDigest(d)))
	v.UID = "v-" + manifest.Hex(v.ConfigHash)[:12]

	switch i := slices.IndexFunc(v.plugins, func(c plugin.Choice) bool { return c.Descriptor.ID == d.ID }); {
	case d.InRouter():
		v.RuntimeEnv = b.routerMemoryEnv(base, name)
	case i < 0:
		v.plugins = append(slices.Clone(v.plugins), plugin.Choice{Descriptor: d, Enabled: true})
	case !v.plugins[i].Enabled:
		b.Fail(experiment.AtDimensions, "factor_config_conflict", "remove the factor: the fresh arm is the control",
			"the plugin %s remembers, so it is on in every arm", d.ID)
	}
	return &v
}

// routerMemoryEnv switches a router's reading and writing for an arm.
func (b *memoryBuilder) routerMemoryEnv(base *Variant, arm record.MemoryArm) map[string]string {
	env := map[string]string{}
	maps.Copy(env, base.RuntimeEnv)
	for factor, on := range map[string]bool{
		"knowledge_read_enabled": arm == record.Replay ||
			arm == record.Learning && b.File.Knowledge.Learning.ReadEnabled,
		"knowledge_write_enabled": arm == record.Learning,
	} {
		if base.lifecycle != descriptor.ManagedLifecycle || base.runtime.Managed == nil ||
			base.runtime.Managed.FactorEnv[factor] == "" {
			b.Fail(atKnowledge+".plugin", "per_run_plugin_control_unsupported",
				"use a managed runtime whose factor_env maps knowledge_read_enabled and knowledge_write_enabled",
				"akbench cannot switch the reading and writing of %s for each arm", b.Memory.Plugin.ID)
			return env
		}
		env[base.runtime.Managed.FactorEnv[factor]] = fmt.Sprint(on)
	}
	// Unless the experiment or the runtime says otherwise, the plugin is loaded and on.
	for name, value := range plugin.RouterDefaults(b.Memory.Plugin) {
		env[name] = cmp.Or(env[name], base.runtime.Managed.Env[name], value)
	}
	return env
}
