package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// A registry is a kind of file that hooks are registered in. It works on the
// file's content, which is nil if there is no file.
type registry interface {
	// find returns rigmode's entries for the agent.
	find(content []byte, a *Agent) ([]entry, error)
	// add returns content with exactly one such entry, which runs c.
	add(content []byte, c command) ([]byte, error)
	// remove returns content without any, and whether nothing else is left in it.
	remove(content []byte, a *Agent) (rest []byte, empty bool, err error)
}

// An entry is rigmode's hook as it stands in a file.
type entry struct {
	command
	handler handler
	path    safefile.Path
	// rejected names a liberty with JSON for which the agent refuses the whole file.
	rejected string
}

// handler has the fields of every agent's hook entry.
type handler struct {
	Name           string   `json:"name,omitempty"`
	Type           string   `json:"type,omitempty"`
	Command        string   `json:"command,omitempty"`
	Args           []string `json:"args,omitempty"`
	CommandWindows string   `json:"commandWindows,omitempty"`
	Bash           string   `json:"bash,omitempty"`
	PowerShell     string   `json:"powershell,omitempty"`
	Timeout        float64  `json:"timeout,omitempty"`
	TimeoutSec     float64  `json:"timeoutSec,omitempty"`
	Async          bool     `json:"async,omitempty"`
	StatusMessage  *string  `json:"statusMessage,omitempty"`
	ContextLimit   *int     `json:"additionalContextLimit,omitempty"`
}

// maxEntries bounds the work of removing duplicates, since each edit parses the file again.
const maxEntries = 100

// timeoutSeconds is how long an agent waits for the hook.
const timeoutSeconds = 5

// parse recognises rigmode's handler by its arguments, not by its program's path.
func (h handler) parse(a *Agent) (command, bool) {
	if len(h.Args) == 0 {
		return parseShell(cmp.Or(h.Bash, h.Command), a)
	}
	c, ok := parseShell(toolName+" "+shellquote.Join(h.Args...), a)
	c.program = h.Command
	return c, ok
}

// settings is a JSON file that lists handlers under hooks.EVENT.
type settings struct {
	event   string
	handler func(command) handler
	// flat means that the list holds handlers and not groups of them, and that
	// the file states its version.
	flat bool
	// What the agent's own parser puts up with. None takes a trailing comma.
	takesComments, takesBOM bool
}

type group struct {
	Hooks []handler `json:"hooks"`
}

func (s settings) list() safefile.Path { return safefile.Path{"hooks", s.event} }

func (s settings) find(content []byte, a *Agent) ([]entry, error) {
	_, entries, err := s.parse(content, a)
	return entries, err
}

func (s settings) parse(content []byte, a *Agent) (*safefile.JSON, []entry, error) {
	doc, err := safefile.ParseJSON(content)
	if err != nil {
		return nil, nil, err
	}
	var entries []entry
	rejected := sync.OnceValue(func() string { return s.rejected(doc) })
	for _, list := range s.handlerLists(doc) {
		for i, raw := range elements(doc, list) {
			var h handler
			if json.Unmarshal(raw, &h) != nil {
				continue // another tool's, in a form of its own
			}
			if c, ok := h.parse(a); ok {
				entries = append(entries, entry{c, h, list.Index(i), rejected()})
			}
		}
	}
	if len(entries) > maxEntries {
		return nil, nil, &safefile.JSONError{
			Line: 1, Problem: fmt.Sprintf("rigmode's hook is there more than the limit of %d times", maxEntries),
		}
	}
	return doc, entries, nil
}

func (s settings) handlerLists(doc *safefile.JSON) []safefile.Path {
	if s.flat {
		return []safefile.Path{s.list()}
	}
	var lists []safefile.Path
	for i := range elements(doc, s.list()) {
		lists = append(lists, s.list().Index(i).Child("hooks"))
	}
	return lists
}

// elements returns those of the array at path, and none if it is no array.
func elements(doc *safefile.JSON, path safefile.Path) (list []json.RawMessage) {
	_, _ = doc.Get(path, &list)
	return list
}

func (s settings) rejected(doc *safefile.JSON) string {
	switch {
	case doc.HasTrailingComma():
		return "a trailing comma"
	case !doc.IsStandard() && !s.takesComments:
		return "a comment"
	case doc.HasByteOrderMark() && !s.takesBOM:
		return "a byte order mark"
	}
	return ""
}

func (s settings) add(content []byte, c command) ([]byte, error) {
	doc, entries, err := s.parse(content, c.Agent)
	switch {
	case err != nil:
	case len(entries) > 0:
		err = errors.Join(s.update(doc, entries[0], c), s.delete(doc, entries[1:]))
	case !s.flat:
		err = doc.Append(s.list(), group{[]handler{s.handler(c)}})
	case slices.Contains(doc.Keys(nil), "version"):
		err = doc.Append(s.list(), s.handler(c))
	default:
		err = cmp.Or(doc.Set(safefile.Path{"version"}, 1), doc.Append(s.list(), s.handler(c)))
	}
	if err != nil {
		return nil, err
	}
	return doc.Bytes(), nil
}

// update points an entry at c. It stays in its place, with the user's own
// flags and timeout, since Codex ties its trust to all of these.
func (s settings) update(doc *safefile.JSON, old entry, c command) error {
	c.options = old.options
	have, want := old.handler, s.handler(c)
	var errs []error
	set := func(key string, same, absent bool, value any) {
		switch {
		case same:
		case absent:
			errs = append(errs, doc.Delete(old.path.Child(key)))
		default:
			errs = append(errs, doc.Set(old.path.Child(key), value))
		}
	}
	setText := func(key, have, want string) { set(key, have == want, want == "", want) }
	setText("command", have.Command, want.Command)
	setText("commandWindows", have.CommandWindows, want.CommandWindows)
	setText("bash", have.Bash, want.Bash)
	setText("powershell", have.PowerShell, want.PowerShell)
	set("args", slices.Equal(have.Args, want.Args), want.Args == nil, want.Args)
	return errors.Join(errs...)
}

func (s settings) remove(content []byte, a *Agent) ([]byte, bool, error) {
	doc, entries, err := s.parse(content, a)
	if err == nil {
		err = s.delete(doc, entries)
	}
	if err == nil && s.flat && slices.Equal(doc.Keys(nil), []string{"version"}) {
		err = doc.Delete(safefile.Path{"version"})
	}
	if err != nil {
		return nil, false, err
	}
	return doc.Bytes(), strings.TrimSpace(string(doc.Bytes())) == "{}", nil
}

// delete removes entries, and each container that this leaves empty.
func (s settings) delete(doc *safefile.JSON, entries []entry) error {
	for _, e := range slices.Backward(entries) {
		path := e.path
		for len(path) > 0 {
			if err := doc.Delete(path); err != nil {
				return err
			}
			if path = path[:len(path)-1]; !doc.IsEmpty(path) {
				break
			}
			if len(path) > len(s.list()) {
				path = path[:len(path)-1] // a group without handlers goes whole, matcher and all
			}
		}
	}
	return nil
}

// setting decodes the value at path in a JSON file, and reports whether there is one.
func setting(file string, into any, path ...string) bool {
	content, err := readFile(file)
	if err != nil {
		return false
	}
	doc, err := safefile.ParseJSON(content)
	if err != nil {
		return false
	}
	found, err := doc.Get(path, into)
	return found && err == nil
}

// firstSwitch returns the value at path in the first of files that sets it, and that file.
func firstSwitch(files []string, path ...string) (on bool, file string) {
	for _, file := range files {
		if setting(file, &on, path...) {
			return on, file
		}
	}
	return false, ""
}
