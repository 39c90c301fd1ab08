// Package mdfile finds the structure of Markdown with goldmark, and yields it as parts that add up to the text.
//
// It departs from CommonMark where a model reads otherwise: indentation makes no code, a fence counts
// at any indentation, and the text between tags is Markdown.
package mdfile

import (
	"iter"
	"strings"

	"github.com/yuin/goldmark/ast"
	gmtext "github.com/yuin/goldmark/text"

	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
)

// Kind says what a block or a span is.
type Kind int

// The kinds of block and span.
const (
	Prose   Kind = iota
	Code         // a fenced block with its fences, or inline code with its backticks
	Blank        // an empty line
	Heading      // with its underline, if it has one
	Row          // of a table
	Comment      // one that starts its line
	Target       // the span that says where an inline link or an image points
)

// A Block is whole lines of a text, with the marks of the lists and quotes that it is in.
type Block struct {
	Kind Kind
	Text string
	// Content is a heading's title, or the lines between the fences.
	Content  string
	Level    int    // of a heading
	Language string // of code
	// Nested is set in a list or a quote, and Item for the block that an item starts with.
	Nested, Item, Numbered bool

	unclosed bool
}

// Blocks yields the blocks of a text. Joined, they are the text.
func Blocks(text string) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		doc := newDocument(text)
		done := 0
		for node := range leaves(blockParser().Parse(gmtext.NewReader(doc.source))) {
			block, start := doc.block(node)
			if block.Text == "" || start < done {
				continue
			}
			if !yieldLines(text[done:start], yield) || !yieldRows(block, yield) {
				return
			}
			done = start + len(block.Text)
		}
		yieldLines(text[done:], yield)
	}
}

// Lines yields each line of a text, and whether it belongs to a fenced block.
func Lines(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		yieldAll := func(block Block) bool {
			for line := range strings.Lines(block.Text) {
				if !yield(line, block.Kind == Code) {
					return false
				}
			}
			return true
		}
		if mayHaveFence(text) {
			Blocks(text)(yieldAll)
		} else {
			yieldAll(Block{Text: text})
		}
	}
}

func mayHaveFence(text string) bool {
	return strings.Contains(text, "```") || strings.Contains(text, "~~~")
}

// leaves yields the block nodes that hold no others, in the order of the text.
func leaves(root ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if child := node.FirstChild(); !entering || child != nil && child.Type() == ast.TypeBlock {
				return ast.WalkContinue, nil
			}
			if !yield(node) {
				return ast.WalkStop, nil
			}
			return ast.WalkSkipChildren, nil
		})
	}
}

// yieldLines yields what lies between nodes: blank lines, rules, and marks with nothing after them.
func yieldLines(text string, yield func(Block) bool) bool {
	for line := range strings.Lines(text) {
		block := Block{Text: line}
		if strings.TrimSpace(line) == "" {
			block.Kind = Blank
		}
		if !yield(block) {
			return false
		}
	}
	return true
}

// yieldRows yields a block, with the rows of a table apart. goldmark's own tables
// need a well-formed header, and make a node of every cell.
func yieldRows(block Block, yield func(Block) bool) bool {
	if block.Kind != Prose || !strings.Contains(block.Text, "|") {
		return yield(block)
	}
	text, done, at := block.Text, 0, 0
	upTo := func(end int, kind Kind) bool {
		block.Text, block.Kind = text[done:end], kind
		block.Item, done = block.Item && done == 0, end
		return block.Text == "" || yield(block)
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "|") && (!upTo(at, Prose) || !upTo(at+len(line), Row)) {
			return false
		}
		at += len(line)
	}
	return upTo(at, Prose)
}

type document struct {
	text   string
	source []byte
	// bodyStart is where the front matter ends, whose last line would pass for an underline.
	bodyStart int
}

func newDocument(text string) document {
	d := document{text: text, source: []byte(text)}
	if strings.HasPrefix(text, "---") {
		if doc, err := frontmatter.Parse(text); err == nil && strings.HasSuffix(text, doc.Body) {
			d.bodyStart = len(text) - len(doc.Body)
		}
	}
	return d
}

// block returns the lines of a node and their offset. Its text is empty where goldmark keeps no lines.
func (d document) block(node ast.Node) (block Block, start int) {
	lines, end := node.Lines(), 0
	if n := lines.Len(); n > 0 {
		start, end = d.lineStart(lines.At(0).Start), d.lineEnd(lines.At(n-1).Start)
	}
	switch node := node.(type) {
	case *ast.FencedCodeBlock:
		start = d.lineStart(node.Pos())
		opened := d.lineEnd(start)
		end = opened
		for range lines.Len() {
			end = d.lineEnd(end)
		}
		block = Block{Kind: Code, Content: d.text[opened:end], Language: string(node.Language(d.source))}
		if _, closed := node.AttributeString(closedAttribute); closed {
			end = d.lineEnd(end)
		} else {
			block.unclosed = !isQuoted(node)
		}
	case *ast.Heading:
		block = Block{Kind: Heading, Level: node.Level, Content: string(lines.Value(d.source))}
		if end > 0 && !strings.Contains(d.text[start:lines.At(0).Start], "#") {
			end = d.lineEnd(end)
		}
		if start < d.bodyStart {
			block = Block{}
		}
	case *ast.HTMLBlock:
		if node.HasClosure() {
			end = d.lineEnd(node.ClosureLine.Start)
		}
		if strings.HasPrefix(strings.TrimSpace(d.text[start:end]), "<!--") {
			block.Kind = Comment
		}
	}
	if end == 0 {
		return Block{}, 0
	}
	block.Text, block.Nested = d.text[start:end], node.Parent().Kind() != ast.KindDocument
	if list, ok := node.Parent().Parent().(*ast.List); ok && node.PreviousSibling() == nil {
		block.Item, block.Numbered = true, list.IsOrdered()
	}
	return block, start
}

func (d document) lineStart(at int) int {
	return strings.LastIndexByte(d.text[:min(at, len(d.text))], '\n') + 1
}

func (d document) lineEnd(at int) int {
	if n := strings.IndexByte(d.text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(d.text)
}
