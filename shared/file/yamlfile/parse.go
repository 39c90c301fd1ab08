package yamlfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const (
	// The lexer reads all of a text before any other limit can apply, and takes
	// hundreds of bytes for each of these marks.
	marks    = "[]{},:?&!*-|>%@"
	maxMarks = 200_000
	// The lexer looks ahead at each tab in quotes and at each <, as far as the line or the run goes.
	maxRepeats = 256
	// bytesPerValue weighs a long text, which each alias to it would copy.
	bytesPerValue = 16
)

// Parse returns the documents in text, without the empty ones. Errors call it name.
func Parse(name, text string) ([]*Node, error) {
	r := resolver{file: name, anchors: map[string]ast.Node{}}
	if len(text) > MaxSize {
		return nil, &Error{File: name, Message: fmt.Sprintf("larger than the limit of %d bytes", MaxSize)}
	}
	if countMarks(text) > maxMarks {
		return nil, (&Error{File: name, Message: fmt.Sprintf("more than %d of the marks %s", maxMarks,
			marks)}).WithHint("split the file")
	}
	if line := repetitiveLine(text); line > 0 {
		return nil, &Error{
			File: name, Line: line, Message: fmt.Sprintf("more than %d tabs, or that many < in a row", maxRepeats),
		}
	}
	tokens := lexer.Tokenize(text)
	if err := r.checkLimits(tokens); err != nil {
		return nil, err
	}
	if t := noBreakSpace(tokens); t != nil {
		return nil, r.errorAt(t, "a no-break space stands where YAML needs a plain one").
			WithHint("retype the spaces; text copied from a web page often has these")
	}
	var docs []*Node
	for _, part := range documents(tokens) {
		n, err := r.document(part)
		if err != nil {
			return nil, err
		}
		if n.Kind != Null || n.Text != "" {
			docs = append(docs, n)
		}
	}
	return docs, nil
}

func (r *resolver) document(tokens token.Tokens) (*Node, error) {
	restore := hideLongTexts(tokens)
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey()) // mapping reports them better
	restore()
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return nil, r.errorAt(syntax.GetToken(), "%s", syntax.GetMessage()).
			WithHint("check the indentation, which takes spaces, and quote any text that holds : or #")
	}
	if err != nil || len(file.Docs) != 1 {
		return nil, r.errorAt(tokens[0], "this is not a YAML document")
	}
	tree, err := r.resolve(file.Docs[0].Body, 0)
	if err != nil {
		return nil, err
	}
	return view(tree), nil
}

// hideLongTexts keeps them from the parser, which gives every value its own copy
// of all the keys above it: gigabytes, for one long key over a long list.
func hideLongTexts(tokens token.Tokens) (restore func()) {
	const longest = 40 // more than any number needs
	hidden := map[*token.Token]string{}
	for _, t := range tokens {
		if len(t.Value) > longest && t.Type != token.InvalidType {
			hidden[t], t.Value = t.Value, "_"
			if t.Indicator == token.NotIndicator {
				t.Type = token.StringType
			}
		}
	}
	return func() {
		for t, text := range hidden {
			t.Value = text
		}
	}
}

func countMarks(text string) (n int) {
	for mark := range strings.SplitSeq(marks, "") {
		n += strings.Count(text, mark)
	}
	return n
}

// repetitiveLine returns the first line that passes maxRepeats, or 0.
func repetitiveLine(text string) int {
	run, number := strings.Repeat("<", maxRepeats+1), 0
	for line := range strings.Lines(text) {
		if number++; strings.Count(line, "\t") > maxRepeats || strings.Contains(line, run) {
			return number
		}
	}
	return 0
}

// noBreakSpace finds one that would turn indentation, or a key and its value, into text.
func noBreakSpace(tokens token.Tokens) *token.Token {
	for i, t := range tokens {
		startsLine := i == 0 || tokens[i-1].Position.Line < t.Position.Line
		if t.Type != token.StringType || !startsLine || i > 0 && inBlockText(tokens[i-1]) {
			continue
		}
		if strings.HasPrefix(t.Value, "\u00a0") || strings.Contains(t.Value, ":\u00a0") {
			return t
		}
	}
	return nil
}

func inBlockText(before *token.Token) bool {
	if before.Type == token.CommentType && before.Prev != nil {
		before = before.Prev
	}
	return before.Type == token.LiteralType || before.Type == token.FoldedType
}

// documents cuts tokens at --- and ..., and drops comments and directives. Left
// to itself, the parser silently ignores all that follows an empty document.
func documents(tokens token.Tokens) []token.Tokens {
	docs := []token.Tokens{nil}
	for _, t := range tokens {
		switch t.Type {
		case token.DocumentHeaderType, token.DocumentEndType:
			docs = append(docs, nil)
		case token.CommentType:
		default:
			docs[len(docs)-1] = append(docs[len(docs)-1], t)
		}
	}
	return slices.DeleteFunc(docs, func(doc token.Tokens) bool {
		return len(doc) == 0 || doc[0].Type == token.DirectiveType
	})
}

// checkLimits guards the parser, which recurses into nesting and whose time
// grows with the square of the keys. Nesting by indentation costs many bytes a
// level, and is checked afterwards.
func (r *resolver) checkLimits(tokens token.Tokens) error {
	var flow, run, line, keys, items int
	for _, t := range tokens {
		if t.Position.Line != line {
			run, line = 0, t.Position.Line
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flow++
		case token.SequenceEndType, token.MappingEndType:
			flow = max(flow-1, 0)
		case token.CollectEntryType:
			run, items = 0, items+1
		case token.MappingValueType:
			keys++
		case token.SequenceEntryType, token.MappingKeyType, token.TagType, token.AnchorType:
			run, items = run+1, items+1
		default:
		}
		switch {
		case flow+run > MaxDepth:
			return r.errorAt(t, "nested more than %d levels deep", MaxDepth)
		case keys > MaxKeys || items > MaxItems:
			return r.errorAt(t, "more than %d keys or %d list items", MaxKeys, MaxItems).WithHint("split the file")
		}
	}
	return nil
}
