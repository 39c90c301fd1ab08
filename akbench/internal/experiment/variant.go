package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// Variant is one arm of an experiment, with all that its runs need.
type Variant struct {
	history.Variant
	RuntimeEnv map[string]string `json:"runtime_env,omitempty"`

	agent   *agents.Agent
	plugins []plugin.Choice
	memory  record.MemoryArm

	runtime   *descriptor.Runtime // nil in direct mode
	mode      descriptor.Mode
	lifecycle descriptor.Lifecycle
}

// Settings spells out all that the variant sets.
func (v *Variant) Settings() string {
	settings := []string{"agent=" + v.agent.Descriptor.UID()}
	for _, name := range slices.Sorted(maps.Keys(v.AgentConfig)) {
		settings = append(settings, fmt.Sprint(name, "=", v.AgentConfig[name]))
	}
	for _, choice := range v.plugins {
		settings = append(settings, choice.Descriptor.ID+"="+labelValue(choice.Enabled))
	}
	if v.runtime != nil {
		settings = append(settings, "runtime="+v.runtimeUID())
	}
	for _, name := range slices.Sorted(maps.Keys(v.RuntimeEnv)) {
		settings = append(settings, name+"="+v.RuntimeEnv[name])
	}
	return strings.Join(settings, ", ")
}

func (v *Variant) runtimeUID() string {
	if v.runtime == nil {
		return ""
	}
	return v.runtime.UID()
}

func (p *Plan) resolveVariants() {
	rows, err := p.rows()
	if p.failed("factors", "", err) {
		return
	}
	for _, r := range rows {
		// Rows that differ only in spelling, as 1 and "1" do for a text parameter, are one variant.
		if v := p.newVariant(r); v != nil && p.variants[v.UID] == nil {
			p.Variants, p.variants[v.UID] = append(p.Variants, v), v
		}
	}
	if p.Findings.Valid() {
		p.labelVariants()
		p.markBaseline()
	}
}

func (p *Plan) newVariant(r row) *Variant {
	v := &Variant{Variant: history.Variant{Values: r}}
	p.setAgent(v)
	p.setPlugins(v)
	if !p.setRuntime(v) {
		return nil
	}
	p.setRuntimeEnv(v)
	if v.agent == nil {
		return nil
	}
	enabled := map[string]string{}
	for _, choice := range v.plugins {
		enabled[choice.Descriptor.UID()] = fmt.Sprint(choice.Enabled, " ", p.pluginDigest(choice.Descriptor))
	}
	var err error
	v.ConfigHash, err = manifest.Document(struct {
		Experiment string            `json:"source_digest"`
		Agent      string            `json:"agent"`
		Config     map[string]any    `json:"agent_config"`
		Plugins    map[string]string `json:"plugins"`
		Runtime    string            `json:"runtime,omitempty"`
		RuntimeEnv map[string]string `json:"runtime_env"`
	}{p.Digest, v.agent.Descriptor.UID(), v.AgentConfig, enabled, v.runtimeUID(), v.RuntimeEnv})
	if p.failed("agent.config", "agent_parameter_value", err) {
		return nil
	}
	v.UID = "v-" + manifest.Hex(v.ConfigHash)[:12]
	return v
}

func (p *Plan) setAgent(v *Variant) {
	ref, at := p.File.Agent.String(), key("agent.id")
	for _, f := range p.factorsThat(picksAgent) {
		// The version under agent: holds wherever the factor picks that agent.
		if picked := fmt.Sprint(v.Values[f.ID]); picked != p.File.Agent.ID {
			ref, at = picked, atDimensions
		}
	}
	d, err := p.registry.Agents.Find(ref)
	if p.failed(at, "agent_unknown", err) {
		return
	}
	p.pin(descriptor.KindAgent, d)
	config := map[string]any{}
	maps.Copy(config, p.File.Agent.Config)
	if _, err := agents.New(p.project, d, config); p.failed("agent.config", "", err) {
		return
	}
	for _, f := range p.factorsThat(setsParameter) {
		if _, conflict := p.File.Agent.Config[f.target]; conflict {
			p.fail("agent.config", "factor_config_conflict", "remove it from agent.config",
				"%s is both a factor and set in agent.config", f.target)
		}
		if v.Values[f.ID] != nil {
			config[f.target] = v.Values[f.ID]
		}
	}
	agent, err := agents.New(p.project, d, config)
	if err != nil {
		code := "factor_not_agent_parameter"
		if exitcode.Describe(err).Code == "agent_parameter_value" {
			code = "factor_value_not_agent_allowed"
		}
		p.failed(atDimensions, code, err)
		return
	}
	v.agent, v.Agent, v.AgentConfig, v.Control = agent, d.ID, agent.Parameters, agent.Control()
	if model := p.registry.Model(agent.Model()); model != nil {
		p.pin(descriptor.KindModel, model)
	}
}

