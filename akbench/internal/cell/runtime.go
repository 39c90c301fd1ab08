package cell

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver/meter"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// A connection is a cell's use of its runtime. It is empty in direct mode.
type connection struct {
	lease    *modelserver.Lease
	config   *record.RuntimeConfig
	upstream *meter.Upstream
}

// release lets the runtime serve another configuration. It may be called twice.
func (c *connection) release() {
	if c.lease != nil {
		c.lease.Release()
		c.lease = nil
	}
}

// mode returns the mode that the cell names, or else the one that its runtime implies.
func (s Spec) mode() descriptor.Mode {
	if s.Mode != "" || s.Runtime == nil {
		return cmp.Or(s.Mode, descriptor.Direct)
	}
	if slices.Contains(s.Runtime.ExecutionModes, descriptor.ViaRuntime) {
		return descriptor.ViaRuntime
	}
	return descriptor.ViaRouter
}

func (s Spec) checkMode() error {
	switch d := s.Runtime; {
	case d == nil && (s.Mode != descriptor.Direct || s.Lifecycle != ""):
		return exitcode.New("runtime_required", "only direct mode, which has no lifecycle, runs without a runtime").
			WithHint(`name a runtime; "akbench runtime list" shows them`)
	case d == nil && s.Caps != record.Caps{}:
		return exitcode.New("runtime_required", "a cap on one run is enforced by the meter, which direct mode lacks").
			WithHint("name a runtime, such as anthropic, openai or gemini")
	case d != nil && (s.Mode == descriptor.Direct || !slices.Contains(d.ExecutionModes, s.Mode)):
		return exitcode.New("runtime_mode_unsupported", "runtime %s cannot be used in %s mode", d.ID, s.Mode).
			WithHint("choose runtime or router, and list it under execution_modes in %s", d.File)
	}
	return nil
}

// connect finds or starts the cell's runtime, and refuses one that would spoil
// the result. The caller releases the connection, also after an error.
func (r *Runner) connect(ctx context.Context, spec Spec, p prepared) (c connection, err error) {
	if spec.Runtime == nil {
		return c, nil
	}
	a := p.agent
	model := r.Registry.Model(a.Model())
	if spec.Caps.CostUSD > 0 && !r.Registry.HasPrices(a.Model()) {
		return c, exitcode.New("cost_unknown", "a cost cap needs the prices of the model %q", a.Model()).
			WithHint("name a model, and give it a descriptor with prices in descriptors/models")
	}
	c.lease, err = r.runtimes.Acquire(ctx, modelserver.Request{
		Descriptor: spec.Runtime, Lifecycle: spec.Lifecycle, Env: spec.RuntimeEnv, Model: a.Model(), Declared: model,
	})
	if err != nil {
		return c, err
	}
	ready, err := c.lease.Ready(ctx)
	if err != nil {
		return c, err
	}
	c.config, c.upstream = ready.Config, new(ready.Upstream)
	c.upstream.Price = r.Registry.Cost
	return c, a.CheckRuntime(ctx, p.box, c.upstream)
}

// runtimePin identifies the runtime for the manifest, or is nil in direct mode.
func (a *try) runtimePin() *record.RuntimePin {
	d := a.spec.Runtime
	if d == nil {
		return nil
	}
	pin := &record.RuntimePin{ID: d.ID, Lifecycle: string(a.spec.Lifecycle)}
	if a.lease != nil {
		pin.Lifecycle = string(a.lease.Lifecycle)
	}
	if a.config != nil {
		pin.Effective = a.config.Effective
	}
	return pin
}

// observeRuntime records what the meter and the server saw, and gives the server back.
func (a *try) observeRuntime(report *meter.Report) error {
	if report == nil {
		return nil
	}
	defer a.release()
	seen := &a.run.Observations
	seen.ModelCallCount, seen.ActiveSeconds = new(len(report.Calls)), &report.ActiveSeconds
	for _, call := range report.Calls {
		if call.Error != "" {
			seen.ModelErrorCount++
		}
	}
	if name, content := a.lease.Log(); name != "" {
		if _, taken := a.files[name]; taken || name == record.File || name == record.DiffFile {
			name = "runtime-" + name
		}
		a.files[name] = content
	}
	if a.spec.Runtime.Adapter == descriptor.RouterAdapter {
		launched := a.lease.Lifecycle == descriptor.ManagedLifecycle
		a.run.Plugins = append(a.run.Plugins,
			plugin.RouterEvidence(a.Registry.Plugins.All(), a.lease.Getenv, launched)...)
	}

	var calls bytes.Buffer
	encoder := json.NewEncoder(&calls)
	for _, call := range report.Calls {
		if err := encoder.Encode(call); err != nil {
			return err
		}
	}
	a.files[record.ModelCallsFile] = calls.Bytes()
	return nil
}
