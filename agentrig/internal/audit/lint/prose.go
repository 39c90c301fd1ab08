package lint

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
	// context is the text that bears on this line's meaning: its heading, the
	// sentence that introduces its list or block, and the line it continues.
	context [3]string
}

var shellLanguages = []string{"", "sh", "bash", "zsh", "shell", "console", "fish", "powershell", "pwsh"}

// lines yields the prose and shell lines of a Markdown text.
func lines(text string) iter.Seq[line] {
	return func(yield func(line) bool) {
		var r lineReader
		for raw := range markdown.Lines(text) {
			if l, ok := r.next(raw); ok && !yield(l) {
				return
			}
		}
	}
}

// A lineReader remembers the Markdown structure that spans lines.
type lineReader struct {
	number                    int
	inComment                 bool
	heading, leadIn, previous string
	lastRow                   string
}

func (r *lineReader) next(raw markdown.Line) (line, bool) {
	r.number++
	text := strings.TrimSpace(raw.Text)
	if raw.Code && !r.inComment {
		return r.fenced(raw, text)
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
	if isTableRule := strings.HasPrefix(text, "|") && strings.Trim(text, "|-: ") == ""; isTableRule {
		r.leadIn += " " + r.lastRow // the header says what the rows are
	}
	r.previous, r.lastRow = prose, prose
	return l, text != ""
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

func (r *lineReader) fenced(raw markdown.Line, text string) (line, bool) {
	switch {
	case raw.Fence:
		r.previous = ""
	case text == "" || text[0] == '#':
		r.previous = text
	case slices.Contains(shellLanguages, strings.ToLower(raw.Language)):
		return line{number: r.number, text: text, shell: true, context: [3]string{r.heading, r.leadIn, r.previous}}, true
	}
	return line{}, false
}

// split separates a line's inline code from its prose, and drops comments.
func (r *lineReader) split(text string) (prose string, code []string) {
	var b strings.Builder
	for span := range markdown.Spans(text) {
		if !span.Code || r.inComment {
			r.writeOutsideComments(&b, span.Text)
			continue
		}
		b.WriteByte(' ')
		// The label of a link is no claim about a path: its target is.
		if !strings.HasPrefix(span.After, "](") {
			code = append(code, span.Content())
		}
	}
	return b.String(), code
}

func (r *lineReader) writeOutsideComments(b *strings.Builder, text string) {
	for text != "" {
		var found bool
		if r.inComment {
			_, text, found = strings.Cut(text, "-->")
		} else {
			var before string
			before, text, found = strings.Cut(text, "<!--")
			b.WriteString(before)
		}
		r.inComment = r.inComment != found
	}
}
