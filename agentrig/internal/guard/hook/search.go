package hook

import (
	"os"
	"path"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/shell"
)

// searchedFiles returns the files that the globs of a search in dir single out. Like a search
// with no glob, one for a kind of file does not count as reading each file of that kind.
func searchedFiles(dir string, lists []string) []string {
	var patterns, files []string
	for _, list := range lists {
		patterns = append(patterns, glob.Split(strings.ReplaceAll(list, " ", ","))...) // as Claude Code splits them
	}
	if expanded, err := glob.Expand(patterns); err == nil {
		patterns = expanded
	}
	for _, pattern := range patterns {
		if glob.Negated(pattern) || glob.Everything([]string{pattern}) {
			continue
		}
		folder, name := path.Split(pattern)
		folder = shell.Resolve(dir, strings.ReplaceAll(folder, "**/", ""))
		files = append(files, shell.Resolve(dir, pattern))
		stem := strings.Trim(name, "*")
		switch file := shell.Resolve(folder, stem); {
		case stem == "" || stem == name:
		case name[0] != '*':
			files = append(append(files, file), filesLike(folder, name)...) // .env* selects .env and .env.local
		case fspath.Exists(file):
			files = append(files, file) // *.env selects .env
		}
	}
	return files
}

func filesLike(folder, pattern string) []string {
	var files []string
	entries, _ := os.ReadDir(folder) // the search cannot list it either
	for _, entry := range entries {
		if matches, _ := path.Match(pattern, entry.Name()); matches {
			files = append(files, shell.Resolve(folder, entry.Name()))
		}
	}
	return files
}
