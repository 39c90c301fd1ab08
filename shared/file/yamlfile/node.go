package yamlfile

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// Kind is the shape of a Node.
type Kind int

// The shapes of a Node.
const (
	Null Kind = iota
	Scalar
	Sequence
	Mapping
)

// Node is a value in goccy's syntax tree, with its aliases and merge keys resolved.
type Node struct {
	Kind Kind
	File string
	Line int
	Text string // a scalar as it was spelled

	tree ast.Node // its path holds File, since settings come from several
}

func view(tree ast.Node) *Node {
	t := tree.GetToken()
	n := &Node{File: tree.GetPath(), Line: lineOf(t), tree: tree}
	switch tree.Type() {
	case ast.MappingType:
		n.Kind = Mapping
	case ast.SequenceType:
		n.Kind = Sequence
	case ast.NullType:
		if t.Type != token.ImplicitNullType {
			n.Text = t.Value
		}
	default:
		n.Kind, n.Text = Scalar, t.Value
	}
	return n
}

func lineOf(t *token.Token) int {
	if t == nil || t.Position == nil {
		return 1
	}
	return t.Position.Line
}

// at returns the token of a text on a line.
func at(line int, text string) *token.Token {
	return token.DoubleQuote(text, text, &token.Position{Line: line})
}

// with returns tree as a value in n's place.
func (n *Node) with(tree ast.Node) *Node {
	tree.SetPath(n.File)
	return view(tree)
}

func (n *Node) withText(text string) *Node { return n.with(ast.String(at(n.Line, text))) }

func (n *Node) withPairs(pairs []*ast.MappingValueNode) *Node {
	return n.with(ast.Mapping(at(n.Line, ""), false, pairs...))
}

// pair returns an entry of a mapping, whose key is in n's place.
func (n *Node) pair(key string, value ast.Node) *ast.MappingValueNode {
	text := ast.String(at(n.Line, key))
	text.SetPath(n.File)
	return ast.MappingValue(text.Token, text, value)
}

func (n *Node) pairs() []*ast.MappingValueNode {
	if mapping, ok := n.tree.(*ast.MappingNode); ok {
		return mapping.Values
	}
	return nil
}

// UnmarshalYAML lets a field of type *Node receive its value undecoded.
func (n *Node) UnmarshalYAML(tree ast.Node) error {
	*n = *view(tree)
	return nil
}

// Keys returns a mapping's keys.
func (n *Node) Keys() (keys []*Node) {
	for _, pair := range n.pairs() {
		keys = append(keys, view(pair.Key))
	}
	return keys
}

// Items returns a sequence's items.
func (n *Node) Items() (items []*Node) {
	if list, ok := n.tree.(*ast.SequenceNode); ok {
		for _, item := range list.Values {
			items = append(items, view(item))
		}
	}
	return items
}

// Get returns the value at a path of keys in any letter case, or nil.
func (n *Node) Get(path ...string) *Node { return n.find(path, strings.EqualFold) }

// Exact is Get for the file of another program, which minds letter case.
func (n *Node) Exact(path ...string) *Node { return n.find(path, same) }

// Near returns the value at a path of keys, or else the closest one above it.
// It finds the line for an error about a key that may be absent.
func (n *Node) Near(path ...string) *Node {
	if found := n.Get(path...); found != nil {
		return found
	}
	return n.Near(path[:len(path)-1]...)
}

func (n *Node) find(path []string, equal func(a, b string) bool) *Node {
	for _, key := range path {
		i := n.index(key)
		if i < 0 || !equal(keyOf(n.pairs()[i]), key) {
			return nil
		}
		n = view(n.pairs()[i].Value)
	}
	return n
}

func same(a, b string) bool { return a == b }

func keyOf(pair *ast.MappingValueNode) string { return pair.Key.GetToken().Value }

// index finds a key as it is spelled, or else in another letter case.
func (n *Node) index(key string) int {
	found := -1
	for i, pair := range n.pairs() {
		if text := keyOf(pair); text == key {
			return i
		} else if found < 0 && strings.EqualFold(text, key) {
			found = i
		}
	}
	return found
}

// Set puts value at a path of keys, making mappings on the way. It changes n,
// but nothing below it that an alias may share.
func (n *Node) Set(path []string, value *Node) {
	i, pairs := n.index(path[0]), slices.Clone(n.pairs())
	if len(path) > 1 {
		child := &Node{File: value.File, Line: value.Line}
		if i >= 0 {
			child = view(pairs[i].Value)
		}
		child.Set(path[1:], value)
		value = child
	}
	if i >= 0 {
		pairs[i] = ast.MappingValue(pairs[i].Start, pairs[i].Key, value.tree)
	} else {
		pairs = append(pairs, value.pair(path[0], value.tree))
	}
	*n = *n.withPairs(pairs)
}

// Value returns n as nil, bool, int64, float64, string, []any or map[string]any.
func (n *Node) Value() (value any) {
	if n != nil && n.Kind != Null {
		_ = yaml.NodeToValue(n.tree, &value) // only an alias or a tag can fail, and none is left
	}
	return value
}

// Text returns a value that is text, whatever it looks like. Errors call it name.
func Text(name, text string) *Node { return (&Node{File: name}).withText(text) }

// Setting reads a value from a flag or an environment variable: a YAML scalar
// or a [flow] collection. Anything else, such as "note: x" or "#1", is plain text.
func Setting(name, text string) *Node {
	n, err := ParseOne(name, text)
	if err != nil {
		return Text(name, text)
	}
	trimmed := strings.TrimSpace(text)
	delimited := trimmed != "" && strings.ContainsRune(`[{"'`, rune(trimmed[0]))
	if !delimited && (n.Text != trimmed || trimmed == "") {
		return Text(name, text)
	}
	n.tree.GetToken().Position = &token.Position{}
	return view(n.tree)
}

// describe names what n is, for an error that expected something else.
func (n *Node) describe() string {
	switch n.Kind {
	case Sequence:
		return "a list"
	case Mapping:
		return "a mapping"
	case Null:
		return "nothing"
	default:
		return quote(n.Text)
	}
}
