package yamlfile

import (
	"slices"
	"strings"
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

// Node is a YAML value, with its aliases and merge keys resolved.
type Node struct {
	Kind Kind
	File string
	Line int

	// Text is a scalar as it was spelled.
	Text string
	// Keys holds a mapping's keys, and Items its values or a sequence's items.
	Keys, Items []*Node

	value any // of a scalar: bool, int64, float64 or string
	size  int // values at and below this one
	depth int // levels below this one
}

// Get returns the value at a path of keys in any letter case, or nil.
func (n *Node) Get(path ...string) *Node {
	for _, key := range path {
		i := n.index(key)
		if i < 0 {
			return nil
		}
		n = n.Items[i]
	}
	return n
}

// Near returns the value at a path of keys, or else the closest one above it.
// It finds the line for an error about a key that may be absent.
func (n *Node) Near(path ...string) *Node {
	for _, key := range path {
		i := n.index(key)
		if i < 0 {
			break
		}
		n = n.Items[i]
	}
	return n
}

// Exact is Get for the file of another program, which minds letter case.
func (n *Node) Exact(path ...string) *Node {
	for _, key := range path {
		i := n.index(key)
		if i < 0 || n.Keys[i].Text != key {
			return nil
		}
		n = n.Items[i]
	}
	return n
}

// index finds a key as it is spelled, or else in another letter case.
func (n *Node) index(key string) int {
	if i := slices.IndexFunc(n.Keys, func(k *Node) bool { return k.Text == key }); i >= 0 {
		return i
	}
	return slices.IndexFunc(n.Keys, func(k *Node) bool { return strings.EqualFold(k.Text, key) })
}

// Set puts value at a path of keys, making mappings on the way. It changes n,
// but nothing below it that an alias may share.
func (n *Node) Set(path []string, value *Node) {
	if n.Kind != Mapping {
		*n = Node{Kind: Mapping, File: n.File, Line: n.Line}
	}
	i := n.index(path[0])
	if len(path) > 1 {
		child := Node{File: value.File, Line: value.Line}
		if i >= 0 {
			child = *n.Items[i]
			child.Keys, child.Items = slices.Clone(child.Keys), slices.Clone(child.Items)
		}
		child.Set(path[1:], value)
		value = &child
	}
	if i >= 0 {
		n.Items[i] = value
		return
	}
	n.Keys = append(n.Keys, &Node{Kind: Scalar, File: value.File, Line: value.Line, Text: path[0], value: path[0]})
	n.Items = append(n.Items, value)
}

// Value returns n as nil, bool, int64, float64, string, []any or map[string]any.
func (n *Node) Value() any {
	switch n.Kind {
	case Sequence:
		list := make([]any, len(n.Items))
		for i, item := range n.Items {
			list[i] = item.Value()
		}
		return list
	case Mapping:
		m := make(map[string]any, len(n.Items))
		for i, item := range n.Items {
			m[n.Keys[i].Text] = item.Value()
		}
		return m
	default:
		return n.value
	}
}

// Setting reads a value from a flag or an environment variable: a YAML scalar
// or a [flow] collection. Anything else, such as "note: x" or "#1", is plain text.
func Setting(name, text string) *Node {
	plain := &Node{Kind: Scalar, File: name, Text: text, value: text}
	n, err := ParseOne(name, text)
	if err != nil {
		return plain
	}
	trimmed := strings.TrimSpace(text)
	delimited := trimmed != "" && strings.ContainsRune(`[{"'`, rune(trimmed[0]))
	if !delimited && (n.Text != trimmed || trimmed == "") {
		return plain
	}
	n.Line = 0
	return n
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
