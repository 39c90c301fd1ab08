// Package reference finds what a Markdown instruction file tells an agent to
// open or run: paths, project commands, links and imports. It reads only the
// text; whether the things exist is for the caller to find out.
package reference

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// Kind says what a Mention refers to.
type Kind int

// The kinds of mention.
const (
	Path    Kind = iota // a file or folder written as code
	Command             // a package script, make target or just recipe
	Link                // the local target of a Markdown link
	Import              // an @path that agents replace with the file's text
)

// A Mention is one reference to something in the repository.
type Mention struct {
	Kind   Kind
	Line   int
	Target string
	Runner Runner // set for commands only

	context  [4]string
	searches searches // shared by the mentions of one text
}

var (
	linkPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\]\(\s*(<[^<>]+>|(?:[^()\s]|\([^()\s]*\))+)(?:\s+"[^"]*")?\s*\)`)
	})
	importPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|\s)@((?:[\w.-]+/)*[\w.-]+\.(?:md|mdc|txt))(?:$|[\s,;:)]|\.(?:$|\s))`)
	})
)

// Scan returns the mentions in text, in order of their lines.
func Scan(text string) []Mention {
	var all []Mention
	shared := searches{}
	for l := range lines(text) {
		var found []Mention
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

func inProse(l line) []Mention {
	var found []Mention
	for _, code := range l.spans {
		if strings.ContainsAny(code, " \t") {
			found = append(found, inCommandLine(code)...)
		} else if p, ok := asPath(code); ok {
			found = append(found, Mention{Kind: Path, Target: p})
		}
	}
	if strings.Contains(l.text, "](") {
		for _, match := range linkPattern().FindAllStringSubmatch(l.text, -1) {
			if target, ok := localLink(match[1]); ok {
				found = append(found, Mention{Kind: Link, Target: target})
			}
		}
	}
	if strings.Contains(l.text, "@") {
		for _, match := range importPattern().FindAllStringSubmatch(l.text, -1) {
			found = append(found, Mention{Kind: Import, Target: match[1]})
		}
	}
	return found
}

// localLink returns the path that a link points to, unless it is a web
// address, an anchor or a stand-in such as (url).
func localLink(destination string) (string, bool) {
	// Cursor writes links to repository files as mdc:path, from the root.
	if rest, ok := strings.CutPrefix(destination, "mdc:"); ok && !strings.Contains(rest, ":") {
		destination = "/" + rest
	}
	u, err := url.Parse(strings.Trim(destination, "<>"))
	if err != nil || u.Scheme != "" || u.Host != "" {
		return "", false
	}
	ok := strings.ContainsAny(u.Path, "./") && !strings.ContainsAny(u.Path, "{}<>$*~") && !isStandIn(u.Path)
	return u.Path, ok
}
