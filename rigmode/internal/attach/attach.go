// Package attach takes a prompt through the hook: payload, match, reply, record.
package attach

import (
	"errors"
	"io"
	"strings"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/rigmode/internal/hook"
	"github.com/rigkit-dev/rigkit/rigmode/internal/journal"
	"github.com/rigkit-dev/rigkit/rigmode/internal/match"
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
	matcher := newMatcher(match.NewPrompt(prompt.Text))
	modes := mode.LoadWanted(mode.Folders(at, modesDirs, settings.ModesDirs), matcher.callsFor)
	records := journal.Journal{Dir: at.DataDir()}
	cooling := records.Cooldowns(prompt.SessionID)
	plan := NewPlan(matcher.choose(modes, cooling), prompt.Host.Hooks.Prompt.Limit)
	if plan.Text != "" {
		if err := hook.Reply(out, prompt.Host, plan.Text); err != nil {
			return err
		}
	}
	return errors.Join(
		recordGate(records, prompt, matcher.prompt, &settings.Markers), // first, since it names the attach before this one
		recordAttach(records, prompt, plan),
		records.CountPrompt(prompt.SessionID, cooling, plan.Cooldowns()),
	)
}

// FindMarker returns the marker that makes the prompt's first line a pushback.
func FindMarker(prompt *match.Prompt, markers *match.Terms) (string, bool) {
	if line := firstLine(prompt.Text()); line != prompt.Text() {
		prompt = match.NewPrompt(line)
	}
	hit, ok := prompt.Find(&match.Terms{Triggers: markers.Triggers})
	if !ok {
		hit, ok = prompt.Find(&match.Terms{Openers: markers.Openers, Words: markers.Words})
	}
	return hit.Term, ok
}

func firstLine(prompt string) string {
	if end := strings.IndexAny(prompt, "\r\n"); end >= 0 {
		return strings.TrimSpace(prompt[:end])
	}
	return prompt
}

func recordGate(records journal.Journal, prompt hook.Prompt, text *match.Prompt, markers *match.Terms) error {
	marker, isPushback := FindMarker(text, markers)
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
		Terms:          plan.terms(),
		ByReference:    plan.Names(ByReference),
		Omitted:        plan.Names(Omitted),
	})
}
