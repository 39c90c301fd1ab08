package bind

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver"
)

const atRuntime experiment.Key = "execution.runtime"

func (b *variantBuilder) checkMode() {
	switch mode, ref := b.File.Execution.Mode, b.File.Execution.Runtime; {
	case len(b.FactorsThat(experiment.PicksRuntime)) > 0: // each variant's mode follows its runtime
	case ref == nil && mode != descriptor.Direct:
		b.Fail("execution.mode", "runtime_required", "name one under execution.runtime", "mode %s needs a runtime", mode)
	case ref != nil && mode == descriptor.Direct:
		b.Fail(atRuntime, "runtime_mode_unsupported", "set execution.mode to runtime", "mode direct uses no runtime")
	}
}

// setRuntime gives a variant the file's runtime, or the one that a factor picks.
// It reports whether that is usable.
func (b *variantBuilder) setRuntime(v *Variant) bool {
	var request modelserver.Request
	name, at := string(descriptor.Direct), atRuntime
	if ref := b.File.Execution.Runtime; ref != nil {
		name, request.Lifecycle = ref.String(), ref.Lifecycle
	}
	for _, f := range b.FactorsThat(experiment.PicksRuntime) {
		name, at = fmt.Sprint(v.Values[f.ID]), experiment.AtDimensions
	}
	if name == string(descriptor.Direct) {
		return true
	}
	d, err := b.registry.Runtimes.Find(name)
	if b.Failed(at, "runtime_unknown", err) {
		return false
	}
	b.pin(descriptor.KindRuntime, d)
	v.runtime, request.Descriptor = d, d
	if mode := b.File.Execution.Mode; mode != descriptor.Direct {
		if v.mode = mode; !slices.Contains(d.ExecutionModes, mode) {
			b.Fail("execution.mode", "runtime_mode_unsupported", "choose one of "+experiment.Spell(d.ExecutionModes),
				"the runtime %s does not support mode %s", d.ID, mode)
		}
	}
	// One lifecycle for all arms on a runtime, so that it is no hidden difference between them.
	if request.Lifecycle == "" && d.Managed != nil && b.setsRuntimeEnv() {
		request.Lifecycle = descriptor.ManagedLifecycle
	}
	v.lifecycle, err = request.ChosenLifecycle()
	return !b.Failed(at, "", err)
}

func (b *variantBuilder) setsRuntimeEnv() bool {
	ref := b.File.Execution.Runtime
	return ref != nil && len(ref.Env) > 0 || len(b.FactorsThat(experiment.SetsRuntimeVariable)) > 0 ||
		slices.ContainsFunc(b.File.Factors.Combinations, func(r map[string]any) bool {
			return r[experiment.RuntimeEnvKey] != nil
		})
}

// setRuntimeEnv layers a variant's variables, weakest first: the file's, the factors', the row's.
func (b *variantBuilder) setRuntimeEnv(v *Variant) {
	env := map[string]string{}
	if ref := b.File.Execution.Runtime; ref != nil {
		maps.Copy(env, ref.Env)
	}
	managed := v.lifecycle == descriptor.ManagedLifecycle
	for _, f := range b.FactorsThat(experiment.SetsRuntimeVariable) {
		if d, err := b.registry.Plugins.Find(f.Target); err == nil {
			b.pin(descriptor.KindPlugin, d)
		}
		switch {
		case v.runtime == nil:
			b.Fail(experiment.AtDimensions, "plugin_factor_without_runtime", "name the router under execution.runtime",
				"the factor %s sets a router's plugin, and there is no runtime", f.ID)
		case !managed || v.runtime.Managed.FactorEnv[f.ID] == "":
			b.Fail(experiment.AtDimensions, "per_run_plugin_control_unsupported",
				"use the managed lifecycle, and map the factor to a variable in the runtime's managed.factor_env",
				"the runtime %s cannot set %s for each run", v.runtime.ID, f.ID)
		default:
			env[v.runtime.Managed.FactorEnv[f.ID]] = fmt.Sprint(v.Values[f.ID])
			b.Warn(experiment.AtDimensions, "plugin_factor_verified_by_construction",
				`check it with "akbench plugin verify"`,
				"%s is set by starting the runtime with it, which does not show that the plugin obeyed", f.ID)
		}
	}
	fromRow := experiment.Row(v.Values).RuntimeEnv()
	maps.Copy(env, fromRow)
	if len(env) == 0 {
		return
	}
	v.RuntimeEnv = env
	if !managed {
		b.Fail(atRuntime, "runtime_environment_needs_managed", "use a runtime with the managed lifecycle",
			"variables can be set only for a runtime that akbench starts")
	}
}
