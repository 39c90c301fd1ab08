// Package journal keeps what rigmode remembers between prompts: the logs of
// attaches and gates, and each conversation's cooldowns.
package journal

import (
	"path/filepath"
	"slices"
	"time"
)

// formatVersion is that of every record. One that names none has version 1.
const formatVersion = 1

const (
	attachLog = "attach.jsonl"
	gateLog   = "gates.jsonl"
)

// Journal is the data folder.
type Journal struct{ Dir string }

// Attaches returns the log of the prompts that got modes.
func (j Journal) Attaches() Log[Attach] { return Log[Attach]{filepath.Join(j.Dir, attachLog)} }

// Gates returns the log of pushbacks.
func (j Journal) Gates() Log[Gate] { return Log[Gate]{filepath.Join(j.Dir, gateLog)} }

// Entry is what both kinds of record hold.
type Entry struct {
	Time      string   `json:"ts"`
	SessionID *string  `json:"session_id"`
	Modes     []string `json:"modes"`
	Version   int      `json:"version,omitempty"`
}

// NewEntry returns an entry with the present time.
func NewEntry(sessionID string, modes []string) Entry {
	const layout = "2006-01-02T15:04:05.000000-07:00"
	now := time.Now()
	now = now.In(time.FixedZone(now.Zone())) // read from within Format, the zone's file would outgrow the hook's stack
	return Entry{Time: now.Format(layout), SessionID: Nullable(sessionID), Modes: modes, Version: formatVersion}
}

// Nullable returns nil, which is logged as null, for an empty string.
func Nullable(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// When returns the time of the entry, or the zero time if it is malformed.
func (e Entry) When() time.Time {
	when, _ := time.Parse(time.RFC3339, e.Time)
	return when
}

func (e Entry) entry() Entry { return e }

// Attach records the modes that a prompt got.
type Attach struct {
	Entry
	Agent          string  `json:"agent"`
	TranscriptPath *string `json:"transcript_path"`
	Dir            *string `json:"cwd"`
	// Terms holds, by mode, the configured term that fired.
	Terms map[string]string `json:"terms,omitempty"`
	// ByReference names those of Modes that did not fit, and that the agent was told to read.
	ByReference []string `json:"by_reference,omitempty"`
	// Omitted names the matching modes for which not even that line had room.
	Omitted []string `json:"omitted,omitempty"`
	// NoMarkers is set if no pushback could have been recorded.
	NoMarkers bool `json:"no_markers,omitempty"`
}

// Gate records a pushback. Its modes are those of the session's last attach.
type Gate struct {
	Entry
	Marker string `json:"marker"`
	Note   string `json:"note"`
}

// Record is a line of a log.
type Record interface {
	Attach | Gate
	entry() Entry
	line() []byte
}

// Filter selects records. An empty field selects all.
type Filter struct{ SessionID, Mode string }

func (f Filter) accepts(e Entry) bool {
	return (f.SessionID == "" || e.SessionID != nil && *e.SessionID == f.SessionID) &&
		(f.Mode == "" || slices.Contains(e.Modes, f.Mode))
}
