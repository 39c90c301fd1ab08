package reference

import (
	"iter"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
)

// A line is one line of prose, or of a fenced block of shell commands.
type line struct {
	number int
	text   string   // for prose, without comments and inline code
	spans  []string // the inline code
	shell  bool
	// context is the text that colours this line's meaning: its heading, the
	// sentence that introduces its list or block, and the line it continues.
	context [3]string
}

var shellLanguages = []string{"", "sh", "bash", "zsh", "shell", "console", "fish", "powershell", "pwsh"}

// lines yields the prose and shell lines of a Markdown text.
func lines(text string) iter.Seq[line] {
	return func(yield func(line) bool) {
		var r reader
		for raw := range strings.Lines(text) {
			if l, ok := r.next(strings.TrimSpace(raw)); ok && !yield(l) {
				return
			}
		}
	}
}

// A reader remembers the Markdown structure that spans lines.
type reader struct {
	number                    int
	fence                     string // the open fence's marker
	shell, inComment          bool
	heading, leadIn, previous string
}

func (r *reader) next(text string) (line, bool) {
	r.number++
	if r.fence != "" {
		return r.fenced(text)
	}
	if marker, info := markdown.CutFence(text); marker != "" && !r.inComment {
		language, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(info)), " ")
		r.fence, r.shell, r.previous = marker, slices.Contains(shellLanguages, language), ""
		return line{}, false
	}

	prose, spans := r.split(text)
	switch {
	case strings.HasPrefix(text, "#"):
		r.heading, r.leadIn, r.previous = prose, "", ""
	case text == "" || startsItem(text):
		r.previous = ""
	case r.previous == "":
		r.leadIn = ""
	}
	l := line{number: r.number, text: prose, spans: spans, context: [3]string{r.heading, r.leadIn, r.previous}}
	if strings.HasSuffix(strings.TrimRight(prose, "* "), ":") {
		r.leadIn = prose
	}
	r.previous = prose
	return l, text != ""
}

func (r *reader) fenced(text string) (line, bool) {
	if strings.HasPrefix(text, r.fence) && strings.Trim(text, r.fence[:1]) == "" {
		r.fence, r.previous = "", ""
		return line{}, false
	}
	if text == "" || text[0] == '#' {
		r.previous = text
		return line{}, false
	}
	return line{number: r.number, text: text, shell: true, context: [3]string{r.heading, r.leadIn, r.previous}}, r.shell
}

// startsItem reports whether text opens a list item or a table row.
func startsItem(text string) bool {
	rest := strings.TrimLeft(text, "0123456789")
	for _, marker := range []string{"- ", "* ", "+ ", ". ", ") ", "|"} {
		if strings.HasPrefix(rest, marker) {
			return true
		}
	}
	return false
}

// split separates a line's inline code from its prose, and drops comments.
func (r *reader) split(text string) (prose string, spans []string) {
	var b strings.Builder
	for text != "" {
		switch i := strings.IndexAny(text, "`<"); {
		case r.inComment:
			var closed bool
			_, text, closed = strings.Cut(text, "-->")
			r.inComment = !closed
		case i < 0:
			b.WriteString(text)
			text = ""
		case text[i] == '<':
			b.WriteString(text[:i])
			text, r.inComment = strings.CutPrefix(text[i+1:], "!--")
			if !r.inComment {
				b.WriteByte('<')
			}
		default:
			b.WriteString(text[:i] + " ")
			rest := strings.TrimLeft(text[i:], "`")
			code, after, closed := strings.Cut(rest, text[i:len(text)-len(rest)])
			// The label of a link is no claim about a path: its target is.
			if closed && !strings.HasPrefix(after, "](") {
				spans = append(spans, strings.TrimSpace(code))
			}
			text = after
		}
	}
	return b.String(), spans
}
