package experiment

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver"
)

const atRuntime key = "execution.runtime"

func (p *Plan) checkMode() {
	switch mode, ref := p.File.Execution.Mode, p.File.Execution.Runtime; {
	case len(p.factorsThat(picksRuntime)) > 0: // each variant's mode follows its runtime
	case ref == nil && mode != descriptor.Direct:
		p.fail("execution.mode", "runtime_required", "name one under execution.runtime", "mode %s needs a runtime", mode)
	case ref != nil && mode == descriptor.Direct:
		p.fail(atRuntime, "runtime_mode_unsupported", "set execution.mode to runtime", "mode direct uses no runtime")
	}
}

// setRuntime gives a variant the file's runtime, or the one that a factor picks.
// It reports whether that is usable.
func (p *Plan) setRuntime(v *Variant) bool {
	var request modelserver.Request
	name, at := string(descriptor.Direct), atRuntime
	if ref := p.File.Execution.Runtime; ref != nil {
		name, request.Lifecycle = ref.String(), ref.Lifecycle
	}
	for _, f := range p.factorsThat(picksRuntime) {
		name, at = fmt.Sprint(v.Values[f.ID]), atDimensions
	}
	if name == string(descriptor.Direct) {
		return true
	}
	d, err := p.registry.Runtimes.Find(name)
	if p.failed(at, "runtime_unknown", err) {
		return false
	}
	p.pin(descriptor.KindRuntime, d)
	v.runtime, request.Descriptor = d, d
	if mode := p.File.Execution.Mode; mode != descriptor.Direct {
		if v.mode = mode; !slices.Contains(d.ExecutionModes, mode) {
			p.fail("execution.mode", "runtime_mode_unsupported", "choose one of "+spell(d.ExecutionModes),
				"the runtime %s does not support mode %s", d.ID, mode)
		}
	}
	// One lifecycle for all arms on a runtime, so that it is no hidden difference between them.
	if request.Lifecycle == "" && d.Managed != nil && p.setsRuntimeEnv() {
		request.Lifecycle = descriptor.ManagedLifecycle
	}
	v.lifecycle, err = request.ChosenLifecycle()
	return !p.failed(at, "", err)
}

func (p *Plan) setsRuntimeEnv() bool {
	ref := p.File.Execution.Runtime
	return ref != nil && len(ref.Env) > 0 || len(p.factorsThat(setsRuntimeVariable)) > 0 ||
		slices.ContainsFunc(p.File.Factors.Combinations, func(r map[string]any) bool { return r[runtimeEnvKey] != nil })
}

// setRuntimeEnv layers a variant's variables, weakest first: the file's, the factors', the row's.
func (p *Plan) setRuntimeEnv(v *Variant) {
	env := map[string]string{}
	if ref := p.File.Execution.Runtime; ref != nil {
		maps.Copy(env, ref.Env)
	}
	managed := v.lifecycle == descriptor.ManagedLifecycle
	for _, f := range p.factorsThat(setsRuntimeVariable) {
		if d, err := p.registry.Plugins.Find(f.target); err == nil {
			p.pin(descriptor.KindPlugin, d)
		}
		switch {
		case v.runtime == nil:
			p.fail(atDimensions, "plugin_factor_without_runtime", "name the router under execution.runtime",
				"the factor %s sets a router's plugin, and there is no runtime", f.ID)
		case !managed || v.runtime.Managed.FactorEnv[f.ID] == "":
			p.fail(atDimensions, "per_run_plugin_control_unsupported",
				"use the managed lifecycle, and map the factor to a variable in the runtime's managed.factor_env",
				"the runtime %s cannot set %s for each run", v.runtime.ID, f.ID)
		default:
			env[v.runtime.Managed.FactorEnv[f.ID]] = fmt.Sprint(v.Values[f.ID])
			p.warn(atDimensions, "plugin_factor_verified_by_construction", `check it with "akbench plugin verify"`,
				"%s is set by starting the runtime with it, which does not show that the plugin obeyed", f.ID)
		}
	}
	fromRow, _ := runtimeEnv(v.Values[runtimeEnvKey]) // checked with the rows
	maps.Copy(env, fromRow)
	if len(env) == 0 {
		return
	}
	v.RuntimeEnv = env
	if !managed {
		p.fail(atRuntime, "runtime_environment_needs_managed", "use a runtime with the managed lifecycle",
			"variables can be set only for a runtime that akbench starts")
	}
}
