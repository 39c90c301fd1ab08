package loading

import (
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
)

func (r *reader) readInstructions() {
	how := r.agent.Instructions
	group := r.readGroup(".", how.Root, Always)
	extra := r.agent.ExtraInstructions(r.p)
	for _, pattern := range extra {
		for _, name := range r.matching(pattern) {
			r.readInstructionFile(name, Instructions, Always, 0)
		}
	}
	nested := how.Nested
	if how.SameGroup && group == 0 {
		nested = nested[:1]
	}
	if how.SettingNests {
		nested = [][]string{slices.Concat(nested[0], extra)}
	}
	for _, dir := range r.folders() {
		before := len(r.Items)
		r.readGroup(dir, nested, WithFile)
		if how.NestedAtStart && len(r.Items) > before {
			r.notef("%s loads %s by itself only when started in that folder or below it.", r.agent.Name,
				r.Items[before].Path)
		}
	}
	if how.ImportsIn == nil {
		for _, item := range r.Items {
			r.listUnexpandedImports(item, 0)
		}
	}
}

// listUnexpandedImports adds the files that an item imports, for an agent that only sees their names.
func (r *reader) listUnexpandedImports(from Item, depth int) {
	for _, imported := range r.importsOf(from.Text) {
		name := path.Join(path.Dir(from.Path), imported)
		if depth >= target.MaxImportDepth ||
			slices.ContainsFunc(r.Items, func(item Item) bool { return item.Path == name }) {
			continue
		}
		if text, ok := r.text(name); ok {
			item := Item{Path: name, Kind: Import, When: OnRequest, Text: text}
			r.add(item)
			r.listUnexpandedImports(item, depth+1)
		}
	}
}

// readGroup reads the first group of files that has any in dir, and returns its index, or -1.
func (r *reader) readGroup(dir string, groups [][]string, when When) int {
	exists := func(name string) bool { return r.p.Kind(path.Join(dir, name)) == plan.Regular }
	at := slices.IndexFunc(groups, func(group []string) bool { return slices.ContainsFunc(group, exists) })
	if at >= 0 {
		for _, name := range groups[at] {
			r.readInstructionFile(path.Join(dir, name), Instructions, when, 0)
		}
	}
	return at
}

// matching returns the files that a path or glob of the agent's settings names.
func (r *reader) matching(pattern string) []string {
	at := strings.IndexAny(pattern, "*?[{")
	if at < 0 {
		return []string{path.Clean(pattern)}
	}
	dir := path.Dir(pattern[:at] + "x")
	if dir == "." {
		r.notef("The files that %q in its settings adds are not listed.", pattern)
		return nil
	}
	files, _ := r.p.Walk(dir) // as many as can be found
	return slices.DeleteFunc(files, func(file string) bool { return !glob.Match([]string{pattern}, file) })
}

// expandsAny reports whether the agent puts the text of another file into an instruction file.
func (r *reader) expandsAny(name, text string) bool {
	return slices.Contains(r.agent.Instructions.ImportsIn, path.Base(name)) &&
		slices.ContainsFunc(r.importsOf(text), func(imported string) bool {
			return r.p.Kind(path.Join(path.Dir(name), imported)) == plan.Regular
		})
}

func (r *reader) readInstructionFile(name string, kind Kind, when When, depth int) {
	how := r.agent.Instructions
	if slices.ContainsFunc(r.Items, func(item Item) bool {
		return item.Path == name && (kind != Import || item.Kind == Import)
	}) {
		return
	}
	text, ok := r.text(name)
	if !ok {
		return
	}
	file, _ := r.p.Read(name) // it has just been read
	if how.DropsIdentical && kind != Import {
		identity := string(file.Data)
		if when != Always {
			identity, _ = r.p.Resolve(name) // in a subfolder, a link is dropped and a copy is not
		}
		if when == Always && r.expandsAny(name, text) {
			identity += "\x00" // texts are compared once their imports are in
		}
		if r.sent[identity] {
			return
		}
		r.sent[identity] = true
	}
	if how.DropsComments {
		text = r.withoutComments(text)
	}
	item := Item{Path: name, Kind: kind, When: when, Text: text}
	switch left := how.MaxBytes - r.instructionBytes; {
	case how.MaxBytes == 0:
	case left <= 0:
		r.notef("%s is not read at all: the files before it use up the limit of %d bytes.", name, how.MaxBytes)
		return
	case len(text) > left:
		item.CutAt = left
	}
	r.instructionBytes += len(text)
	r.add(item)
	if depth >= target.MaxImportDepth || kind != Import && !slices.Contains(how.ImportsIn, path.Base(name)) {
		return
	}
	for _, imported := range r.importsOf(text) {
		r.readInstructionFile(path.Join(path.Dir(name), imported), Import, when, depth+1)
	}
}
