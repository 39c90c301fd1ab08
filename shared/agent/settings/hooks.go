package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// HookFile is a JSON file that lists handlers under hooks.EVENT.
type HookFile struct {
	form *agent.HookForm
	doc  *safefile.JSON
}

// Hook is a handler in its place. Removing any hook from the file makes that place out of date.
type Hook struct {
	Handler
	// Group is the position of its group, in a file that has groups. Index is its own, in its list.
	Group, Index int

	path safefile.Path
}

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []Handler `json:"hooks"`
}

func eventPath(event string) safefile.Path { return safefile.Path{"hooks", event} }

// ParseHooks reads the content of a file, which is nil if there is none yet.
func ParseHooks(form *agent.HookForm, content []byte) (*HookFile, error) {
	doc, err := safefile.ParseJSON(content)
	if err != nil {
		return nil, err
	}
	return &HookFile{form, doc}, nil
}

// HooksIn returns the hooks of a document that is already parsed, and edits that document.
func HooksIn(form *agent.HookForm, doc *safefile.JSON) *HookFile { return &HookFile{form, doc} }

// Events returns the names of the events that the file lists.
func (f *HookFile) Events() []string { return f.doc.Keys(safefile.Path{"hooks"}) }

// Hooks returns those of an event, whoever wrote them, in order. It passes over what is not a handler.
func (f *HookFile) Hooks(event string) []Hook {
	list := eventPath(event)
	if f.form.Flat {
		return f.hooksAt(list)
	}
	var hooks []Hook
	for i := range f.elements(list) {
		var matcher string
		_, _ = f.doc.Get(list.Index(i).Child("matcher"), &matcher) // a group need not have one
		for _, hook := range f.hooksAt(list.Index(i).Child("hooks")) {
			hook.Group, hook.Matcher = i, matcher
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

func (f *HookFile) hooksAt(list safefile.Path) (hooks []Hook) {
	for i, raw := range f.elements(list) {
		var h Handler
		if json.Unmarshal(raw, &h) == nil {
			hooks = append(hooks, Hook{Handler: h, Index: i, path: list.Index(i)})
		}
	}
	return hooks
}

// elements returns those of the array at path, and none if it is no array.
func (f *HookFile) elements(path safefile.Path) (list []json.RawMessage) {
	_, _ = f.doc.Get(path, &list)
	return list
}

// Add registers a handler after the event's others, so that they keep their places.
func (f *HookFile) Add(event string, h Handler) error {
	if !f.form.Flat {
		matcher := h.Matcher
		h.Matcher = ""
		return f.doc.Append(eventPath(event), group{matcher, []Handler{h}})
	}
	if !slices.Contains(f.doc.Keys(nil), "version") {
		if err := f.doc.Set(safefile.Path{"version"}, 1); err != nil {
			return err
		}
	}
	return f.doc.Append(eventPath(event), h)
}

// SetCommand makes a hook run what want runs. The hook keeps its place and its other keys,
// such as a timeout that the user chose, since Codex ties its trust to all of these.
func (f *HookFile) SetCommand(hook Hook, want Handler) error {
	var errs []error
	set := func(key string, same, absent bool, value any) {
		switch {
		case same:
		case absent:
			errs = append(errs, f.doc.Delete(hook.path.Child(key)))
		default:
			errs = append(errs, f.doc.Set(hook.path.Child(key), value))
		}
	}
	setText := func(key, have, want string) { set(key, have == want, want == "", want) }
	setText("command", hook.Command, want.Command)
	setText("commandWindows", hook.CommandWindows, want.CommandWindows)
	setText("bash", hook.Bash, want.Bash)
	setText("powershell", hook.PowerShell, want.PowerShell)
	set("args", slices.Equal(hook.Args, want.Args), want.Args == nil, want.Args)
	return errors.Join(errs...)
}

// Remove deletes hooks, which are in the order that [HookFile.Hooks] gave, and all that this leaves
// empty. An [Undo] brings back what was there, empty, before the hooks came.
func (f *HookFile) Remove(hooks ...Hook) error {
	for _, hook := range slices.Backward(hooks) {
		if err := f.prune(hook.path); err != nil {
			return err
		}
	}
	if f.form.Flat && slices.Equal(f.doc.Keys(nil), []string{"version"}) {
		return f.doc.Delete(safefile.Path{"version"})
	}
	return nil
}

// prune deletes the value at path, and each container that this leaves empty.
func (f *HookFile) prune(path safefile.Path) error {
	const eventDepth = 2
	for len(path) > 0 {
		if err := f.doc.Delete(path); err != nil {
			return err
		}
		if path = path[:len(path)-1]; !f.doc.IsEmpty(path) {
			break
		}
		if len(path) > eventDepth {
			path = path[:len(path)-1] // a group without handlers goes whole, matcher and all
		}
	}
	return nil
}

// Rejected names a liberty with JSON for which the agent refuses the whole file, if there is one.
func (f *HookFile) Rejected() string {
	switch {
	case f.doc.HasTrailingComma():
		return "a trailing comma"
	case !f.doc.IsStandard() && !f.form.TakesComments:
		return "a comment"
	case f.doc.HasByteOrderMark() && !f.form.TakesBOM:
		return "a byte order mark"
	}
	return ""
}

// Bytes returns the file with its edits.
func (f *HookFile) Bytes() []byte { return f.doc.Bytes() }

// IsBlank reports whether nothing is left in the file, not even a comment.
func (f *HookFile) IsBlank() bool { return string(bytes.TrimSpace(f.Bytes())) == "{}" }
