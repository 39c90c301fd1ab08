package lint

import (
	"iter"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
)

// A line is one line of prose, or of a fenced block of shell commands.
type line struct {
	number int
	text   string   // for prose, without comments and inline code
	spans  []string // the inline code
	links  []string // where its links point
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
		for block := range mdfile.Blocks(text) {
			read := r.prose
			if block.Kind == mdfile.Code {
				read = r.fenced
			}
			if !read(block, yield) {
				return
			}
			r.passed += strings.Count(block.Text, "\n")
		}
	}
}

// A lineReader remembers the context that lasts from one block to the next.
type lineReader struct {
	passed                    int // lines
	inComment                 bool
	heading, leadIn, previous string
	lastRow                   string
}

func (r *lineReader) prose(block mdfile.Block, yield func(line) bool) bool {
	switch {
	case block.Kind == mdfile.Blank:
		r.previous = ""
		return true
	case block.Item || block.Kind == mdfile.Row:
		r.previous = ""
	case r.previous == "":
		r.leadIn = ""
	}
	for i, l := range r.split(block) {
		if block.Kind == mdfile.Heading && i == 0 {
			r.heading, r.leadIn, r.previous = l.text, "", ""
		}
		l.number, l.context = r.passed+1+i, [3]string{r.heading, r.leadIn, r.previous}
		if strings.HasSuffix(strings.TrimRight(l.text, "* "), ":") {
			r.leadIn = l.text
		}
		if block.Kind == mdfile.Row && strings.Trim(block.Text, "|-: \t\r\n") == "" {
			r.leadIn += " " + r.lastRow // the header says what the rows are
		}
		r.previous, r.lastRow = l.text, l.text
		if !yield(l) {
			return false
		}
	}
	return true
}

func (r *lineReader) fenced(block mdfile.Block, yield func(line) bool) bool {
	isShell := slices.Contains(shellLanguages, strings.ToLower(block.Language)) && !r.inComment
	number, remark := r.passed+1, ""
	r.previous = ""
	for text := range strings.Lines(block.Content) {
		number++
		if text = strings.TrimSpace(text); text == "" || text[0] == '#' {
			remark = text
		} else if isShell &&
			!yield(line{number: number, text: text, shell: true, context: [3]string{r.heading, r.leadIn, remark}}) {
			return false
		}
	}
	return true
}

// split yields the lines of a block with their inline code and links apart, and without comments.
func (r *lineReader) split(block mdfile.Block) iter.Seq2[int, line] {
	if !strings.HasSuffix(block.Text, "\n") {
		block.Text += "\n"
	}
	return func(yield func(int, line) bool) {
		var prose strings.Builder
		var l line
		index := 0
		for span := range block.Spans() {
			isCode := span.Kind == mdfile.Code && !r.inComment
			if !r.inComment {
				l.note(span)
			}
			if isCode {
				prose.WriteByte(' ')
			}
			for part := range strings.Lines(span.Text) {
				if !isCode {
					r.writeOutsideComments(&prose, part)
				}
				if !strings.HasSuffix(part, "\n") {
					continue
				}
				if l.text = strings.TrimSpace(prose.String()); !yield(index, l) {
					return
				}
				l, index = line{}, index+1
				prose.Reset()
			}
		}
	}
}

// note keeps inline code and targets. The label of a link is no claim about a path: its target is.
func (l *line) note(span mdfile.Span) {
	if span.Kind == mdfile.Target {
		l.links = append(l.links, span.Text)
	} else if span.Kind == mdfile.Code && !strings.HasPrefix(span.After, "](") {
		l.spans = append(l.spans, strings.ReplaceAll(span.Content(), "\n", " "))
	}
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
