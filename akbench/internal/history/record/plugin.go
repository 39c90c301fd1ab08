package record

// PluginEvidence is what is known of one plugin in one run.
type PluginEvidence struct {
	ID      string `json:"id"`
	Version string `json:"version"`
	Type    string `json:"type"`
	// Enabled is the arm's setting. The control arm lists the plugin too, to
	// show that it was absent.
	Enabled bool `json:"enabled"`

	Installed Evidence `json:"installed"`
	Loaded    Evidence `json:"loaded"` // seen in a model request or an agent event
	Used      Evidence `json:"used"`   // a skill or tool of the plugin was called
	// ToolTokens estimates what its servers' tools add to a request. It is 0 if no request named them.
	ToolTokens int `json:"tool_tokens,omitempty"`
	// Differences is set where the plugin is on, and shares some of its text with one that is off.
	Differences []Difference `json:"differences,omitempty"`
}

// Difference says whether any of the text that a plugin has over another reached the model.
type Difference struct {
	From string `json:"from"`
	Seen bool   `json:"seen"`
}

// Verified reports whether the run was the arm that it claims to be: the plugin
// was seen to load where it is on, and was not where it is off.
func (p PluginEvidence) Verified() bool {
	return p.Enabled == (p.Loaded.Answer == Yes)
}

// Evidence is an answer with its grounds.
type Evidence struct {
	Answer Answer `json:"answer"`
	Detail string `json:"detail"`
}

// Answer is yes, no, or unknown when there was no way to see.
type Answer string

// The answers.
const (
	Yes     Answer = "yes"
	No      Answer = "no"
	Unknown Answer = "unknown"
)

// Memory is what a run of a memory experiment did with its store.
type Memory struct {
	Arm          MemoryArm `json:"arm"`
	Scenario     string    `json:"scenario,omitempty"`
	ScenarioType string    `json:"scenario_type,omitempty"`
	// Plugin is the id of the plugin that holds the store.
	Plugin string `json:"plugin,omitempty"`
	// Snapshot is the digest of the store that the run started from.
	Snapshot string `json:"snapshot,omitempty"`
	// Readiness is verified, or unverified for a replay that started regardless of the gate.
	Readiness string `json:"readiness,omitempty"`

	// Writes counts the files of the store that the run added, changed or removed.
	Writes int `json:"write_count"`
	// Retrievals counts the tool calls that returned remembered text; nil when
	// the agent's events do not show them, or the store is not text.
	Retrievals *int `json:"retrieval_count"`
	// Hit says whether remembered text reached the agent; nil when the store
	// was empty or there was no way to see.
	Hit       *bool `json:"hit"`
	SizeBytes int64 `json:"size_bytes"` // after the run
	// Kept says that the store, as the run left it, is among the artifacts.
	Kept bool `json:"kept,omitempty"`
}

// MemoryArm is a run's part in a memory experiment.
type MemoryArm string

// The arms of a memory experiment.
const (
	Learning MemoryArm = "learning"
	Replay   MemoryArm = "replay"
	Fresh    MemoryArm = "fresh"
)
