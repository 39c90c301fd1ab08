// Package guard reads the guards file, and decides whether a guard denies what an agent is about to do.
//
// Below it, shell finds what a command line would do, native spells guards as the agents' own
// rules, and hook answers the agents while they run.
package guard

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// version is that of the guards file and of its compiled form.
const version = 1

// Set is the content of a guards file, or of several.
type Set struct {
	Version int    `json:"version" doc:"The version of this format: 1."`
	Deny    []Deny `json:"deny,omitempty" check:"max=500" doc:"What no agent may do."`
	Hooks   []Hook `json:"hooks,omitempty" check:"max=100" doc:"Commands to run at an agent's events."`
}

// Deny forbids a command, or the reading or editing of some paths.
type Deny struct {
	Command string        `json:"command,omitempty" check:"max=1000" doc:"A program, with the subcommands and flags that make it forbidden."`
	Read    yamlfile.List `json:"read,omitempty" doc:"Paths that may not be read, written as in .gitignore."`
	Edit    yamlfile.List `json:"edit,omitempty" doc:"Paths that may not be created, changed or removed."`
	Reason  string        `json:"reason,omitempty" check:"max=1000" doc:"What the model is told."`
	// Source is the file that holds it.
	Source string `json:"-"`
}

// Hook is a command to run at an event.
type Hook struct {
	Event Event         `json:"event" check:"required" doc:"When it runs."`
	Globs yamlfile.List `json:"globs,omitempty" doc:"It runs only for these paths, written as in .gitignore."`
	Run   string        `json:"run" check:"required,max=10000" doc:"A shell command. {path} stands for the file, as one argument."`
	// Source is the file that holds it.
	Source string `json:"-"`
}

// Event is a moment in an agent's work.
type Event string

// The events.
const (
	SessionStart Event = "session_start"
	BeforeTool   Event = "before_tool"
	AfterEdit    Event = "after_edit"
	Stop         Event = "stop"
)

// Events lists them in the order of a session.
var Events = []Event{SessionStart, BeforeTool, AfterEdit, Stop}

// Choices implements [yamlfile.Chooser].
func (Event) Choices() []string {
	return []string{string(SessionStart), string(BeforeTool), string(AfterEdit), string(Stop)}
}

// HasPaths reports whether the event is about a tool's call, which can name files.
func (e Event) HasPaths() bool { return e == BeforeTool || e == AfterEdit }

// Parse reads the text of a guards file. Errors, and the Source of each entry, call it name.
func Parse(name, text string) (Set, error) {
	document, err := yamlfile.ParseOne(name, text)
	if err != nil {
		return Set{}, err
	}
	var head struct {
		Version int `json:"version"`
	}
	if document.DecodeKnown(&head) == nil && head.Version > version {
		return Set{}, plan.NewerFormat(name, head.Version, version)
	}
	var set Set
	if err := document.Decode(&set); err != nil {
		return Set{}, err
	}
	for i := range set.Deny {
		set.Deny[i].Source = name
	}
	for i := range set.Hooks {
		set.Hooks[i].Source = name
	}
	return set, nil
}

// Add appends the entries of other that the set does not have yet.
func (s *Set) Add(other Set) {
	for _, deny := range other.Deny {
		if !slices.ContainsFunc(s.Deny, func(d Deny) bool { return d.String() == deny.String() }) {
			s.Deny = append(s.Deny, deny)
		}
	}
	for _, hook := range other.Hooks {
		if !slices.ContainsFunc(s.Hooks, hook.Same) {
			s.Hooks = append(s.Hooks, hook)
		}
	}
}

// IsEmpty reports whether the set has no entry.
func (s *Set) IsEmpty() bool { return len(s.Deny)+len(s.Hooks) == 0 }

// Sources returns the files that the entries came from.
func (s *Set) Sources() []string {
	var files []string
	for _, deny := range s.Deny {
		files = append(files, deny.Source)
	}
	for _, hook := range s.Hooks {
		files = append(files, hook.Source)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Validate checks what the field types cannot.
func (d *Deny) Validate() error {
	// Text from a web page can hold no-break spaces, with which the guard would match nothing.
	d.Command = strings.TrimSpace(strings.Map(plainSpace, d.Command))
	d.Reason = strings.TrimSpace(d.Reason)
	switch hasPaths := len(d.Read)+len(d.Edit) > 0; {
	case d.Command == "" && !hasPaths:
		return errors.New("a guard needs command, read or edit")
	case d.Command != "" && hasPaths:
		return errors.New("a guard is for a command or for paths; make two of this one")
	case d.Command != "":
		_, err := d.Words()
		return err
	}
	return cmp.Or(checkPatterns(d.Read), checkPatterns(d.Edit))
}

func plainSpace(r rune) rune {
	if unicode.Is(unicode.Zs, r) {
		return ' '
	}
	return r
}

// String says what the guard forbids.
func (d Deny) String() string {
	var parts []string
	if d.Command != "" {
		parts = append(parts, "command "+d.Command)
	}
	if len(d.Read) > 0 {
		parts = append(parts, "read "+strings.Join(d.Read, ", "))
	}
	if len(d.Edit) > 0 {
		parts = append(parts, "edit "+strings.Join(d.Edit, ", "))
	}
	return strings.Join(parts, "; ")
}

// Validate checks what the field types cannot.
func (h *Hook) Validate() error {
	h.Run = strings.TrimSpace(h.Run)
	if (len(h.Globs) > 0 || h.TakesPath()) && !h.Event.HasPaths() {
		return fmt.Errorf("%s has no path, so it takes neither globs nor %s", h.Event, pathMark)
	}
	_, err := h.Script()
	return cmp.Or(err, checkPatterns(h.Globs))
}

// Same reports whether two hooks do the same, wherever they are written.
func (h Hook) Same(other Hook) bool {
	return h.Event == other.Event && h.Run == other.Run && slices.Equal(h.Globs, other.Globs)
}

// String says when the hook runs, and what.
func (h Hook) String() string {
	if len(h.Globs) == 0 {
		return fmt.Sprintf("%s: %s", h.Event, h.Run)
	}
	return fmt.Sprintf("%s (%s): %s", h.Event, strings.Join(h.Globs, ", "), h.Run)
}
