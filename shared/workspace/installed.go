package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
)

// InstallInto puts what the base's setup added into the tree in dir, apart from any folder or file whose place is
// taken there. With link, the files are shared and not copied, so nothing may write to them afterwards.
// It returns a function for [Recipe.Portable], which knows the shared ones.
func (b *Base) InstallInto(dir string, link bool) (portable func(path string) bool, err error) {
	taken := map[string]bool{}
	for _, root := range b.listing.installedRoots() {
		if parent := path.Dir(root); parent != "." {
			if err := MakeFolder(dir, parent); err != nil {
				return nil, err
			}
		}
		if _, err := os.Lstat(entry{Path: root}.in(dir)); !errors.Is(err, fs.ErrNotExist) {
			taken[root] = true
		}
	}
	entries := slices.DeleteFunc(slices.Clone(b.listing.Installed), func(e entry) bool {
		if taken[path.Dir(e.Path)] { // A folder is listed before its content.
			taken[e.Path] = true
		}
		return taken[e.Path]
	})

	linked := map[string]bool{}
	var rest []entry
	for _, e := range entries {
		switch {
		case e.isDir():
			if err := os.Mkdir(e.in(dir), 0o755); err != nil {
				return nil, err
			}
		case link && !e.Relocate && e.Mode != Symlink && os.Link(e.in(b.tree()), e.in(dir)) == nil:
			linked[e.Path] = true
		default:
			rest = append(rest, e)
		}
	}
	err = copier{from: b.tree(), to: dir, oldDir: b.listing.SetupDir}.copy(rest)
	return func(path string) bool { return linked[path] }, err
}
