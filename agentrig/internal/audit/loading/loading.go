// Package loading works out what an agent puts in its context, from the files as they
// are and not from the sources. It works in any repository, installed or not.
package loading

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
)

// Kind is what an item is.
type Kind string

// The kinds of item.
const (
	Instructions Kind = "instructions"
	Import       Kind = "import"
	Rule         Kind = "rule"
	Skill        Kind = "skill" // its name and description; the body loads on use
	Subagent     Kind = "subagent"
)

// When is the moment at which an item is loaded.
type When string

// The moments.
const (
	Always    When = "always"
	WithFile  When = "with the file"
	OnRequest When = "on request" // only if the agent decides to read it
)

// Item is one thing that an agent loads.
type Item struct {
	Path  string `json:"path"`
	Kind  Kind   `json:"kind"`
	When  When   `json:"when"`
	Bytes int    `json:"bytes"`
	// DuplicateOf is an earlier item with the same text.
	DuplicateOf string `json:"duplicateOf,omitempty"`
	// Forced marks a duplicate that comes of serving several agents, and that the user cannot avoid.
	Forced bool `json:"forced,omitempty"`
	// Personal marks a file that is the user's own, and not the team's.
	Personal bool `json:"personal,omitempty"`
	// CutAt is the number of bytes or characters that the agent reads, if that is not all.
	CutAt int `json:"cutAt,omitempty"`

	// Text is what reaches the model.
	Text string `json:"-"`
}

// Context is all that one agent loads.
type Context struct {
	Agent string `json:"agent"`
	Name  string `json:"name"`
	Items []Item `json:"items"`
	// AlwaysBytes goes into every prompt, and FileBytes is added for the file.
	AlwaysBytes int `json:"alwaysBytes"`
	FileBytes   int `json:"fileBytes"`
	// PersonalBytes is the part of AlwaysBytes that comes from personal files.
	PersonalBytes int      `json:"personalBytes"`
	Notes         []string `json:"notes"`
}

// reader gathers one agent's context.
type reader struct {
	Context
	*Survey
	agent *target.Target
	file  string
	// texts maps the normal form of each text so far to its item, and sent holds the texts as they are.
	texts map[string]int
	sent  map[string]bool

	instructionBytes int
}

// For returns what an agent loads when it works on a file, or on any prompt if file is "".
func (s *Survey) For(agent *target.Target, file string) Context {
	r := &reader{
		Context: Context{Agent: agent.ID, Name: agent.Name}, Survey: s, agent: agent, file: file,
		texts: map[string]int{}, sent: map[string]bool{},
	}
	r.readPersonal()
	r.readInstructions()
	r.readRules()
	r.readSkills()
	r.readSubagents()
	for _, item := range r.Items {
		switch size := cmp.Or(item.CutAt, item.Bytes); item.When {
		case Always:
			if r.AlwaysBytes += size; item.Personal {
				r.PersonalBytes += size
			}
		case WithFile:
			r.FileBytes += size
		case OnRequest:
		}
	}
	if agent.Caveat != "" {
		r.Notes = append(r.Notes, agent.Caveat)
	}
	return r.Context
}

// add appends an item, and marks it if its text was there before.
func (r *reader) add(item Item) {
	item.Bytes = len(item.Text)
	item.Personal = item.Personal || item.Kind == Instructions && agent.IsPersonalFile(item.Path)
	normalized := r.normalized.get(item.Text, func() string { return markdown.Normalize(r.withoutComments(item.Text)) })
	if at, seen := r.texts[normalized]; seen && normalized != "" {
		first := r.Items[at]
		item.DuplicateOf, item.Forced = first.Path, item.Kind != Import && isOurCopy(first) && isOurCopy(item) &&
			first.Text == item.Text
	} else {
		r.texts[normalized] = len(r.Items)
	}
	r.Items = append(r.Items, item)
}

// isOurCopy reports whether an item stands where agentrig keeps a source or its identical copy.
func isOurCopy(item Item) bool {
	if item.Kind == Import {
		return false
	}
	return item.Path == source.InstructionsFile || strings.HasPrefix(item.Path, source.SkillsDir+"/") ||
		slices.ContainsFunc(target.All, func(a *target.Target) bool {
			return a.Copy == item.Path || a.SkillCopy != "" && strings.HasPrefix(item.Path, a.SkillCopy+"/")
		})
}

func (r *reader) text(name string) (string, bool) {
	if r.p.Kind(name) != plan.Regular {
		return "", false
	}
	text := r.decoded.get(name, func() result[string] { return resultOf(r.p.Text(name)) })
	if text.err != nil {
		r.Notes = append(r.Notes, text.err.Error())
	}
	return text.value, text.err == nil
}

// folders returns the subfolders that lead to the file, from the top. The file may be a folder.
func (r *reader) folders() []string {
	dir := r.file
	if r.p.Kind(dir) != plan.Folder {
		dir = path.Dir(dir)
	}
	var folders []string
	for ; dir != "." && dir != "" && dir != "/"; dir = path.Dir(dir) {
		folders = append(folders, dir)
	}
	slices.Reverse(folders)
	return folders
}

func (r *reader) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
