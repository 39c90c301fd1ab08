package record

import (
	"time"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// ModelCall is one request that the meter saw.
type ModelCall struct {
	Protocol       driver.Protocol `json:"protocol"`
	RequestedModel string          `json:"requested_model"`
	// Model is the one named in the reply.
	Model string `json:"model,omitempty"`
	// Usage is nil when the server did not report it.
	Usage *transcript.Usage `json:"token_usage"`
	// CostUSD is the server's own figure, if it gave one.
	CostUSD *float64 `json:"cost_usd,omitempty"`

	StartedAt        time.Time `json:"started_at"`
	FirstByteSeconds float64   `json:"first_byte_seconds"`
	Seconds          float64   `json:"seconds"`

	Status int    `json:"status"` // 0 when no reply came
	Error  string `json:"error,omitempty"`
}

// Caps bound what one run may spend. Zero means no bound.
type Caps struct {
	Tokens  int64   `json:"max_tokens,omitempty"`
	CostUSD float64 `json:"max_cost_usd,omitempty"`
}

// RuntimeConfig is a runtime's configuration triad. The settings are free-form,
// since a router's come from a file of its own.
type RuntimeConfig struct {
	Requested map[string]any `json:"requested_config"`
	// Effective is read from the server, never copied from the request. It is nil if it cannot be read.
	Effective map[string]any  `json:"effective_config"`
	Observed  RuntimeObserved `json:"observed_config"`
	// Status is one of package descriptor's verification statuses.
	Status string   `json:"verification_status"`
	Notes  []string `json:"notes"`
}

// RuntimeObserved is what akbench saw of a runtime for itself.
type RuntimeObserved struct {
	ServedModels []string          `json:"served_models"`
	Protocols    []driver.Protocol `json:"protocols"`
	// CanonicalModel is the name under which the server says that it answers for the model.
	CanonicalModel string `json:"canonical_model,omitempty"`
	ConfigFile     string `json:"config_file,omitempty"`
	// Mismatches and Unconfirmed hold the dotted paths of requested settings
	// that differ from the effective ones, and that could not be read.
	Mismatches  []string `json:"mismatches"`
	Unconfirmed []string `json:"unconfirmed"`
}
