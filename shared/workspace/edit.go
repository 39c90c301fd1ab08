package workspace

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// DiffOf returns the changes that edit makes to a copy of the base's commit.
func (b *Base) DiffOf(edit func(dir string) error) (Diff, error) {
	dir, err := os.MkdirTemp("", "rigkit-edit-")
	if err != nil {
		return nil, err
	}
	defer Discard(dir)
	if err := (copier{from: b.tree(), to: dir}).copy(b.listing.Tracked); err != nil {
		return nil, err
	}
	if err := edit(dir); err != nil {
		return nil, err
	}
	return b.Diff(dir, nil)
}

// DiffOfPatch returns the changes that a unified diff makes to the base.
func (b *Base) DiffOfPatch(ctx context.Context, patch []byte) (Diff, error) {
	return b.Around(patch).DiffOf(func(dir string) error { return ApplyPatch(ctx, dir, patch) })
}

// Around returns the part of the base that unified diffs could touch, applied or reverted.
// Its DiffOf gives the same for those patches, at a cost that follows them and not the tree.
func (b *Base) Around(patches ...[]byte) *Base {
	named, kept := map[string]bool{}, map[string]bool{}
	for _, patch := range patches {
		maps.Copy(named, namedPaths(patch))
	}
	keep := func(name string) {
		for ; !kept[name]; name = path.Dir(name) {
			kept[name] = true
		}
	}
	for name := range named {
		keep(name) // a file or a link may stand in place of one of its folders
	}
	for _, e := range b.listing.Tracked {
		if named[path.Dir(e.Path)] {
			named[e.Path] = true // a folder may stand in place of a new file
		}
		// A header's words do not show a name that has a space, or that git quotes.
		if named[e.Path] || strings.Contains(e.Path, " ") || quotePath(e.Path) != e.Path {
			keep(e.Path)
		}
	}
	part := *b
	part.listing.Tracked = slices.DeleteFunc(slices.Clone(b.listing.Tracked), func(e entry) bool { return !kept[e.Path] })
	return &part
}

// namedPaths returns each word of the patch's headers, with any number of its leading folders dropped.
func namedPaths(patch []byte) map[string]bool {
	named := map[string]bool{}
	for line := range bytes.Lines(patch) {
		kind, words, _ := bytes.Cut(line, []byte(" "))
		if !slices.Contains([]string{"diff", "---", "+++", "rename", "copy"}, string(kind)) {
			continue
		}
		for word := range strings.FieldsSeq(string(words)) {
			for name := path.Clean(strings.Trim(word, `"`)); name != "" &&
				name != "."; _, name, _ = strings.Cut(name, "/") {
				named[name] = true
			}
		}
	}
	return named
}
