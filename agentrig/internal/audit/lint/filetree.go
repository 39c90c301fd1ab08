package lint

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// A fileTree answers questions about a repository's files quickly, however many there are.
type fileTree struct {
	Root  string
	Files []string // slash-separated and sorted

	// byStem finds files and folders by their name up to its first dot.
	byStem map[string][]string
}

// Exists reports whether anything is at name, ignored by git or not.
func (t *fileTree) Exists(name string) bool {
	return fspath.Taken(filepath.Join(t.Root, name))
}

// IsDir reports whether name is a folder.
func (t *fileTree) IsDir(name string) bool {
	return fspath.IsDir(filepath.Join(t.Root, name))
}

// Opaque reports whether name lies below a submodule or a link, whose content the tree does not know.
func (t *fileTree) Opaque(name string) bool {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if _, found := slices.BinarySearch(t.Files, dir); found {
			return true
		}
	}
	return false
}

// Namesakes returns the files and folders that have the same name as the last
// element of name, apart from extensions and letter case.
func (t *fileTree) Namesakes(name string) []string {
	if t.byStem == nil {
		t.index()
	}
	return t.byStem[stem(name)]
}

func (t *fileTree) index() {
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
func (t *fileTree) Match(pattern string) string {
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
