package workspace

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// maxPathArguments of the longest paths fit any system's command line. For more, git lists the whole revision.
const maxPathArguments = 40

// Rebase returns the diff as changes to a revision of the git repository repo, for a base in which
// Setup has edited that revision's files. It returns nil if the diff touches none of those.
func (d Diff) Rebase(ctx context.Context, repo, revision string) (Diff, error) {
	originals := make(map[string]*File, len(d))
	for _, c := range d {
		originals[c.Path] = nil
	}
	var paths []string
	if len(d) <= maxPathArguments {
		paths = slices.Collect(maps.Keys(originals))
	}
	err := readRevision(ctx, repo, revision, paths, func(e entry) (bool, error) {
		_, changed := originals[e.Path]
		return changed, nil
	}, func(path string, f *File) error {
		originals[path] = f
		return nil
	})
	if err != nil || !slices.ContainsFunc(d, func(c Change) bool { return !c.Old.equal(originals[c.Path]) }) {
		return nil, err
	}
	rebased := Diff{}
	for _, c := range d {
		if c = c.onto(originals[c.Path]); !c.Old.equal(c.New) {
			rebased = append(rebased, c)
		}
	}
	return rebased, nil
}

// onto returns the change as made to another version of its file. Only text can be merged;
// of anything else, the change's own result stands.
func (c Change) onto(original *File) Change {
	undo := Change{Old: c.Old, New: original}
	if c.Old == nil || c.New == nil || original == nil || c.Binary() || undo.Binary() ||
		slices.Contains([]Mode{c.Old.Mode, c.New.Mode, original.Mode}, Symlink) {
		return Change{c.Path, original, c.New}
	}
	merged := File{c.New.Mode, []byte(mergeLines(string(c.Old.Data), string(c.New.Data), string(original.Data)))}
	if c.New.Mode == c.Old.Mode {
		merged.Mode = original.Mode
	}
	return Change{c.Path, original, &merged}
}

// mergeLines makes in text both the edits that lead to ours and those that lead to theirs. Ours win where
// they meet. Unlike "git merge-file", it sees no conflict in edits to neighbouring lines.
func mergeLines(text, ours, theirs string) string {
	own := udiff.Lines(text, ours)
	edits := slices.DeleteFunc(udiff.Lines(text, theirs), func(their udiff.Edit) bool {
		return slices.ContainsFunc(own, func(our udiff.Edit) bool {
			return their == our || their.Start < our.End && our.Start < their.End || runsInto(their, our) ||
				runsInto(our, their)
		})
	})
	merged, _ := udiff.Apply(text, append(edits, own...)) // No two of them overlap.
	return merged
}

// runsInto reports whether a leaves its last line open, and b would go on in that line.
func runsInto(a, b udiff.Edit) bool {
	return a.End == b.Start && a.New != "" && !strings.HasSuffix(a.New, "\n")
}

func (f *File) equal(other *File) bool {
	if f == nil || other == nil {
		return f == other
	}
	return f.Mode == other.Mode && bytes.Equal(f.Data, other.Data)
}