func (p *Plan) setPlugins(v *Variant) {
	choose := func(at key, ref string, enabled bool) {
		d, err := p.registry.Plugins.Find(ref)
		switch {
		case p.failed(at, "plugin_unknown", err):
		case !d.Benchmark.Enabled:
			p.fail(at, "plugin_disabled", "set benchmark.enabled in "+d.File,
				"the plugin %s is not enabled for experiments", d.ID)
		case slices.ContainsFunc(v.plugins, func(c plugin.Choice) bool { return c.Descriptor.ID == d.ID }):
			p.fail(at, "factor_config_conflict", "name it once: under plugins, or as a factor",
				"the plugin %s is named twice", d.ID)
		default:
			p.pin(descriptor.KindPlugin, d)
			v.plugins = append(v.plugins, plugin.Choice{Descriptor: d, Enabled: enabled})
		}
	}
	for _, ref := range p.File.Plugins {
		choose("plugins", ref, true)
	}
	for _, f := range p.factorsThat(togglesPlugin) {
		choose(atDimensions, f.target, v.Values[f.ID] == true)
	}
}

// pluginDigest hashes each plugin's files once.
func (p *Plan) pluginDigest(d *descriptor.Plugin) string {
	if _, known := p.pluginDigests[d]; !known {
		digest, err := plugin.Digest(p.project.Root, d)
		p.failed("plugins", "plugin_unreadable", err)
		p.pluginDigests[d] = digest
	}
	return p.pluginDigests[d]
}

func (p *Plan) factorsThat(does effect) []*Factor {
	return slices.DeleteFunc(slices.Clone(p.Factors), func(f *Factor) bool { return f.effect != does })
}

// varies reports whether the variants differ in what of returns.
func (p *Plan) varies(of func(*Variant) any) bool {
	return slices.ContainsFunc(p.Variants, func(v *Variant) bool {
		return identity(of(v)) != identity(of(p.Variants[0]))
	})
}

// labelVariants names each variant by what sets it apart: "codex:gpt-5, notes=on".
func (p *Plan) labelVariants() {
	agentName := func(v *Variant) any { return v.Agent }
	if !p.varies(agentName) && p.varies(func(v *Variant) any { return v.agent.Descriptor.UID() }) {
		agentName = func(v *Variant) any { return v.agent.Descriptor.UID() }
	}
	showAgent := p.varies(agentName) || len(p.Variants) == 1
	var shown []string
	for _, f := range p.Factors {
		inName := f.effect == picksAgent || showAgent && f.effect == setsParameter && f.target == "model"
		if !inName && p.varies(func(v *Variant) any { return v.Values[f.ID] }) {
			shown = append(shown, f.ID)
		}
	}
	taken := map[string]bool{}
	for _, v := range p.Variants {
		var parts []string
		if showAgent {
			parts = append(parts, strings.TrimSuffix(fmt.Sprint(agentName(v), ":", v.agent.Model()), ":"))
		}
		for _, id := range shown {
			parts = append(parts, id+"="+labelValue(v.Values[id]))
		}
		env, _ := runtimeEnv(v.Values[runtimeEnvKey]) // checked with the rows
		for _, name := range slices.Sorted(maps.Keys(env)) {
			parts = append(parts, name+"="+env[name])
		}
		v.Label = cmp.Or(strings.Join(parts, ", "), v.Agent)
		if taken[v.Label] {
			v.Label += " (" + v.UID + ")"
		}
		taken[v.Label] = true
	}
}

func labelValue(value any) string {
	switch value {
	case nil:
		return "default"
	case true:
		return "on"
	case false:
		return "off"
	}
	return fmt.Sprint(value)
}

// markBaseline picks, among the variants that match the declared baseline, the
// one with every factor at its pinned value, or else the first.
func (p *Plan) markBaseline() {
	declared := p.File.Factors.Baseline
	differs := func(v *Variant, f *Factor) bool { return identity(v.Values[f.ID]) != identity(f.Pinned) }
	candidates := slices.DeleteFunc(slices.Clone(p.Variants), func(v *Variant) bool {
		return slices.ContainsFunc(p.Factors, func(f *Factor) bool {
			_, isDeclared := declared[f.ID]
			return isDeclared && differs(v, f)
		})
	})
	if len(candidates) == 0 {
		p.fail("factors.baseline", "baseline_not_in_matrix", "add it as a row, or choose one of the rows",
			"no variant matches the baseline %s", spell(declared))
		return
	}
	exact := slices.IndexFunc(candidates, func(v *Variant) bool {
		return !slices.ContainsFunc(p.Factors, func(f *Factor) bool { return differs(v, f) })
	})
	baseline := candidates[max(exact, 0)]
	baseline.Baseline = true
	if len(declared) == 0 && len(p.Variants) > 1 && len(p.factorsThat(togglesPlugin)) < len(p.Factors) {
		p.warn("factors", "baseline_undeclared", "choose it before seeing results, with factors.baseline",
			"no baseline is declared, so it is %s", baseline.Label)
	}
}
