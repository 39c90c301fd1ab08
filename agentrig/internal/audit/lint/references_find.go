package lint

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// referenceKind says what a reference refers to.
type referenceKind int

// The kinds of reference.
const (
	pathReference    referenceKind = iota // a file or folder written as code
	commandReference                      // a package script, make target or just recipe
	linkReference                         // the local target of a Markdown link
	importReference                       // an @path that agents replace with the file's text
	installReference                      // a package manager that is told to install
)

// A reference names something in the repository.
type reference struct {
	Kind   referenceKind
	Line   int
	Target string
	Runner runner // set for commands only

	hasLine      bool     // the path ends in a line number
	mayBeProgram bool     // the command is a script, or else a dependency's program
	packages     []string // what follows the word that installs

	context  [4]string
	searches searches // shared by the references of one text
}

var (
	lineSuffix    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:\d[\d:-]*$`) })
	importPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|\s)@((?:[\w.-]+/)*[\w.-]+\.(?:md|mdc|txt))(?:$|[\s,;:)]|\.(?:$|\s))`)
	})
)

// findReferences returns the references in text, in order of their lines.
func findReferences(text string) []reference {
	var all []reference
	shared := searches{}
	for l := range lines(text) {
		var found []reference
		if l.shell {
			found = inCommandLine(l.text)
		} else {
			found = inProse(l)
		}
		context := l.surroundings()
		for _, m := range found {
			m.Line, m.context, m.searches = l.number, context, shared
			all = append(all, m)
		}
	}
	return all
}

// Prose returns text without its fenced blocks, inline code and comments.
func Prose(text string) string {
	var b strings.Builder
	for l := range lines(text) {
		if !l.shell {
			b.WriteString(l.text)
			b.WriteByte('\n')
		}
	}
	return b.String()
}

func inProse(l line) []reference {
	var found []reference
	for _, code := range l.spans {
		if strings.ContainsAny(code, " \t") {
			found = append(found, inCommandLine(code)...)
		} else if p, ok := asPath(code); ok {
			found = append(found, reference{Kind: pathReference, Target: p, hasLine: lineSuffix().MatchString(code)})
		}
	}
	for _, link := range l.links {
		if target, ok := localLink(link); ok {
			found = append(found, reference{Kind: linkReference, Target: target})
		}
	}
	if strings.Contains(l.text, "@") {
		for _, match := range importPattern().FindAllStringSubmatch(l.text, -1) {
			found = append(found, reference{Kind: importReference, Target: match[1]})
		}
	}
	return found
}

// localLink returns the path that a link points to, unless it is a web
// address, an anchor or a placeholder such as (url).
func localLink(destination string) (string, bool) {
	// Cursor writes links to repository files as mdc:path, from the root.
	if rest, ok := strings.CutPrefix(destination, "mdc:"); ok && !strings.Contains(rest, ":") {
		destination = "/" + rest
	}
	// Windsurf writes them as @path, and editors add a line to either.
	if rest, ok := strings.CutPrefix(destination, "@"); ok {
		destination = "/" + strings.TrimPrefix(rest, "/")
	}
	destination = lineSuffix().ReplaceAllString(destination, "")
	u, err := url.Parse(destination)
	if err != nil || u.Scheme != "" || u.Host != "" {
		return "", false
	}
	ok := strings.ContainsAny(u.Path, "./") && !strings.ContainsAny(u.Path, "{}<>$*~") && !isPlaceholder(u.Path)
	return u.Path, ok
}
