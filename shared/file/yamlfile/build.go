package yamlfile

import (
	"errors"
	"math"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// builder turns the parser's tree into Nodes. An alias shares its anchor's
// Node, so a file that would expand past MaxValues is refused without expanding.
type builder struct {
	file    string
	anchors map[string]*Node
	values  int
}

func (b *builder) errorAt(t *token.Token, format string, args ...any) *Error {
	return b.node(Null, t).Errorf(format, args...)
}

func (b *builder) node(kind Kind, t *token.Token) *Node {
	n := &Node{Kind: kind, File: b.file, Line: 1, size: 1}
	if t != nil && t.Position != nil {
		n.Line = t.Position.Line
	}
	return n
}

func (b *builder) document(tokens token.Tokens) (*Node, error) {
	restore := hideLongTexts(tokens)
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey()) // mapping reports them better
	restore()
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return nil, b.errorAt(syntax.GetToken(), "%s", syntax.GetMessage()).
			WithHint("check the indentation, which takes spaces, and quote any text that holds : or #")
	}
	if err != nil || len(file.Docs) != 1 {
		return nil, b.errorAt(tokens[0], "this is not a YAML document")
	}
	return b.build(file.Docs[0].Body)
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

func (b *builder) build(from ast.Node) (*Node, error) {
	switch from := from.(type) {
	case nil:
		return b.node(Null, nil), nil
	case *ast.MappingNode:
		return b.mapping(from)
	case *ast.SequenceNode:
		return b.sequence(from)
	case *ast.MappingKeyNode:
		return b.build(from.Value)
	case *ast.AnchorNode:
		n, err := b.build(from.Value)
		b.anchors[from.Name.GetToken().Value] = n
		return n, err
	case *ast.AliasNode:
		return b.alias(from)
	case *ast.TagNode:
		return b.tagged(from)
	case ast.ScalarNode:
		return b.scalar(from), nil
	default:
		return nil, b.errorAt(from.GetToken(), "unexpected %s", from.Type())
	}
}

func (b *builder) alias(from *ast.AliasNode) (*Node, error) {
	name := from.Value.GetToken().Value
	n := b.anchors[name]
	if n == nil {
		return nil, b.errorAt(from.GetToken(), "no anchor &%s comes before *%s", name, name).
			WithHint("quote text that starts with *")
	}
	if b.values += n.size; b.values > MaxValues {
		return nil, b.errorAt(from.GetToken(), "aliases expand to more than %d values", MaxValues)
	}
	return n, nil
}

func (b *builder) tagged(from *ast.TagNode) (*Node, error) {
	n, err := b.build(from.Value)
	if err != nil {
		return nil, err
	}
	switch tag := from.Start.Value; tag {
	case "!!str":
		text := b.node(Scalar, from.Start)
		text.Text, text.value, text.size = n.Text, n.Text, n.size
		return text, nil
	case "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map", "!!timestamp":
		return n, nil
	default:
		return nil, b.errorAt(from.Start, "the tag %s is not supported", quote(tag)).
			WithHint("quote text that starts with !")
	}
}

func (b *builder) scalar(from ast.ScalarNode) *Node {
	t := from.GetToken()
	n := b.node(Scalar, t)
	n.Text, n.value = t.Value, t.Value
	switch from := from.(type) {
	case *ast.NullNode:
		n.Kind, n.value = Null, nil
		if t.Type == token.ImplicitNullType {
			n.Text = ""
		}
	case *ast.LiteralNode:
		n.Text = from.Value.Token.Value
		n.value = n.Text
	case *ast.BoolNode, *ast.FloatNode:
		n.value = from.GetValue()
	case *ast.IntegerNode:
		n.value = from.Value
		if u, ok := from.Value.(uint64); ok && u <= math.MaxInt64 {
			n.value = int64(u)
		} else if ok {
			n.value = float64(u)
		}
	case *ast.StringNode:
		if t.Type == token.StringType {
			n.value = plainValue(t.Value)
		}
	}
	n.size += len(n.Text) / bytesPerValue
	return n
}

// plainValue gives unquoted text the booleans of YAML 1.1.
func plainValue(text string) any {
	switch text {
	case "yes", "Yes", "YES", "on", "On", "ON":
		return true
	case "no", "No", "NO", "off", "Off", "OFF":
		return false
	}
	return text
}

func (b *builder) sequence(from *ast.SequenceNode) (*Node, error) {
	n := b.node(Sequence, from.GetToken())
	for _, value := range from.Values {
		item, err := b.build(value)
		if err != nil {
			return nil, err
		}
		if err := n.add(item); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func (b *builder) mapping(from *ast.MappingNode) (*Node, error) {
	n := b.node(Mapping, from.GetToken())
	seen := make(map[string]bool, len(from.Values))
	var merged []*Node
	for _, pair := range from.Values {
		key, err := b.build(pair.Key)
		if err != nil {
			return nil, err
		}
		value, err := b.build(pair.Value)
		switch {
		case err != nil:
			return nil, err
		case pair.Key.IsMergeKey() && value.Kind == Sequence:
			merged = append(merged, value.Items...)
		case pair.Key.IsMergeKey():
			merged = append(merged, value)
		case key.Kind == Sequence || key.Kind == Mapping:
			return nil, key.Errorf("a key must be text, not %s", key.describe())
		case seen[key.Text]:
			return nil, key.Errorf("the key %s appears twice", quote(key.Text))
		default:
			seen[key.Text] = true
			if err := n.addPair(key, value); err != nil {
				return nil, err
			}
		}
	}
	return n, n.merge(merged, seen)
}

// merge adds the keys of sources that n lacks; the earlier source wins.
func (n *Node) merge(sources []*Node, seen map[string]bool) error {
	for _, source := range sources {
		if source.Kind != Mapping {
			return source.Errorf("<< merges mappings, not %s", source.describe())
		}
		for i, key := range source.Keys {
			if seen[key.Text] {
				continue
			}
			seen[key.Text] = true
			if err := n.addPair(key, source.Items[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *Node) addPair(key, value *Node) error {
	n.Keys, n.size = append(n.Keys, key), n.size+len(key.Text)/bytesPerValue
	return n.add(value)
}

func (n *Node) add(item *Node) error {
	n.Items = append(n.Items, item)
	n.size += item.size
	if n.depth = max(n.depth, item.depth+1); n.depth > MaxDepth {
		return n.Errorf("nested more than %d levels deep", MaxDepth)
	}
	return nil
}
