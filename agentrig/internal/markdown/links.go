package markdown

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
)

// otherTarget captures where a link definition, an HTML attribute or an import points. goldmark knows
// nothing of the last two, and takes quadratic time on a paragraph of definitions.
var otherTarget = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^ {0,3}\[[^\]^\n]+\]: +(\S+)|(?:src|href)="([^"\n]+)"|(?:^|\s)@(\S*[^\s.,;:)])`)
})

// Locate says where the file at a repository path is to be found, if there is one.
type Locate func(path string) (string, bool)

// Rebase rewrites the relative links of a text that moves from one folder to another,
// so that they lead to the same files. A link to no known file stays as it is.
func Rebase(text, from, to string, locate Locate) string {
	return mapLinks(text, func(target string) string { return rebaseTarget(target, from, to, locate) })
}

// Unrebase undoes [Rebase] in an edited copy of original: each link that came from there is spelled as it was.
func Unrebase(edited, original, from, to string, locate Locate) string {
	spelled := map[string]string{}
	mapLinks(original, func(target string) string {
		spelled[rebaseTarget(target, from, to, locate)] = target
		return target
	})
	return mapLinks(edited, func(target string) string { return cmp.Or(spelled[target], target) })
}

// cursorScheme starts a link that Cursor follows from the top of the repository.
const cursorScheme = "mdc:"

// Anchor makes each link in Cursor's scheme lead from the top to the file that it names in the first
// of dirs that has one. People write them from a rule's own folder, or from that of its package.
func Anchor(text string, dirs []string, locate Locate) string {
	return mapLinks(text, func(target string) string {
		written, ok := strings.CutPrefix(target, cursorScheme)
		if !ok {
			return target
		}
		for _, dir := range dirs {
			name, _ := cutSuffix(written)
			if _, there := locate(path.Join(dir, unescaped(name))); !there || name == "" {
				continue
			}
			if dir == "." {
				return target
			}
			return cursorScheme + rebaseTarget(written, dir, ".", locate)
		}
		return target
	})
}

// Retarget makes a text in dir point to where files have moved: in its links,
// and in inline code that is a path from the top of the repository.
func Retarget(text, dir string, moved Locate) string {
	fromTop := func(name string) string {
		if to, ok := moved(name); ok {
			return to
		}
		return name
	}
	return mapLinks(mapPathsInCode(text, fromTop), func(target string) string {
		for _, top := range []string{cursorScheme, "/"} {
			if name, ok := strings.CutPrefix(target, top); ok {
				return top + rebaseTarget(name, ".", ".", moved)
			}
		}
		return rebaseTarget(target, dir, dir, moved)
	})
}

func mapLinks(text string, rewrite func(target string) string) string {
	return mdfile.MapSpans(text, mayLink, func(span mdfile.Span) string {
		switch {
		case span.Kind == mdfile.Target:
			return rewrite(span.Text)
		case span.Kind == mdfile.Prose && mayHaveOtherTarget(span.Text):
			return mapOtherTargets(span.Text, rewrite)
		}
		return span.Text
	})
}

// mayLink spares most texts the parser. A link to the web never moves.
func mayLink(s string) bool {
	return strings.Count(s, "](") > strings.Count(s, "](https://") || mayHaveOtherTarget(s)
}

func mayHaveOtherTarget(s string) bool {
	return strings.Contains(s, "]: ") || strings.Contains(s, `src="`) || strings.Contains(s, `href="`) ||
		mdfile.MayImport(s)
}

func mapOtherTargets(prose string, rewrite func(target string) string) string {
	var out strings.Builder
	done := 0
	for _, match := range otherTarget().FindAllStringSubmatchIndex(prose, -1) {
		for group := 2; group < len(match); group += 2 {
			if start, end := match[group], match[group+1]; start >= 0 {
				out.WriteString(prose[done:start])
				out.WriteString(rewrite(prose[start:end]))
				done = end
			}
		}
	}
	return out.String() + prose[done:]
}

// mapPathsInCode rewrites the inline code that has a slash. A bare name such as .cursorrules
// may mean any file of that kind.
func mapPathsInCode(text string, rewrite func(string) string) string {
	hasSlash := func(s string) bool { return strings.Contains(s, "/") }
	return mdfile.MapSpans(text, hasSlash, func(span mdfile.Span) string {
		if span.Kind != mdfile.Code || !hasSlash(span.Text) {
			return span.Text
		}
		return strings.Replace(span.Text, span.Content(), rewrite(span.Content()), 1)
	})
}

// cutSuffix parts the path of a link from its fragment or query.
func cutSuffix(target string) (written, suffix string) {
	if at := strings.IndexAny(target, "#?"); at >= 0 {
		return target[:at], target[at:]
	}
	return target, ""
}

func unescaped(written string) string {
	if name, err := url.PathUnescape(written); err == nil {
		return name
	}
	return written
}

func rebaseTarget(target, from, to string, locate Locate) string {
	written, suffix := cutSuffix(target)
	if written == "" || written[0] == '/' || strings.Contains(written, ":") {
		return target
	}
	name := unescaped(written)
	found, ok := locate(path.Join(from, name))
	if !ok || found == path.Join(to, name) {
		return target
	}
	if strings.HasPrefix(found, "~/") || filepath.IsAbs(found) {
		return strings.ReplaceAll(found, " ", "%20") + suffix
	}
	relative, err := filepath.Rel(to, found)
	if err != nil {
		return target
	}
	relative = filepath.ToSlash(relative)
	if name != written {
		relative = (&url.URL{Path: relative}).EscapedPath()
	}
	if strings.HasSuffix(written, "/") {
		relative += "/"
	}
	return relative + suffix
}
