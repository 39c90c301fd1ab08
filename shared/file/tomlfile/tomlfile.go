// Package tomlfile decodes the TOML that people write, within limits. The
// library sets none on keys, and its time grows with their square.
package tomlfile

import (
	"bytes"
	"fmt"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// The limits on one file. A table's header counts as a key.
const (
	MaxSize  = textfile.MiB
	MaxDepth = 64
	MaxKeys  = 10_000
)

// Unmarshal is [toml.Unmarshal] for data as [textfile.Decode] takes it.
func Unmarshal(data []byte, v any) error { return UnmarshalUpTo(MaxKeys, data, v) }

// UnmarshalUpTo is Unmarshal for a format that has use for no more than maxKeys.
func UnmarshalUpTo(maxKeys int, data []byte, v any) error {
	if len(data) > MaxSize {
		return textfile.TooLarge("the TOML", MaxSize)
	}
	text, err := textfile.Decode("the TOML", data)
	if err != nil {
		return err
	}
	if text != string(data) {
		data = []byte(text)
	}
	if err := checkShape(data, maxKeys); err != nil {
		return err
	}
	return toml.Unmarshal(data, v)
}

func checkShape(data []byte, maxKeys int) error {
	// Each key or level takes one of these marks, so a short file needs no second parse.
	count := func(mark byte) int { return bytes.Count(data, []byte{mark}) }
	if keys := count('=') + count('['); keys <= maxKeys && keys+count('.') <= MaxDepth {
		return nil
	}
	var size shape
	var parser unstable.Parser
	// A syntax error ends the count. The decoder stops there too, and words it better.
	for parser.Reset(data); parser.NextExpression(); {
		switch size.add(parser.Expression(), 0); {
		case size.depth > MaxDepth:
			return fmt.Errorf("nested past the limit of %d levels", MaxDepth)
		case size.keys > maxKeys:
			return fmt.Errorf("more than the limit of %d keys", maxKeys)
		}
	}
	return nil
}

// shape measures a document. Each part of a dotted key is a level, as is each list.
type shape struct{ keys, depth int }

func (s *shape) add(node *unstable.Node, depth int) {
	switch node.Kind {
	case unstable.Table, unstable.ArrayTable, unstable.KeyValue:
		s.keys++
		for parts := node.Key(); parts.Next(); {
			depth++
		}
	case unstable.Array:
		depth++
	default:
	}
	s.depth = max(s.depth, depth)
	for children := node.Children(); children.Next(); {
		s.add(children.Node(), depth)
	}
}
