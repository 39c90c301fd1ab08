// Package attach takes a prompt through the hook: payload, match, reply, record.
package attach

import (
	"errors"
	"io"
	"strings"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/rigmode/internal/hook"
	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// MaxPayload is the size past which a prompt gets no modes.
const MaxPayload = 32 * textfile.MiB

// Run answers one call of the hook in slot. The reply is written before
// anything is recorded, so a failure to record does not cost the modes.
// What is wrong with the modes or the configuration is left for check to tell.
func Run(slot hook.Slot, modesDirs []string, in io.Reader, out io.Writer) error {
	payload, err := textfile.ReadAll("the payload", in, MaxPayload)
	if err != nil {
		return err
	}
	prompt, err := hook.ReadPrompt(slot.Agent, payload)
	if err != nil || prompt.Text == "" {
		return err
	}
	at, err := config.FindPlace(prompt.Dir)
	if err != nil || hook.Defers(prompt.Host, at, slot) {
		return err
	}

	settings, _ := config.Load(at.ConfigFile())
	text := mode.Prose(prompt.Text)
	modes := mode.LoadWanted(mode.Folders(at, modesDirs, settings.ModesDirs), func(m *mode.Mode) bool {
		_, ok := callsFor(text, m)
		return ok
	})
	records := journal.Journal{Dir: at.DataDir()}
	cooling := records.Cooldowns(prompt.SessionID)
	plan := NewPlan(Match(text, modes, cooling), prompt.Host.Hooks.Prompt.Limit)
	if plan.Text != "" {
		if err := hook.Reply(out, prompt.Host, plan.Text); err != nil {
			return err
		}
	}
	return errors.Join(
		recordGate(records, prompt, settings.Markers), // first, since it names the attach before this one
		recordAttach(records, prompt, plan),
		records.CountPrompt(prompt.SessionID, cooling, plan.cooldowns()),
	)
}

// findMarker returns the first of markers that the prompt's first line holds.
func findMarker(prompt string, markers []string) (string, bool) {
	if len(markers) == 0 {
		return "", false
	}
	return mode.Prose(firstLine(prompt)).First(markers)
}

func firstLine(prompt string) string {
	if end := strings.IndexAny(prompt, "\r\n"); end >= 0 {
		return strings.TrimSpace(prompt[:end])
	}
	return prompt
}

func recordGate(records journal.Journal, prompt hook.Prompt, markers []string) error {
	marker, isPushback := findMarker(prompt.Text, markers)
	if !isPushback || prompt.SessionID == "" {
		return nil
	}
	var modes []string
	err := records.Attaches().Newest(journal.Filter{SessionID: prompt.SessionID}, func(last journal.Attach) bool {
		modes = last.Modes
		return false
	})
	if modes == nil {
		return err
	}
	return records.Gates().
		Append(journal.Gate{Entry: journal.NewEntry(prompt.SessionID, modes), Marker: marker, Note: note(prompt.Text)})
}

func recordAttach(records journal.Journal, prompt hook.Prompt, plan Plan) error {
	if plan.Text == "" {
		return nil
	}
	return records.Attaches().Append(journal.Attach{
		Entry:          journal.NewEntry(prompt.SessionID, plan.Names(Inline, ByReference)),
		Agent:          prompt.Host.ID,
		TranscriptPath: journal.Nullable(prompt.TranscriptPath),
		Dir:            journal.Nullable(prompt.Dir),
		ByReference:    plan.Names(ByReference),
		Omitted:        plan.Names(Omitted),
	})
}
