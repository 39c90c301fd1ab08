package replay

import (
	"time"

	"github.com/rigkit-dev/rigkit/rigmode/internal/match"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript/saved"
)

// Report is what a set of modes would have done. Whatever it quotes of a prompt is screened for secrets.
type Report struct {
	saved.Summary
	// Since is the start of the period, or nil for all time.
	Since   *time.Time `json:"since"`
	Prompts int        `json:"prompts"`
	// Matched counts the prompts to which some mode applies.
	Matched int `json:"matched"`
	// Modes lists them all, the commonest first.
	Modes []*ModeCount `json:"modes"`
	// Openings are the commonest of the prompts that get no mode.
	Openings []Opening `json:"openings"`
	// Pushbacks and Interrupts count the prompts that drew one, and Setbacks lists the newest of those.
	// Pushbacks is nil if no markers are configured.
	Pushbacks  *int      `json:"pushbacks"`
	Interrupts int       `json:"interrupts"`
	Setbacks   []Setback `json:"setbacks"`
	// Against is nil unless a second set of modes was given.
	Against *Comparison `json:"against"`
}

// ModeCount is about the prompts to which one mode applies.
type ModeCount struct {
	Name    string `json:"name"`
	Prompts int    `json:"prompts"`
	// Sent leaves out those that its cooldown skips.
	Sent       int  `json:"sent"`
	Pushbacks  *int `json:"pushbacks"`
	Interrupts int  `json:"interrupts"`
	// Terms lists them all, the commonest first. A prompt counts for its best match alone.
	Terms []TermCount `json:"terms"`
}

// TermCount is how often a term fires.
type TermCount struct {
	Term    string    `json:"term"`
	Key     match.Key `json:"key"`
	Prompts int       `json:"prompts"`
}

// Opening is the first words of some requests.
type Opening struct {
	Words   string `json:"opening"`
	Prompts int    `json:"prompts"`
}

// Quote is a past prompt.
type Quote struct {
	Time      time.Time `json:"ts"`
	Agent     string    `json:"agent"`
	SessionID string    `json:"session_id"`
	// Prompt is its start, on one line.
	Prompt string `json:"prompt"`
	// Modes are those that apply to it.
	Modes []string `json:"modes"`
}

// Setback is a prompt whose work was interrupted, or that the next prompt pushed back on.
type Setback struct {
	Quote
	Interrupted bool `json:"interrupted"`
	// Pushback is the start of that next prompt, and Marker the term that it holds.
	Pushback *string `json:"pushback"`
	Marker   *string `json:"marker"`
}

// Comparison is about the prompts on which two sets of modes differ.
type Comparison struct {
	// Matched counts the prompts to which a mode of the second set applies.
	Matched   int `json:"matched"`
	Differing int `json:"differing"`
	// Differences lists the newest of them.
	Differences []Difference `json:"differences"`
}

// Difference is a prompt, with the modes that the second set gives it.
type Difference struct {
	Quote
	Against []string `json:"against"`
}
