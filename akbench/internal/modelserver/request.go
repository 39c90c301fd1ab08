package modelserver

import (
	"cmp"
	"maps"
	"os"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Down is the code of a server's fault, which may pass, unlike a fault of its configuration.
const Down = "runtime_down"

// A Request asks for a runtime in one configuration.
type Request struct {
	Descriptor *descriptor.Runtime
	// Lifecycle is chosen from the descriptor's if empty.
	Lifecycle descriptor.Lifecycle
	// Env is added to a managed server's environment.
	Env map[string]string

	Model string
	// Declared is the model's descriptor, if it has one.
	Declared *descriptor.Model
	// Settings are requested on top of those in the descriptors.
	Settings map[string]any
	// ConfigFile replaces the descriptor's JSON file of effective settings.
	ConfigFile string
}

// requested returns the settings that the request wants, by their dotted paths.
func (r Request) requested() settings {
	wanted := Flatten(r.Descriptor.Configuration)
	if r.Model != "" {
		wanted[modelSetting] = r.Model
	}
	if m := r.Declared; m != nil && m.ContextWindow > 0 {
		wanted[contextSetting] = m.ContextWindow
	}
	if m := r.Declared; m != nil && m.ToolCalling != nil && *m.ToolCalling {
		wanted[toolsSetting] = true
	}
	maps.Copy(wanted, Flatten(r.Settings))
	return wanted
}

func (r Request) model() string {
	model, _ := r.requested()[modelSetting].(string)
	return model
}

// ChosenLifecycle returns the lifecycle to use. Left to choose, it starts a
// server only when it must.
func (r Request) ChosenLifecycle() (descriptor.Lifecycle, error) {
	d, lifecycle := r.Descriptor, r.Lifecycle
	canStart := d.Managed != nil
	canObserve := !canStart || slices.Contains(d.Lifecycles, descriptor.ExternalLifecycle)
	if lifecycle == "" {
		lifecycle = descriptor.ExternalLifecycle
		if canStart && (!canObserve || len(r.Env) > 0) {
			lifecycle = descriptor.ManagedLifecycle
		}
	}
	switch {
	case !slices.Contains(lifecycle.Choices(), string(lifecycle)):
		return "", exitcode.Unknown("lifecycle", string(lifecycle), lifecycle.Choices()).WithStatus(exitcode.WrongUsage)
	case lifecycle == descriptor.ManagedLifecycle && !canStart:
		return "", exitcode.New("runtime_lifecycle_unsupported",
			"runtime %s cannot be managed, since it has no command to start it", d.ID).
			WithHint("choose the external lifecycle for a server that is running already, or give "+
				"managed.command in %s", d.File)
	case lifecycle == descriptor.ExternalLifecycle && !canObserve:
		return "", exitcode.New("runtime_lifecycle_unsupported", "runtime %s cannot be external", d.ID).
			WithHint("choose the managed lifecycle, or add external to supported_lifecycles in %s", d.File)
	case lifecycle == descriptor.ExternalLifecycle && len(r.Env) > 0:
		return "", exitcode.New("runtime_environment_needs_managed",
			"the environment of runtime %s cannot be set, since akbench does not start it", d.ID).
			WithHint("use the managed lifecycle")
	}
	return lifecycle, nil
}

// key checks the required variables and returns the first one's value.
func (r Request) key() (key string, err error) {
	d := r.Descriptor
	for _, name := range d.RequiredEnv {
		value := cmp.Or(r.Env[name], os.Getenv(name))
		if value == "" {
			return "", exitcode.New("runtime_credential_missing", "runtime %s needs %s, which is not set", d.ID, name).
				WithHint("export it; it stays outside the sandbox")
		}
		key = cmp.Or(key, value)
	}
	return key, nil
}
