package yamlfile

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// normalize returns n in the form that goccy decodes into a t as it was meant. Left to itself, goccy
// reads the text 1.10 as "1.1", cuts 1.5 down to a whole number, and refuses yes and a key in another case.
func (d decoder) normalize(n *Node, t reflect.Type) (*Node, error) {
	switch kind := t.Kind(); {
	case t == nodeType || kind == reflect.Interface || n.Kind == Null && kind != reflect.Struct:
		return n, nil
	case kind == reflect.Pointer:
		return d.normalize(n, t.Elem())
	case kind == reflect.Slice:
		return d.list(n, t)
	case (kind == reflect.Struct || kind == reflect.Map) && n.Kind != Mapping && n.Kind != Null:
		return nil, d.expected(n, "a mapping")
	case kind == reflect.Struct:
		return d.fields(n, fieldsOf(t))
	case kind == reflect.Map:
		var pairs []*ast.MappingValueNode
		for _, pair := range n.pairs() {
			value, err := d.at(keyOf(pair)).normalize(view(pair.Value), t.Elem())
			if err != nil {
				return nil, err
			}
			pairs = append(pairs, ast.MappingValue(pair.Start, pair.Key, value.tree))
		}
		return n.withPairs(pairs), nil
	case kind == reflect.String:
		return d.text(n, choicesOf(t))
	case kind == reflect.Bool:
		if b := boolean(at(n.Line, n.Text)); b != nil {
			return n.with(b), nil
		}
		return nil, d.expected(n, "true or false")
	default:
		return d.number(n, kind != reflect.Float32 && kind != reflect.Float64)
	}
}

func boolean(t *token.Token) ast.Node {
	i := slices.Index([]string{"true", "false", "yes", "no", "on", "off", "1", "0"}, strings.ToLower(t.Value))
	if i < 0 {
		return nil
	}
	return &ast.BoolNode{BaseNode: &ast.BaseNode{}, Token: t, Value: i%2 == 0}
}

// number takes one in quotes too.
func (d decoder) number(n *Node, whole bool) (*Node, error) {
	if integer, ok := n.tree.(*ast.IntegerNode); ok && reflect.ValueOf(integer.Value).CanInt() {
		return n, nil
	}
	number, err := strconv.ParseFloat(n.Text, 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return nil, d.expected(n, "a number")
	}
	if whole && float64(int64(number)) != number {
		return nil, d.expected(n, "a whole number")
	}
	return n.with(&ast.FloatNode{BaseNode: &ast.BaseNode{}, Token: at(n.Line, n.Text), Value: number}), nil
}

// text keeps a scalar's spelling, or finds it among the choices in any letter case.
func (d decoder) text(n *Node, choices []string) (*Node, error) {
	if n.Kind != Scalar {
		return nil, d.errorf(n, "expected text, found %s", n.describe()).
			WithHint("quote text that holds : or starts with [ or {")
	}
	if choices == nil {
		return n.withText(n.Text), nil
	}
	i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, n.Text) })
	if i < 0 {
		return nil, d.unknown(n, "value", choices)
	}
	return n.withText(choices[i]), nil
}

func (d decoder) unknown(n *Node, kind string, valid []string) error {
	return d.errorf(n, "unknown %s %s", kind, quote(n.Text)).WithHint("%s", exitcode.Unknown(kind, n.Text, valid).Hint)
}

func (d decoder) list(n *Node, t reflect.Type) (*Node, error) {
	items := n.Items()
	switch {
	case n.Kind == Scalar && t == listType:
		items = append(items, n)
	case n.Kind == Scalar && t == commandType:
		words, err := shellquote.Split(n.Text)
		if err != nil {
			return nil, d.errorf(n, "%s", strings.ToLower(err.Error())).
				WithHint("write the command as a list of arguments")
		}
		for _, word := range words {
			items = append(items, n.withText(word))
		}
	case n.Kind != Sequence:
		return nil, d.expected(n, "a list")
	}
	list := ast.Sequence(at(n.Line, ""), false)
	for i, item := range items {
		if item.Kind == Null && t.Elem().Kind() != reflect.Interface {
			return nil, d.errorf(item, "item %d is empty", i+1)
		}
		item, err := d.normalize(item, t.Elem())
		if err != nil {
			return nil, err
		}
		list.Values = append(list.Values, item.tree)
	}
	return n.with(list), nil
}

// fields spells each key as its field does, and adds the defaults.
func (d decoder) fields(parent *Node, fields []field) (*Node, error) {
	if err := d.checkKeys(parent, fields); err != nil {
		return nil, err
	}
	mapping := parent.withPairs(nil)
	for _, f := range fields {
		n := parent.Get(f.key)
		// An explicit null clears a pointer. For anything else it is like no key.
		if n == nil || n.Kind == Null && (f.required || f.typ.Kind() != reflect.Pointer) {
			switch {
			case f.required:
				return nil, d.errorf(parent, "the key %q is missing or empty", f.key).WithHint("give it a value")
			case f.fallback != nil:
				n = f.fallback
			case f.typ.Kind() == reflect.Struct: // its own fields may have defaults
				n = &Node{File: parent.File, Line: parent.Line}
			default:
				continue
			}
		}
		n, err := d.at(f.key).normalize(n, f.typ)
		if err == nil && f.choices != nil && n.Kind != Null {
			n, err = d.at(f.key).text(n, f.choices)
		}
		if err != nil {
			return nil, err
		}
		mapping.Set(f.path, n)
	}
	return mapping, nil
}

// checkKeys refuses a key that names no field, or the same one as another key.
func (d decoder) checkKeys(n *Node, fields []field) error {
	for _, key := range n.Keys() {
		i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.key, key.Text) })
		if i < 0 && !d.lenient {
			keys := make([]string, len(fields))
			for i, f := range fields {
				keys[i] = f.key
			}
			return d.unknown(key, "key", keys)
		}
		if i >= 0 && key.Text != fields[i].key {
			if other := keyOf(n.pairs()[n.index(fields[i].key)]); other != key.Text {
				return d.errorf(key, "%s and %s are the same key", quote(key.Text), quote(other)).
					WithHint("remove one of them")
			}
		}
	}
	return nil
}
