package mdfile

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark takes quadratic time on deep nesting and on brackets that make no link. What is past these limits is prose.
const (
	maxDepth         = 20
	maxStrayBrackets = 64
)

var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(container{parser.NewListParser()}, 3),
		util.Prioritized(container{parser.NewListItemParser()}, 4),
		util.Prioritized(parser.NewATXHeadingParser(), 5),
		util.Prioritized(fence{anyIndent{parser.NewFencedCodeBlockParser()}}, 6),
		util.Prioritized(container{parser.NewBlockquoteParser()}, 7),
		util.Prioritized(comment{parser.NewHTMLBlockParser()}, 8),
		util.Prioritized(anyIndent{parser.NewParagraphParser()}, 9),
	))
})

var spanParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(anyIndent{parser.NewParagraphParser()}, 1)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(links{parser.NewLinkParser()}, 2),
		),
	)
})

// anyIndent opens its block however far that is indented.
type anyIndent struct{ parser.BlockParser }

func (anyIndent) CanAcceptIndentedLine() bool { return true }

// fence closes at any indentation, and marks the blocks that it has closed.
type fence struct{ parser.BlockParser }

const closedAttribute = "closed"

func (f fence) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	line, _ := reader.PeekLine()
	if at := util.FirstNonSpacePosition(line); at > 0 && (line[at] == '`' || line[at] == '~') {
		reader.Advance(at)
	}
	state := f.BlockParser.Continue(node, reader, pc)
	if state == parser.Close {
		node.SetAttributeString(closedAttribute, true)
	}
	return state
}

// container is a list, an item or a quote. The code in an item may be indented less than the item.
type container struct{ parser.BlockParser }

func (c container) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if parent.Kind() != ast.KindList && depth(parent) >= maxDepth {
		return nil, parser.NoChildren
	}
	return c.BlockParser.Open(parent, reader, pc)
}

func (c container) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	last := pc.LastOpenedBlock().Node
	if last.Kind() == ast.KindFencedCodeBlock && !isQuoted(last) {
		return parser.Continue | parser.HasChildren
	}
	return c.BlockParser.Continue(node, reader, pc)
}

func depth(node ast.Node) (n int) {
	for ; node != nil; node = node.Parent() {
		n++
	}
	return n
}

func isQuoted(node ast.Node) bool {
	return node != nil && (node.Kind() == ast.KindBlockquote || isQuoted(node.Parent()))
}

// comment is the only HTML block, so what stands between tags such as <example> is Markdown.
type comment struct{ parser.BlockParser }

func (c comment) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(util.TrimLeftSpace(line), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return c.BlockParser.Open(parent, reader, pc)
}

// links gives up after [maxStrayBrackets].
type links struct{ parser.InlineParser }

var strayBrackets = parser.NewContextKey()

func (l links) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	stray, _ := pc.Get(strayBrackets).(int)
	if stray >= maxStrayBrackets {
		return nil
	}
	closes := block.Peek() == ']'
	node := l.InlineParser.Parse(parent, block, pc)
	if closes && node == nil {
		pc.Set(strayBrackets, stray+1)
	}
	return node
}

func (l links) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := l.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}
