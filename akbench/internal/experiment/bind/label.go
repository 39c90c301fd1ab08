package bind

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
)

// Settings spells out all that the variant sets.
func (v *Variant) Settings() string {
	settings := []string{"agent=" + v.agent.Descriptor.UID()}
	for _, name := range slices.Sorted(maps.Keys(v.AgentConfig)) {
		settings = append(settings, fmt.Sprint(name, "=", v.AgentConfig[name]))
	}
	for _, choice := range v.plugins {
		settings = append(settings, choice.Descriptor.ID+"="+experiment.Label(choice.Enabled))
	}
	if v.runtime != nil {
		settings = append(settings, "runtime="+v.runtimeUID())
	}
	for _, name := range slices.Sorted(maps.Keys(v.RuntimeEnv)) {
		settings = append(settings, name+"="+v.RuntimeEnv[name])
	}
	return strings.Join(settings, ", ")
}

// varies reports whether the variants differ in what of returns.
func (b *variantBuilder) varies(of func(*Variant) any) bool {
	return slices.ContainsFunc(b.Variants, func(v *Variant) bool {
		return !experiment.Same(of(v), of(b.Variants[0]))
	})
}

func isNoToggle(f *experiment.Factor) bool { return f.Effect != experiment.TogglesPlugin }

// switchedOff names a variant by the plugins that it lacks, which is shorter than giving each one's setting.
func switchedOff(v *Variant, toggles []*experiment.Factor) string {
	var off []string
	for _, f := range toggles {
		if v.Values[f.ID] != true {
			off = append(off, f.ID)
		}
	}
	if len(off) == 0 {
		return "everything"
	}
	return "without " + strings.Join(off, ", ")
}

// labelVariants names each variant by what sets it apart: "codex:gpt-5, notes=on".
func (b *variantBuilder) labelVariants() {
	agentName := func(v *Variant) any { return v.Agent }
	if !b.varies(agentName) && b.varies(func(v *Variant) any { return v.agent.Descriptor.UID() }) {
		agentName = func(v *Variant) any { return v.agent.Descriptor.UID() }
	}
	showAgent := b.varies(agentName) || len(b.Variants) == 1
	var shown []*experiment.Factor
	for _, f := range b.Factors {
		inName := f.Effect == experiment.PicksAgent || showAgent && f.Effect == experiment.SetsParameter &&
			f.Target == "model"
		if !inName && b.varies(func(v *Variant) any { return v.Values[f.ID] }) {
			shown = append(shown, f)
		}
	}
	taken := map[string]bool{}
	for _, v := range b.Variants {
		var parts []string
		if showAgent {
			parts = append(parts, strings.TrimSuffix(fmt.Sprint(agentName(v), ":", v.agent.Model()), ":"))
		}
		spelled := shown
		if b.File.Factors.Screens() && len(shown) > 1 && !slices.ContainsFunc(shown, isNoToggle) {
			parts, spelled = append(parts, switchedOff(v, shown)), nil
		}
		for _, f := range spelled {
			part := experiment.Label(v.Values[f.ID])
			if f.Effect != experiment.PicksPlugin { // a plugin's id speaks for itself
				part = f.ID + "=" + part
			}
			parts = append(parts, part)
		}
		env := experiment.Row(v.Values).RuntimeEnv()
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
