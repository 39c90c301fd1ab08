package output

import (
	"encoding/json"
	"io"
	"reflect"
)

// JSON writes document as the command's one result.
func (c *Console) JSON(document any) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	counted := &countingWriter{w: c.Out}
	err := WriteJSON(counted, document)
	c.wroteJSON = counted.n > 0
	return err
}

// WriteJSON writes document indented, with every nil list as [] and not null.
func WriteJSON(w io.Writer, document any) error { return encode(json.NewEncoder(w), document, "") }

// encode is WriteJSON with a prefix for each line but the first.
func encode(encoder *json.Encoder, document any, prefix string) error {
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, "  ")
	value := reflect.ValueOf(&document).Elem()
	fillLists(value)
	return encoder.Encode(value.Interface())
}

// fillLists replaces the nil slices under v with empty ones. It copies what v
// only refers to, so the caller's data stays as it was.
func fillLists(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			// The exported fields of an unexported embedded struct can still be set.
			if field := v.Field(i); field.CanSet() || field.Kind() == reflect.Struct {
				fillLists(field)
			} else if v.Type().Field(i).Anonymous && field.Kind() == reflect.Pointer && !field.IsNil() {
				fillLists(field.Elem()) // in place, as the pointer cannot be set to a copy
			}
		}
	case reflect.Slice:
		if item := v.Type().Elem(); item.Kind() != reflect.Uint8 && (v.IsNil() || !isScalar(item)) {
			v.Set(filledSlice(v))
		}
	case reflect.Map:
		if !v.IsNil() {
			v.Set(filledMap(v))
		}
	case reflect.Pointer:
		if !v.IsNil() && !isScalar(v.Type().Elem()) {
			v.Set(filledCopy(v.Elem()).Addr())
		}
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(filledCopy(v.Elem()))
		}
	default:
	}
}

// isScalar reports whether t is a boolean, a number or a string, in which there is nothing to fill.
func isScalar(t reflect.Type) bool {
	return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String
}

func filledCopy(v reflect.Value) reflect.Value {
	clone := reflect.New(v.Type()).Elem()
	clone.Set(v)
	fillLists(clone)
	return clone
}

func filledSlice(v reflect.Value) reflect.Value {
	clone := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
	reflect.Copy(clone, v)
	for i := range clone.Len() {
		fillLists(clone.Index(i))
	}
	return clone
}

func filledMap(v reflect.Value) reflect.Value {
	clone := reflect.MakeMapWithSize(v.Type(), v.Len())
	for key, value := range v.Seq2() {
		clone.SetMapIndex(key, filledCopy(value))
	}
	return clone
}

type countingWriter struct {
	w io.Writer
	n int
}

func (c *countingWriter) Write(p []byte) (int, error) {
	c.n += len(p)
	return c.w.Write(p)
}
