package markdown

import (
	"iter"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxParsed is how much of a line is parsed at once, which bounds the memory that a huge one takes.
const maxParsed = 64 << 10

// spanParser knows only inline code. goldmark's parser of links takes quadratic time on a line of unclosed ones.
var spanParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 0)),
	)
})

// A Span is a part of a line: prose, or inline code with its backticks.
type Span struct {
	Text string
	Code bool
	// After is the rest of the line.
	After string
}

// Content returns inline code without its backticks and padding.
func (s Span) Content() string { return strings.TrimSpace(strings.Trim(s.Text, "`")) }

// Spans yields the parts of a line that lies outside fenced blocks. Joined, they are the line.
func Spans(line string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		done := 0
		upTo := func(end int, code bool) bool {
			span := Span{Text: line[done:end], Code: code, After: line[end:]}
			done = end
			return span.Text == "" || yield(span)
		}
		for strings.Contains(line[done:], "`") {
			prose, _, _ := strings.Cut(line[done:], "`")
			from := done + len(strings.TrimRight(prose, `\`)) // a backslash may escape the backtick
			limit := min(from+maxParsed, len(line))
			for start, end := range inlineCode(line[from:limit]) {
				if !upTo(from+start, false) || !upTo(from+end, true) {
					return
				}
			}
			// Inline code may run past the limit, so the next round starts where the last one found ends.
			if (done <= from || limit == len(line)) && !upTo(limit, false) {
				return
			}
		}
		upTo(len(line), false)
	}
}

// inlineCode yields the bounds of each piece of inline code in a line, backticks included.
func inlineCode(line string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		paragraph := spanParser().Parse(text.NewReader([]byte(line))).FirstChild()
		if paragraph == nil {
			return
		}
		for node := paragraph.FirstChild(); node != nil; node = node.NextSibling() {
			content, ok := node.LastChild().(*ast.Text)
			if !ok {
				continue
			}
			closing := strings.TrimPrefix(line[content.Segment.Stop:], " ")
			if !yield(node.Pos(), len(line)-len(strings.TrimLeft(closing, "`"))) {
				return
			}
		}
	}
}

// mapProse rewrites the parts of a text that are neither fenced nor inline code, and may hold a link or an import.
func mapProse(text string, rewrite func(string) string) string {
	return mapSpans(text, mayLink, func(span Span) string {
		if span.Code || !mayLink(span.Text) {
			return span.Text
		}
		return rewrite(span.Text)
	})
}

// mapPathsInCode rewrites the inline code that has a slash. A bare name such as .cursorrules
// may mean any file of that kind.
func mapPathsInCode(text string, rewrite func(string) string) string {
	hasSlash := func(s string) bool { return strings.Contains(s, "/") }
	return mapSpans(text, hasSlash, func(span Span) string {
		if !span.Code || !hasSlash(span.Text) {
			return span.Text
		}
		return strings.Replace(span.Text, span.Content(), rewrite(span.Content()), 1)
	})
}

// mapSpans rewrites the spans of those lines outside fenced blocks that are worth parsing.
func mapSpans(text string, worthParsing func(string) bool, rewrite func(Span) string) string {
	if !worthParsing(text) {
		return text
	}
	var out strings.Builder
	for line := range Lines(text) {
		if line.Code || !worthParsing(line.Text) {
			out.WriteString(line.Text)
			continue
		}
		for span := range Spans(line.Text) {
			out.WriteString(rewrite(span))
		}
	}
	return out.String()
}
