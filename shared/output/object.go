package output

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
)

// An Object writes a JSON object field by field, laid out as by WriteJSON, so
// that a long list in it costs no memory. It keeps the first error for Close.
type Object struct {
	w       *bufio.Writer
	started bool
	err     error

	encoded bytes.Buffer
	encoder *json.Encoder // into encoded
}

// NewObject starts an object on w.
func NewObject(w io.Writer) *Object {
	o := &Object{w: bufio.NewWriterSize(w, 64<<10)}
	o.encoder = json.NewEncoder(&o.encoded)
	return o
}

// Field adds a value.
func (o *Object) Field(name string, value any) {
	o.key(name)
	o.value(value, "  ")
}

// List adds the items that fill passes to add. It returns the error of fill,
// after which the object is still well formed.
func (o *Object) List(name string, fill func(add func(item any) error) error) error {
	o.key(name)
	o.print("[")
	separator, end := "", "]"
	err := fill(func(item any) error {
		o.print("%s\n    ", separator)
		o.value(item, "    ")
		separator, end = ",", "\n  ]"
		return o.err
	})
	o.print("%s", end)
	return err
}

// Close ends the object.
func (o *Object) Close() error {
	o.print("\n}\n")
	return cmp.Or(o.err, o.w.Flush())
}

func (o *Object) key(name string) {
	separator := ","
	if !o.started {
		separator, o.started = "{", true
	}
	o.print("%s\n  %q: ", separator, name)
}

func (o *Object) value(v any, indent string) {
	if o.err == nil {
		o.encoded.Reset()
		o.err = encode(o.encoder, v, indent)
	}
	o.print("%s", bytes.TrimSpace(o.encoded.Bytes()))
}

func (o *Object) print(format string, args ...any) {
	if o.err == nil {
		_, o.err = fmt.Fprintf(o.w, format, args...)
	}
}

// JSONList prints the document {name: items} as the items come. If they break
// off, it ends with the fields of an Outcome.
func JSONList[T any](c *Console, name string, items iter.Seq2[T, error]) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wroteJSON = true
	document := NewObject(c.Out)
	failure := document.List(name, func(add func(any) error) error {
		for item, err := range items {
			if err == nil {
				err = add(item)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if failure != nil {
		document.Field("ok", false)
		document.Field("error", ProblemOf(failure))
	}
	return cmp.Or(failure, document.Close())
}
