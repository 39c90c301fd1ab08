package mine

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A line is one line of source, taken apart.
type line struct {
	raw string
	// code lacks the comments, and bare also the content of literals.
	code, bare string
	// texts holds the literals, or those parts of them that lie on this line.
	texts []string
	// opener is the code that leads up to a literal of several lines, if this line lies in one.
	opener string
}

// readLines takes a file apart.
func readLines(name string, file *workspace.File) []line {
	source := strings.ReplaceAll(string(file.Content()), "\r\n", "\n")
	lines := []line{{}}
	spread := func(text string, add func(l *line, part string)) {
		for i, part := range strings.Split(text, "\n") {
			if i > 0 {
				lines = append(lines, line{})
			}
			l := &lines[len(lines)-1]
			l.raw += part
			add(l, part)
		}
	}
	asCode := func(l *line, part string) { l.code, l.bare = l.code+part, l.bare+part }
	end := 0
	for _, span := range draft.CommentsAndLiterals(path.Ext(name)).FindAllStringIndex(source, -1) {
		spread(source[end:span[0]], asCode)
		end = span[1]
		match := source[span[0]:end]
		switch quote := match[:1]; {
		case strings.HasPrefix(match, "//go:"): // a directive
			spread(match, asCode)
		case strings.HasPrefix(match, "//"), strings.HasPrefix(match, "/*"), quote == "#" && path.Ext(name) == ".py":
			spread(match, func(*line, string) {})
		case strings.ContainsAny(quote, "\"'`"):
			if len(match) >= 6 && strings.HasPrefix(match, strings.Repeat(quote, 3)) {
				quote = match[:3]
			}
			opener := ""
			if strings.Contains(match, "\n") {
				opener = lines[len(lines)-1].bare
				if len(lines) > 1 && strings.TrimSpace(opener) == "" {
					opener = lines[len(lines)-2].bare
				}
				opener += quote
			}
			spread(quote, asCode)
			spread(match[len(quote):len(match)-len(quote)], func(l *line, part string) {
				l.code, l.texts = l.code+part, append(l.texts, part)
				if opener != "" {
					l.opener = opener
				}
			})
			spread(quote, asCode)
		default: // a decorator, or a line for the preprocessor
			spread(match, asCode)
		}
	}
	spread(source[end:], asCode)
	return lines
}

// An edit is what a diff does to lines. A line that only moved, even to another file, is in neither list.
type edit struct {
	added, removed []line
	// before is all of the changed files as they were.
	before []line
}

func newEdit(diff workspace.Diff) (e edit) {
	var after []line
	for _, c := range diff {
		if !c.Binary() {
			e.before, after = append(e.before, readLines(c.Path, c.Old)...), append(after, readLines(c.Path, c.New)...)
		}
	}
	e.added, e.removed = without(after, e.before), without(e.before, after)
	return e
}

// key is the same for lines that differ only in layout, comments or the kind of their quotes.
func (l line) key() string {
	code := strings.TrimRight(strings.ReplaceAll(withoutSpace(l.bare), "'", `"`), ",;")
	if len(l.texts) == 0 {
		return code
	}
	return code + "\n" + strings.Join(l.texts, "\n")
}

// without returns the lines that have no counterpart among the others, and that are not empty.
func without(lines, others []line) (left []line) {
	count := map[string]int{}
	for _, l := range others {
		count[l.key()]++
	}
	for _, l := range lines {
		key := l.key()
		if count[key]--; count[key] < 0 && strings.TrimSpace(key) != "" {
			left = append(left, l)
		}
	}
	return left
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\d_$]+|[^\s\pL\d_$]`) })

func tokens(text string) []string { return tokenPattern().FindAllString(text, -1) }

// wordsOf returns the names and words of lines, those in literals included.
func wordsOf(lines ...[]line) map[string]bool {
	words := map[string]bool{}
	for _, l := range slices.Concat(lines...) {
		for word := range strings.FieldsFuncSeq(l.code, func(r rune) bool { return !isWordRune(r) }) {
			words[word] = true
		}
	}
	return words
}
