package mcp

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
)

var errInlineTable = errors.New("it is written as an inline table; give it a [table] of its own")

// tomlEditor edits TOML by replacing whole statements, so that comments and order stay.
type tomlEditor struct {
	top        string
	source     string
	servers    map[string]any
	statements []statement
}

// statement is a table header or a key with its value.
type statement struct {
	key        []string // from the top of the document
	table      int      // how many steps of key come from the header
	start, end int
}

func (s statement) isHeader() bool { return s.table == len(s.key) }

func parseTOML(top, text string) (editor, error) {
	e := &tomlEditor{top: top}
	return e, e.load(text)
}

// load takes text as the document, if it is valid.
func (e *tomlEditor) load(text string) error {
	var document map[string]any
	if err := tomlfile.Unmarshal([]byte(text), &document); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return fmt.Errorf("line %d: %w", line, err)
		}
		return err
	}
	servers, ok := document[e.top].(map[string]any)
	if !ok && document[e.top] != nil {
		return fmt.Errorf("%q has to be a table", e.top)
	}
	e.source, e.servers, e.statements = text, servers, statements(text)
	return nil
}

func statements(text string) []statement {
	var all []statement
	var table []string
	var parser unstable.Parser
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		var key []string
		var first, last unstable.Range
		for steps := node.Key(); steps.Next(); {
			if last = steps.Node().Raw; key == nil {
				first = last
			}
			key = append(key, string(steps.Node().Data))
		}
		if node.Kind == unstable.KeyValue {
			all = append(all, statement{
				slices.Concat(table, key), len(table), int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length),
			})
			continue
		}
		table = key
		start := len(strings.TrimRight(text[:first.Offset], "[ \t"))
		end := len(text) - len(strings.TrimLeft(text[last.Offset+last.Length:], "] \t"))
		all = append(all, statement{key, len(key), start, end})
	}
	return all
}

func (e *tomlEditor) names() []string { return slices.Sorted(maps.Keys(e.servers)) }
func (e *tomlEditor) tidy() error     { return nil } // the list has no statement of its own
func (e *tomlEditor) text() string    { return e.source }

func (e *tomlEditor) entry(name string) (Entry, error) {
	entry, ok := e.servers[name].(map[string]any)
	if !ok && e.servers[name] != nil {
		return nil, errors.New("it has to be a table")
	}
	return entry, nil
}

func (e *tomlEditor) add(name string, entry Entry) error {
	var text strings.Builder
	if e.source != "" {
		text.WriteString(strings.TrimSuffix(e.source, "\n") + "\n\n")
	}
	fmt.Fprintf(&text, "[%s.%s]\n", e.top, tomlKey(name))
	for _, key := range keyOrder {
		if value, ok := entry[key]; ok {
			fmt.Fprintf(&text, "%s = %s\n", key, tomlValue(value))
		}
	}
	return e.load(text.String())
}

func (e *tomlEditor) set(name, key string, value any) error {
	assignment := key + " = " + tomlValue(value)
	for _, s := range e.statements {
		if s.table == 2 && slices.Equal(s.key, []string{e.top, name, key}) {
			return e.load(e.source[:s.start] + assignment + e.source[s.end:])
		}
	}
	if err := e.remove(name, key); err != nil {
		return err
	}
	for _, s := range slices.Backward(e.statements) {
		if s.table == 2 && s.key[0] == e.top && s.key[1] == name {
			rest, _, _ := strings.Cut(e.source[s.end:], "\n")
			at := s.end + len(rest)
			return e.load(e.source[:at] + "\n" + assignment + e.source[at:])
		}
	}
	return errInlineTable
}

func (e *tomlEditor) remove(name, key string) error {
	prefix := []string{e.top, name}
	if key != "" {
		prefix = append(prefix, key)
	}
	text := e.source
	for _, s := range slices.Backward(e.statements) {
		shared := min(len(s.key), len(prefix))
		switch {
		case !slices.Equal(s.key[:shared], prefix[:shared]):
		case len(s.key) >= len(prefix):
			text = cut(text, s)
		case !s.isHeader() && len(s.key) == 1 && key == "": // all the servers stand in one inline table
			others := maps.Clone(e.servers)
			delete(others, name)
			text = text[:s.start] + tomlKey(e.top) + " = " + tomlValue(others) + text[s.end:]
		case !s.isHeader():
			return errInlineTable
		}
	}
	return e.load(text)
}

// cut removes a statement and its line, leaving any comment that follows it.
func cut(text string, s statement) string {
	before, after := strings.TrimRight(text[:s.start], " \t"), strings.TrimLeft(text[s.end:], " \t")
	if rest, alone := strings.CutPrefix(after, "\n"); alone {
		after = rest
		if s.isHeader() && strings.HasSuffix(before, "\n\n") {
			before = before[:len(before)-1]
		}
	}
	return before + after
}

func tomlKey(key string) string {
	if key != "" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == "" {
		return key
	}
	return tomlValue(key)
}

// tomlValue spells a value on one line. A JSON string is a TOML one, but for DEL.
func tomlValue(value any) string {
	switch value := value.(type) {
	case []string:
		return tomlArray(value)
	case []any:
		return tomlArray(value)
	case map[string]string:
		return tomlTable(value)
	case map[string]any:
		return tomlTable(value)
	}
	return strings.ReplaceAll(compact(value), "\x7f", `\u007f`)
}

func tomlArray[T any](values []T) string {
	var items []string
	for _, value := range values {
		items = append(items, tomlValue(value))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func tomlTable[T any](values map[string]T) string {
	var items []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		items = append(items, tomlKey(key)+" = "+tomlValue(values[key]))
	}
	return "{ " + strings.Join(items, ", ") + " }"
}
