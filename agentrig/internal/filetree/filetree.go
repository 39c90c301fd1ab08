// Package filetree lists a repository's files once, and answers questions
// about them quickly, however many there are.
package filetree

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigkit-dev/rigkit/agentrig/internal/git"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// A Tree is the files that git tracks or would track. Outside git, it is all
// the files but those of installed dependencies.
type Tree struct {
	Root  string
	Files []string // slash-separated and sorted

	walked bool // git listed no files
	// byStem finds files and folders by their name up to its first dot.
	byStem map[string][]string
}

// List reads the tree at root.
func List(ctx context.Context, root string) (*Tree, error) {
	t := &Tree{Root: root, Files: git.Files(ctx, root)}
	if len(t.Files) == 0 {
		t.walked = true
		if err := t.walk(ctx); err != nil {
			return nil, err
		}
	}
	slices.Sort(t.Files)
	t.Files = slices.Compact(t.Files)
	return t, ctx.Err()
}

// DropIgnored takes out what the .gitignore files name, where no repository has seen to that.
func (t *Tree) DropIgnored(ctx context.Context) error {
	if !t.walked {
		return nil
	}
	ignored, err := git.WouldIgnore(ctx, t.Root, t.Files)
	slices.Sort(ignored)
	t.Files = slices.DeleteFunc(t.Files, func(name string) bool {
		_, found := slices.BinarySearch(ignored, name)
		return found
	})
	return err
}

func (t *Tree) walk(ctx context.Context) error {
	return fs.WalkDir(os.DirFS(t.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case !entry.IsDir():
			t.Files = append(t.Files, name)
			return nil
		case entry.Name() == ".git" || entry.Name() == "venv" || toolchain.IsArtifact(entry.Name()):
			return fs.SkipDir
		}
		return ctx.Err()
	})
}

// Exists reports whether anything is at name, ignored by git or not.
func (t *Tree) Exists(name string) bool {
	return fspath.Taken(filepath.Join(t.Root, name))
}

// IsDir reports whether name is a folder.
func (t *Tree) IsDir(name string) bool {
	return fspath.IsDir(filepath.Join(t.Root, name))
}

// Opaque reports whether name lies below a submodule or a link, whose content the tree does not know.
func (t *Tree) Opaque(name string) bool {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if _, found := slices.BinarySearch(t.Files, dir); found {
			return true
		}
	}
	return false
}

// Namesakes returns the files and folders that have the same name as the last
// element of name, apart from extensions and letter case.
func (t *Tree) Namesakes(name string) []string {
	if t.byStem == nil {
		t.index()
	}
	return t.byStem[stem(name)]
}

func (t *Tree) index() {
	t.byStem = make(map[string][]string, len(t.Files))
	seen := map[string]bool{".": true}
	for _, file := range t.Files {
		for name := file; !seen[name]; name = path.Dir(name) {
			t.byStem[stem(name)] = append(t.byStem[stem(name)], name)
			if name != file {
				seen[name] = true
			}
		}
	}
}

func stem(name string) string {
	base := strings.ToLower(path.Base(name))
	if i := strings.IndexByte(base[1:], '.'); i >= 0 {
		return base[:i+1]
	}
	return base
}

// Match returns the first file that a glob without braces matches, or "".
func (t *Tree) Match(pattern string) string {
	// Plain comparisons rule out most files far quicker than matching does.
	plain := pattern
	if i := strings.IndexAny(pattern, `[\`); i >= 0 {
		plain = pattern[:i]
	}
	parts := strings.Split(strings.ReplaceAll(strings.ReplaceAll(plain, "**/", "*"), "?", "*"), "*")
	for i, part := range parts {
		parts[i] = strings.TrimSuffix(part, "/")
	}
	prefix := parts[0]
	start, _ := slices.BinarySearch(t.Files, prefix)
	for _, file := range t.Files[start:] {
		if !strings.HasPrefix(file, prefix) {
			break
		}
		if containsAll(file, parts[1:]) && doublestar.MatchUnvalidated(pattern, file) {
			return file
		}
	}
	return ""
}

func containsAll(text string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}
