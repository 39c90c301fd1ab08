package mdfile

import (
	"iter"
	"strings"

	"github.com/yuin/goldmark/ast"
	gmtext "github.com/yuin/goldmark/text"
)

// maxParsed is how much of a block is parsed at once, which bounds the memory that a huge one takes.
const maxParsed = 64 << 10

// A Span is a part of a block: [Prose], [Code] or a [Target].
type Span struct {
	Kind Kind
	Text string
	// After is the rest of the block.
	After string
}

// Content returns inline code without its backticks and padding.
func (s Span) Content() string { return strings.TrimSpace(strings.Trim(s.Text, "`")) }

// Spans yields the parts of a block. Joined, they are its text. A fenced block is one span.
func (b Block) Spans() iter.Seq[Span] {
	return func(yield func(Span) bool) {
		text, done := b.Text, 0
		upTo := func(end int, kind Kind) bool {
			span := Span{Kind: kind, Text: text[done:end], After: text[end:]}
			done = end
			return span.Text == "" || yield(span)
		}
		if b.Kind == Code {
			upTo(len(text), Code)
		}
		for done < len(text) {
			first := strings.IndexAny(text[done:], "`[")
			if first < 0 {
				upTo(len(text), Prose)
				return
			}
			from := done + len(strings.TrimRight(text[done:done+first], `\`)) // a backslash may escape it
			limit := min(done+first+maxParsed, len(text))
			for _, found := range findSpans(text[from:limit]) {
				if !upTo(from+found.start, Prose) || !upTo(from+found.end, found.kind) {
					return
				}
			}
			// A span may run past the limit, so the next round starts where the last one found ends.
			if (done <= from || limit == len(text)) && !upTo(limit, Prose) {
				return
			}
		}
	}
}

type bounds struct {
	kind       Kind
	start, end int
}

// findSpans returns where the inline code and the targets of a text are, in order.
func findSpans(text string) (all []bounds) {
	if !strings.Contains(text, "`") && !strings.Contains(text, "](") {
		return nil
	}
	source := []byte(text)
	addTarget := func(target []byte) {
		// goldmark keeps no offset for a target, but it is a slice of the source.
		if start := cap(source) - cap(target); len(target) > 0 {
			all = append(all, bounds{Target, start, start + len(target)})
		}
	}
	root := spanParser().Parse(gmtext.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			addTarget(node.Destination)
		case *ast.Image:
			addTarget(node.Destination)
		case *ast.CodeSpan:
			if last, ok := node.LastChild().(*ast.Text); ok {
				_, closing, _ := strings.Cut(text[last.Segment.Stop:], "`")
				all = append(all, bounds{Code, node.Pos(), len(text) - len(strings.TrimLeft(closing, "`"))})
			}
		}
		return ast.WalkContinue, nil
	})
	return all
}

// MapSpans rewrites the spans outside fenced blocks. It parses only a text, and a block, that is worth it.
func MapSpans(text string, worthParsing func(string) bool, rewrite func(Span) string) string {
	if !worthParsing(text) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for block := range Blocks(text) {
		if block.Kind == Code || !worthParsing(block.Text) {
			out.WriteString(block.Text)
			continue
		}
		for span := range block.Spans() {
			out.WriteString(rewrite(span))
		}
	}
	return out.String()
}
