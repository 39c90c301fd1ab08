package safefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// JSON is a JSON document, comments and trailing commas allowed, that can be
// edited in place. An edit touches only the bytes of the value concerned and
// imitates the layout around it, so deleting what was added restores the
// document exactly.
type JSON struct {
	text []byte
	root hujson.Value // its offsets index text
	kept []Path
}

// Path leads from the top of a document to a value. Each step is the name of
// an object member or, inside an array, a decimal index.
type Path []string

// String joins the steps with dots, for messages.
func (p Path) String() string {
	if len(p) == 0 {
		return "the top level"
	}
	return strings.Join(p, ".")
}

// Child returns the path one step further down.
func (p Path) Child(name string) Path { return append(slices.Clip(p), name) }

// Index returns the path of an element of the array at p.
func (p Path) Index(i int) Path { return p.Child(strconv.Itoa(i)) }

// Bytes returns the document as it now stands.
func (d *JSON) Bytes() []byte { return d.text }

// IsStandard reports whether a parser that knows neither comments nor trailing
// commas would accept the document. A byte order mark is overlooked.
func (d *JSON) IsStandard() bool { return d.root.IsStandard() }

// HasByteOrderMark reports whether the document opens with one.
func (d *JSON) HasByteOrderMark() bool { return bytes.HasPrefix(d.text, []byte(byteOrderMark)) }

// HasTrailingComma reports whether a comma follows the last item of any object or array.
func (d *JSON) HasTrailingComma() bool {
	for value := range d.root.All() {
		if items := d.items(value); len(items) > 0 && items[len(items)-1].comma >= 0 {
			return true
		}
	}
	return false
}

// Get decodes the value at path into the pointer into, as json.Unmarshal
// does, and reports whether there is one.
func (d *JSON) Get(path Path, into any) (bool, error) {
	found, depth := d.descend(path)
	if depth < len(path) {
		return false, nil
	}
	standard := found.Clone()
	standard.Minimize()
	if err := json.Unmarshal(standard.Pack(), into); err != nil {
		return true, d.errorAt(found.StartOffset, "%s has an unexpected form: %v", path, err)
	}
	return true, nil
}

// Keys returns the member names of the object at path, in document order.
func (d *JSON) Keys(path Path) []string {
	found, depth := d.descend(path)
	object, ok := found.Value.(*hujson.Object)
	if !ok || depth < len(path) {
		return nil
	}
	names := make([]string, len(object.Members))
	for i, member := range object.Members {
		names[i] = memberName(member)
	}
	return names
}

// Keep names the objects and arrays that [JSON.IsEmpty] denies from now on, so that tidying up leaves them.
func (d *JSON) Keep(paths ...Path) { d.kept = paths }

// IsEmpty reports whether path holds an object or array with nothing in it,
// not even a comment.
func (d *JSON) IsEmpty(path Path) bool {
	if slices.ContainsFunc(d.kept, func(kept Path) bool { return slices.Equal(kept, path) }) {
		return false
	}
	found, depth := d.descend(path)
	if _, literal := found.Value.(hujson.Literal); literal || depth < len(path) {
		return false
	}
	return len(bytes.TrimSpace(d.text[found.StartOffset+1:found.EndOffset-1])) == 0
}

// Set puts value, encoded as json.Marshal does, at path. A new member goes
// last in its object, and missing objects on the way are created.
func (d *JSON) Set(path Path, value any) error {
	found, depth := d.descend(path)
	if depth == len(path) {
		return d.replace(found, value)
	}
	if found.Value.Kind() != '{' {
		return d.errorAt(found.StartOffset, "%s is not an object", path[:depth])
	}
	for _, name := range slices.Backward(path[depth+1:]) {
		value = map[string]any{name: value}
	}
	return d.insert(found, hujson.String(path[depth]), value)
}

// Append adds value to the end of the array at path, creating it if need be.
func (d *JSON) Append(path Path, value any) error {
	found, depth := d.descend(path)
	if depth < len(path) {
		return d.Set(path, []any{value})
	}
	if found.Value.Kind() != '[' {
		return d.errorAt(found.StartOffset, "%s is not an array", path)
	}
	return d.insert(found, nil, value)
}

// Delete removes the object member or array element at path, if there is one.
// Comments around it stay, and so does its parent, even if now empty.
func (d *JSON) Delete(path Path) error {
	if _, depth := d.descend(path); len(path) == 0 || depth < len(path) {
		return nil
	}
	parent, _ := d.descend(path[:len(path)-1])
	index, _ := child(parent, path[len(path)-1])
	if err := d.remove(parent, index); err != nil || parent.Value.Kind() == '[' {
		return err
	}
	return d.Delete(path) // an earlier member of the same name would now take effect
}

// descend follows path as far as it goes, and returns the value reached and
// the number of steps taken.
func (d *JSON) descend(path Path) (*hujson.Value, int) {
	value := &d.root
	for depth, step := range path {
		_, next := child(value, step)
		if next == nil {
			return value, depth
		}
		value = next
	}
	return value, len(path)
}

// child takes one step. Of members with the same name the last counts, as in
// the parsers that will read the file.
func child(parent *hujson.Value, step string) (int, *hujson.Value) {
	switch container := parent.Value.(type) {
	case *hujson.Object:
		for i, member := range slices.Backward(container.Members) {
			if memberName(member) == step {
				return i, &container.Members[i].Value
			}
		}
	case *hujson.Array:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(container.Elements) {
			return i, &container.Elements[i]
		}
	}
	return 0, nil
}

func memberName(member hujson.ObjectMember) string {
	return member.Name.Value.(hujson.Literal).String()
}

func (d *JSON) errorAt(offset int, format string, args ...any) error {
	return &JSONError{Line: 1 + bytes.Count(d.text[:offset], []byte("\n")), Problem: fmt.Sprintf(format, args...)}
}
