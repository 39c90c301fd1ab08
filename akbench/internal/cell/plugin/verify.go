package plugin

import (
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Verification is what "plugin verify" found of one plugin.
type Verification struct {
	Status    descriptor.Verification `json:"verification_status"`
	Installed record.Evidence         `json:"installed,omitzero"`
	Loaded    record.Evidence         `json:"loaded,omitzero"`
	Used      record.Evidence         `json:"used,omitzero"`
	*RouterState
}

// VerifyInAgent judges a plugin by what was seen when an agent started with it.
func VerifyInAgent(seen record.PluginEvidence) Verification {
	v := Verification{Status: descriptor.Unverified, Installed: seen.Installed, Loaded: seen.Loaded, Used: seen.Used}
	if seen.Verified() {
		v.Status = descriptor.Verified
	}
	return v
}

// VerifyInRouter judges a router's plugin by the router's effective variables.
func VerifyInRouter(d *descriptor.Plugin, getenv func(string) string, effective map[string]string) Verification {
	state := Observe(d, getenv, effective)
	return Verification{Status: state.Status, RouterState: &state}
}

// Err is nil if the plugin is verified.
func (v Verification) Err() error {
	if v.Status == descriptor.Verified {
		return nil
	}
	return exitcode.New("plugin_unverified", "not every plugin is verified").WithHint("see the evidence listed for each")
}

// Verifiable returns the plugins that are meant when none is named. An agent alone means
// those that load in one, and a router's configuration alone means the router's.
func Verifiable(all []*descriptor.Plugin, haveAgent, haveRouter bool) ([]*descriptor.Plugin, error) {
	meant := slices.DeleteFunc(slices.Clone(all), func(d *descriptor.Plugin) bool {
		return haveAgent != haveRouter && d.InRouter() == haveAgent
	})
	if len(meant) == 0 {
		return nil, exitcode.New("no_plugin", "there is no plugin to verify").
			WithHint("declare one in descriptors/plugins")
	}
	return meant, nil
}
