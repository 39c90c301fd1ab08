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
	var t turn
	if isOurs, err := t.read(slot, in); !isOurs {
		return err
	}
	t.choose(modesDirs)
	if t.plan.Text != "" {
		if err := hook.Reply(out, t.prompt.Host, t.plan.Text); err != nil {
			return err
		}
	}
	// The gate is first, since it names the attach before this one.
	return errors.Join(t.recordGate(), t.recordAttach(), t.recordCooldowns())
}

// A turn is a prompt with its answer. Its steps are functions of their own, so that their
// frames do not add up: growing the stack takes longer than matching does.
type turn struct {
	prompt   hook.Prompt
	at       config.Place
	settings config.Config
	text     *match.Prompt
	records  journal.Journal
	cooling  journal.Cooldowns
	plan     Plan
}

// read reports whether there is a prompt for the hook in slot to answer.
func (t *turn) read(slot hook.Slot, in io.Reader) (bool, error) {
	payload, err := textfile.ReadAll("the payload", in, MaxPayload)
	if err != nil {
		return false, err
	}
	if t.prompt, err = hook.ReadPrompt(slot.Agent, payload); err != nil || t.prompt.Text == "" {
		return false, err
	}
	if t.at, err = config.FindPlace(t.prompt.Dir); err != nil || hook.Defers(t.prompt.Host, t.at, slot) {
		return false, err
	}
	t.settings, _ = config.Load(t.at.ConfigFile())
	return true, nil
}

func (t *turn) choose(modesDirs []string) {
	t.text = match.NewPrompt(t.prompt.Text)
	matcher := newMatcher(t.text)
	modes := mode.LoadWanted(mode.Folders(t.at, modesDirs, t.settings.ModesDirs), matcher.callsFor)
	t.records = journal.Journal{Dir: t.at.DataDir()}
	t.cooling = t.records.Cooldowns(t.prompt.SessionID)
	choices := matcher.choose(modes, t.cooling)
	if t.endCompactedCooldowns(choices) {
		choices = matcher.choose(modes, t.cooling)
	}
	t.plan = NewPlan(choices, t.prompt.Host.Hooks.Prompt.Limit)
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

func (t *turn) recordGate() error {
	session := t.prompt.SessionID
	marker, isPushback := FindMarker(t.text, &t.settings.Markers)
	if !isPushback || session == "" {
		return nil
	}
	var modes []string
	err := t.records.Attaches().Newest(journal.Filter{SessionID: session}, func(last journal.Attach) bool {
		modes = last.Modes
		return false
	})
	if modes == nil {
		return err
	}
	return t.records.Gates().
		Append(journal.Gate{Entry: journal.NewEntry(session, modes), Marker: marker, Note: note(t.prompt.Text)})
}

func (t *turn) recordAttach() error {
	if t.plan.Text == "" {
		return nil
	}
	return t.logAttach(journal.NewEntry(t.prompt.SessionID, t.plan.Names(Inline, ByReference)))
}

func (t *turn) logAttach(entry journal.Entry) error {
	return t.records.Attaches().Append(journal.Attach{
		Entry:          entry,
		Agent:          t.prompt.Host.ID,
		TranscriptPath: journal.Nullable(t.prompt.TranscriptPath),
		Dir:            journal.Nullable(t.prompt.Dir),
		Terms:          t.plan.terms(),
		ByReference:    t.plan.Names(ByReference),
		Omitted:        t.plan.Names(Omitted),
		NoMarkers:      !t.settings.Markers.CanMatch(),
	})
}

func (t *turn) recordCooldowns() error {
	return t.records.CountPrompt(t.prompt.SessionID, t.cooling, t.startedCooldowns())
}
