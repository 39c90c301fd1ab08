package bind

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// Variant is one arm of an experiment, with all that its runs need.
type Variant struct {
	history.Variant
	RuntimeEnv map[string]string `json:"runtime_env,omitempty"`

	agent   *agents.Instance
	plugins []plugin.Choice
	memory  record.MemoryArm

	runtime   *descriptor.Runtime // nil in direct mode
	mode      descriptor.Mode
	lifecycle descriptor.Lifecycle
}

func (v *Variant) runtimeUID() string {
	if v.runtime == nil {
		return ""
	}
	return v.runtime.UID()
}

// variantBuilder makes a variant of each of a design's rows.
type variantBuilder struct {
	*experiment.Design
	*catalog
	Variants []*Variant

	variants      map[string]*Variant // by uid
	pluginDigests map[*descriptor.Plugin]string
}

func (b *variantBuilder) resolveVariants() {
	rows, err := b.Rows()
	if b.Failed("factors", "", err) {
		return
	}
	for _, r := range rows {
		// Rows that differ only in spelling, as 1 and "1" do for a text parameter, are one variant.
		if v := b.newVariant(r); v != nil && b.variants[v.UID] == nil {
			b.Variants, b.variants[v.UID] = append(b.Variants, v), v
		}
	}
	if b.Findings.Valid() {
		b.labelVariants()
		b.markBaseline()
		b.resolveParts()
	}
}

func (b *variantBuilder) newVariant(r experiment.Row) *Variant {
	v := &Variant{Variant: history.Variant{Values: r}}
	b.setAgent(v)
	b.setPlugins(v)
	if !b.setRuntime(v) {
		return nil
	}
	b.setRuntimeEnv(v)
	if v.agent == nil {
		return nil
	}
	enabled := map[string]string{}
	for _, choice := range v.plugins {
		enabled[choice.Descriptor.UID()] = fmt.Sprint(choice.Enabled, " ", b.pluginDigest(choice.Descriptor))
	}
	var err error
	v.ConfigHash, err = manifest.Document(struct {
		Experiment string            `json:"source_digest"`
		Agent      string            `json:"agent"`
		Config     map[string]any    `json:"agent_config"`
		Plugins    map[string]string `json:"plugins"`
		Runtime    string            `json:"runtime,omitempty"`
		RuntimeEnv map[string]string `json:"runtime_env"`
	}{b.Digest, v.agent.Descriptor.UID(), v.AgentConfig, enabled, v.runtimeUID(), v.RuntimeEnv})
	if b.Failed("agent.config", "agent_parameter_value", err) {
		return nil
	}
	v.UID = "v-" + manifest.Hex(v.ConfigHash)[:12]
	return v
}

func (b *variantBuilder) setAgent(v *Variant) {
	ref, at := b.File.Agent.String(), experiment.Key("agent.id")
	for _, f := range b.FactorsThat(experiment.PicksAgent) {
		// The version under agent: holds wherever the factor picks that agent.
		if picked := fmt.Sprint(v.Values[f.ID]); picked != b.File.Agent.ID {
			ref, at = picked, experiment.AtDimensions
		}
	}
	d, err := b.registry.Agents.Find(ref)
	if b.Failed(at, "agent_unknown", err) {
		return
	}
	b.pin(descriptor.KindAgent, d)
	config := map[string]any{}
	maps.Copy(config, b.File.Agent.Config)
	if _, err := agents.New(b.project, d, config); b.Failed("agent.config", "", err) {
		return
	}
	for _, f := range b.FactorsThat(experiment.SetsParameter) {
		if _, conflict := b.File.Agent.Config[f.Target]; conflict {
			b.Fail("agent.config", "factor_config_conflict", "remove it from agent.config",
				"%s is both a factor and set in agent.config", f.Target)
		}
		if v.Values[f.ID] != nil {
			config[f.Target] = v.Values[f.ID]
		}
	}
	agent, err := agents.New(b.project, d, config)
	if err != nil {
		code := "factor_not_agent_parameter"
		if errors.Is(err, agents.ErrParameterValue) {
			code = "factor_value_not_agent_allowed"
		}
		b.Failed(experiment.AtDimensions, code, err)
		return
	}
	v.agent, v.Agent, v.AgentConfig, v.Control = agent, d.ID, agent.Parameters, agent.Control()
	if model := b.registry.Model(agent.Model()); model != nil {
		b.pin(descriptor.KindModel, model)
	}
}

func (b *variantBuilder) setPlugins(v *Variant) {
	choose := func(at experiment.Key, ref string, enabled bool) {
		d, err := b.registry.Plugins.Find(ref)
		switch {
		case b.Failed(at, "plugin_unknown", err):
		case !d.Benchmark.Enabled:
			b.Fail(at, "plugin_disabled", "set benchmark.enabled in "+d.File,
				"the plugin %s is not enabled for experiments", d.ID)
		case slices.ContainsFunc(v.plugins, func(c plugin.Choice) bool { return c.Descriptor.ID == d.ID }):
			b.Fail(at, "factor_config_conflict", "name it once: under plugins, or as a factor",
				"the plugin %s is named twice", d.ID)
		default:
			b.pin(descriptor.KindPlugin, d)
			v.plugins = append(v.plugins, plugin.Choice{Descriptor: d, Enabled: enabled})
		}
	}
	for _, ref := range b.File.Plugins {
		choose("plugins", ref, true)
	}
	for _, f := range b.FactorsThat(experiment.TogglesPlugin) {
		choose(experiment.AtDimensions, f.Target, v.Values[f.ID] == true)
	}
	// The other versions are off, so that a run shows them to be absent.
	for _, f := range b.FactorsThat(experiment.PicksPlugin) {
		for _, value := range f.Values {
			if d, err := b.registry.Plugins.Find(fmt.Sprint(value)); err == nil && b.locate(d).Absent() {
				b.pin(descriptor.KindPlugin, d)
			} else {
				choose(experiment.AtDimensions, fmt.Sprint(value), v.Values[f.ID] == value)
			}
		}
	}
}

// pluginDigest hashes each plugin's files once.
func (b *variantBuilder) pluginDigest(d *descriptor.Plugin) string {
	if _, known := b.pluginDigests[d]; !known {
		digest, err := b.locate(d).Digest()
		b.Failed("plugins", "plugin_unreadable", err)
		b.pluginDigests[d] = digest
	}
	return b.pluginDigests[d]
}

func (b *variantBuilder) markBaseline() {
	rows := make([]experiment.Row, len(b.Variants))
	for i, v := range b.Variants {
		rows[i] = v.Values
	}
	if i := b.ChooseBaseline(rows, func(i int) string { return b.Variants[i].Label }); i >= 0 {
		b.Variants[i].Baseline = true
	}
}
