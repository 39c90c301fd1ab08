package guard

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/glob"
	"github.com/rigkit-dev/rigkit/shared/shell"
)

// Base is where a path pattern starts.
type Base int

// The bases, and how a pattern shows each.
const (
	AnyFolder Base = iota // of the repository: no slash but at the end
	Root                  // of the repository: a slash at the start or within
	Home                  // ~/
	Disk                  // //
)

// Pattern is a path pattern, read as .gitignore would. It also covers all below a folder that it matches.
type Pattern struct {
	Base    Base
	Glob    string
	Negated bool
}

// ParsePattern reads one pattern of a guard or a hook.
func ParsePattern(text string) Pattern {
	var p Pattern
	text, p.Negated = strings.CutPrefix(strings.TrimSpace(text), "!")
	text = strings.TrimSuffix(text, "/")
	for _, start := range []struct {
		prefix string
		base   Base
	}{{"~/", Home}, {"//", Disk}, {"/", Root}, {"./", Root}} {
		if rest, ok := strings.CutPrefix(text, start.prefix); ok {
			p.Base, p.Glob = start.base, rest
			return p
		}
	}
	if p.Glob = strings.TrimPrefix(text, "**/"); strings.Contains(p.Glob, "/") {
		p.Base, p.Glob = Root, text
	}
	return p
}

func checkPatterns(patterns []string) error {
	for i, text := range patterns {
		switch p := ParsePattern(text); {
		case p.Glob == "" || p.Glob == "." || p.Glob == "~" || strings.ContainsAny(text, "\r\n"):
			return fmt.Errorf("%q names no file; ** names all", text)
		case slices.Contains(strings.Split(p.Glob, "/"), ".."):
			return fmt.Errorf("%q leaves its folder; start it with ~/ or with // for an absolute path", text)
		case p.Negated && i == 0:
			return fmt.Errorf("%q is an exception, and has to follow the pattern that it is one to", text)
		}
	}
	return glob.Check(patterns)
}

// locate returns an absolute path as the pattern's base sees it.
func (p Pattern) locate(file string, place shell.Place) (name string, ok bool) {
	base := place.Root
	switch p.Base {
	case Home:
		base = place.Home
	case Disk:
		base = filepath.VolumeName(file) + string(filepath.Separator)
	default:
	}
	name, ok = fspath.Below(base, file)
	return fold(filepath.ToSlash(name)), ok && base != ""
}

// fold drops letter case where file systems do by default.
func fold(name string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(name)
	}
	return name
}

func (p Pattern) matches(file string, place shell.Place) bool {
	name, ok := p.locate(file, place)
	pattern := fold(p.Glob)
	if p.Base == AnyFolder {
		pattern = "**/" + pattern
	}
	return ok && name != "." &&
		(doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name))
}

// liesBelow reports whether the pattern's fixed start is a file or folder that exists below dir.
func (p Pattern) liesBelow(dir string, place shell.Place) bool {
	name, ok := p.locate(dir, place)
	start := p.Glob
	if strings.ContainsAny(start, "*?[{") {
		start, _ = doublestar.SplitPattern(start)
	}
	if !ok || p.Negated || start == "." {
		return false
	}
	if name != "." {
		if !strings.HasPrefix(fold(start), name+"/") {
			return false
		}
		start = start[len(name)+1:]
	}
	return fspath.Taken(filepath.Join(dir, start))
}

// MatchesPath reports whether patterns select an absolute path. A later pattern overrules an earlier one.
func MatchesPath(patterns []string, file string, place shell.Place) bool {
	selected := false
	for _, text := range patterns {
		if p := ParsePattern(text); p.matches(file, place) {
			selected = !p.Negated
		}
	}
	return selected
}
