package shell

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// maxSearched is how many files and folders of one search are looked at, so that the hook answers in time.
const maxSearched = 200_000

// A Search is a recursive grep of one folder. Unlike rg and git grep, it goes through hidden and ignored files.
type Search struct {
	dir     string
	command Command
	// lines is nil if the pattern is not understood, and then any line counts as shown.
	lines *regexp.Regexp
}

func (s *scanner) addSearches(c Command, names []string) {
	if !listed("grep egrep fgrep", c.Program) || c.has("-l -L -c -q --files-with-matches --count --quiet") ||
		!c.has("-r -R --recursive --dereference-recursive") {
		return
	}
	patterns := c.values("-e --regexp")
	if !c.has(grep.script) && len(names) > 0 {
		patterns, names = names[:1], names[1:]
	}
	if len(names) == 0 {
		names = []string{"."}
	}
	lines := grepPattern(c, patterns)
	for _, name := range names {
		s.Searches = append(s.Searches, Search{Resolve(s.dir, name), c, lines})
	}
}

// basicToExtended swaps the meanings that a backslash gives in grep's basic expressions.
var basicToExtended = strings.NewReplacer(`\\`, `\\`, `\|`, `|`, `\(`, `(`, `\)`, `)`, `\+`, `+`, `\?`, `?`, `\{`, `{`,
	`\}`, `}`, `|`, `\|`, `(`, `\(`, `)`, `\)`, `+`, `\+`, `?`, `\?`, `{`, `\{`, `}`, `\}`)

func grepPattern(c Command, patterns []string) *regexp.Regexp {
	text := strings.Join(patterns, "\n")
	if c.has("-v --invert-match -f --file") || strings.Contains(text, unknown) {
		return nil
	}
	switch {
	case c.Program == "fgrep" || c.has("-F --fixed-strings"):
		text = regexp.QuoteMeta(text)
	case c.Program != "egrep" && !c.has("-E -P --extended-regexp --perl-regexp"):
		text = basicToExtended.Replace(text)
	}
	flags := "(?m)"
	if c.has("-i --ignore-case") {
		flags = "(?mi)"
	}
	lines, _ := regexp.Compile(flags + strings.NewReplacer("\n", "|", `\<`, `\b`, `\>`, `\b`).Replace(text))
	return lines
}

// FirstShown returns the first of the files that wanted accepts from which the search would print a line, or "".
func (s Search) FirstShown(wanted func(path string) bool) (found string) {
	named := func(flag, name string) bool {
		return slices.ContainsFunc(s.command.values(flag), func(pattern string) bool {
			matches, _ := filepath.Match(strings.TrimSuffix(pattern, "/"), name)
			return matches
		})
	}
	seen := 0
	// The separator makes it follow a link that is named, as grep does.
	_ = filepath.WalkDir(s.dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch seen++; {
		case seen > maxSearched || found != "":
			return filepath.SkipAll
		case err != nil:
			return nil //nolint:nilerr // grep cannot read it either
		case entry.IsDir() && seen > 1 && named("--exclude-dir", entry.Name()):
			return filepath.SkipDir
		case !entry.Type().IsRegular() || named("--exclude", entry.Name()):
		case s.command.has("--include") && !named("--include", entry.Name()):
		case wanted(path) && s.printsFrom(path):
			found = path
		}
		return nil
	})
	return found
}

func (s Search) printsFrom(path string) bool {
	data, err := textfile.ReadBytes(path, 16*textfile.MiB)
	return err != nil || s.lines == nil || s.lines.Match(data)
}
