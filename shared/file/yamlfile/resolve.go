package yamlfile

import (
	"cmp"
	"math"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// resolver rids the parser's tree of anchors, aliases, tags and merge keys. goccy's
// decoder would expand aliases without limit, and let a merged key replace a written one.
type resolver struct {
	file    string
	anchors map[string]ast.Node
	alias   *token.Token // the outermost one being expanded
	values  int          // that aliases have expanded to
}

func (r *resolver) errorAt(t *token.Token, format string, args ...any) *Error {
	return (&Node{File: r.file, Line: lineOf(t)}).Errorf(format, args...)
}

func (r *resolver) resolve(tree ast.Node, depth int) (resolved ast.Node, err error) {
	if tree == nil {
		return ast.Null(at(1, "")), nil
	}
	t := tree.GetToken()
	if r.alias != nil {
		r.values += 1 + len(t.Value)/bytesPerValue
	}
	if r.values > MaxValues {
		return nil, r.errorAt(r.alias, "aliases expand to more than %d values", MaxValues)
	}
	if depth > MaxDepth {
		return nil, r.errorAt(cmp.Or(r.alias, t), "nested more than %d levels deep", MaxDepth)
	}
	switch tree := tree.(type) {
	case *ast.MappingKeyNode:
		return r.resolve(tree.Value, depth)
	case *ast.AnchorNode:
		resolved, err = r.resolve(tree.Value, depth)
		r.anchors[tree.Name.GetToken().Value] = resolved
	case *ast.AliasNode:
		name := tree.Value.GetToken().Value
		if r.anchors[name] == nil {
			return nil, r.errorAt(t, "no anchor &%s comes before *%s", name, name).
				WithHint("quote text that starts with *")
		}
		r.alias = t
		resolved, err = r.resolve(r.anchors[name], depth) // changes nothing, but counts
		r.alias = nil
	case *ast.TagNode:
		return r.tagged(tree, depth)
	case *ast.MappingNode:
		resolved, err = tree, r.mapping(tree, depth)
	case *ast.SequenceNode:
		for i := 0; i < len(tree.Values) && err == nil; i++ {
			tree.Values[i], err = r.resolve(tree.Values[i], depth+1)
		}
		resolved = tree
	case ast.ScalarNode:
		resolved = scalar(tree)
	default:
		err = r.errorAt(t, "unexpected %s", tree.Type())
	}
	if err == nil {
		resolved.SetPath(r.file)
	}
	return resolved, err
}

func (r *resolver) tagged(tree *ast.TagNode, depth int) (ast.Node, error) {
	value, err := r.resolve(tree.Value, depth)
	switch tag := tree.Start.Value; tag {
	case "!!str":
		if err == nil {
			value = view(value).withText(view(value).Text).tree
		}
		return value, err
	case "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map", "!!timestamp":
		return value, err
	default:
		return nil, r.errorAt(tree.Start, "the tag %s is not supported", quote(tag)).
			WithHint("quote text that starts with !")
	}
}

// scalar gives a value the booleans of YAML 1.1 and a type that JSON has.
func scalar(tree ast.Node) ast.Node {
	t := tree.GetToken()
	switch tree := tree.(type) {
	case *ast.NullNode, *ast.BoolNode, *ast.FloatNode:
		return tree
	case *ast.LiteralNode:
		return ast.String(at(lineOf(t), tree.Value.Token.Value))
	case *ast.IntegerNode:
		if u, ok := tree.Value.(uint64); ok && u <= math.MaxInt64 {
			tree.Value = int64(u)
		} else if ok {
			tree.Value = float64(u)
		}
		return tree
	}
	switch t.Value {
	case "yes", "Yes", "YES", "on", "On", "ON", "no", "No", "NO", "off", "Off", "OFF":
		if t.Type == token.StringType {
			return boolean(t)
		}
	}
	return ast.String(t)
}

// mapping keeps the first of each key: a written one, or else that of the earliest merged mapping.
func (r *resolver) mapping(tree *ast.MappingNode, depth int) error {
	var written, merged []*ast.MappingValueNode
	seen := make(map[string]bool, len(tree.Values))
	for _, pair := range tree.Values {
		keyTree, err := r.resolve(pair.Key, depth+1)
		if err != nil {
			return err
		}
		if r.alias != nil {
			r.values-- // a key counts only by its length
		}
		if pair.Value, err = r.resolve(pair.Value, depth+1); err != nil {
			return err
		}
		switch key := view(keyTree); {
		case pair.Key.IsMergeKey():
			sources := []*Node{view(pair.Value)}
			if sources[0].Kind == Sequence {
				sources = sources[0].Items()
			}
			for _, source := range sources {
				if source.Kind != Mapping {
					return source.Errorf("<< merges mappings, not %s", source.describe())
				}
				merged = append(merged, source.pairs()...)
			}
		case key.Kind == Sequence || key.Kind == Mapping:
			return key.Errorf("a key must be text, not %s", key.describe())
		case seen[key.Text]:
			return key.Errorf("the key %s appears twice", quote(key.Text))
		default:
			seen[key.Text], written = true, append(written, key.pair(key.Text, pair.Value))
		}
	}
	for _, pair := range merged {
		if key := keyOf(pair); !seen[key] {
			seen[key], written = true, append(written, pair)
		}
	}
	tree.Values = written
	return nil
}
