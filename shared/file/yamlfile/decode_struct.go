package yamlfile

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

func (d decoder) decodeStruct(n *Node, v reflect.Value) error {
	if n.Kind != Mapping && n.Kind != Null {
		return d.expected(n, "a mapping")
	}
	fields := fieldsOf(v.Type())
	if err := d.checkKeys(n, fields); err != nil {
		return err
	}
	for _, f := range fields {
		if err := d.decodeField(n, f, v.FieldByIndex(f.index)); err != nil {
			return err
		}
	}
	return nil
}

// checkKeys refuses a key that names no field, or the same one as another key.
func (d decoder) checkKeys(n *Node, fields []field) error {
	for _, key := range n.Keys {
		i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.key, key.Text) })
		if i < 0 && !d.lenient {
			keys := make([]string, len(fields))
			for i, f := range fields {
				keys[i] = f.key
			}
			return d.unknown(key, "key", keys)
		}
		if i >= 0 && key.Text != fields[i].key {
			if other := n.Keys[n.index(fields[i].key)]; other != key {
				return d.errorf(key, "%s and %s are the same key", quote(key.Text), quote(other.Text)).
					WithHint("remove one of them")
			}
		}
	}
	return nil
}

func (d decoder) decodeField(parent *Node, f field, v reflect.Value) error {
	n := parent.Get(f.key)
	// An explicit null clears a pointer. For anything else it is like no key.
	if n == nil || n.Kind == Null && (f.required || v.Kind() != reflect.Pointer) {
		switch {
		case f.required:
			return d.errorf(parent, "the key %q is missing or empty", f.key).WithHint("give it a value")
		case f.fallback != nil:
			n = f.fallback
		case v.Kind() == reflect.Struct: // its own fields may have defaults
			n = &Node{File: parent.File, Line: parent.Line}
		default:
			return nil
		}
	}
	d = d.at(f.key)
	if err := d.decode(n, v); err != nil || n.Kind == Null {
		return err
	}
	v = reflect.Indirect(v)
	if err := d.choose(n, v, f.choices); err != nil {
		return err
	}
	return d.checkBounds(n, f, v)
}

func (d decoder) checkBounds(n *Node, f field, v reflect.Value) error {
	size, unit := 0.0, ""
	switch {
	case v.CanInt():
		size = float64(v.Int())
	case v.CanUint():
		size = float64(v.Uint())
	case v.CanFloat():
		size = v.Float()
	case v.Kind() == reflect.String:
		size, unit = float64(utf8.RuneCountInString(v.String())), " characters"
	case v.Kind() == reflect.Slice:
		size, unit = float64(v.Len()), " items"
	}
	switch {
	case f.required && unit != "" && size == 0:
		return d.errorf(n, "must not be empty")
	case f.min != nil && size < *f.min:
		return d.errorf(n, "must be at least %s%s", formatBound(*f.min), unit)
	case f.max != nil && size > *f.max:
		return d.errorf(n, "must be at most %s%s", formatBound(*f.max), unit)
	}
	return nil
}

func formatBound(bound float64) string { return strconv.FormatFloat(bound, 'f', -1, 64) }

// validate runs the Validate of v and of the structs inlined in it. Go may
// promote one of the latter to v, so a Validate must bear running twice.
func (d decoder) validate(n *Node, v reflect.Value) error {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			if f := v.Type().Field(i); inlined(f) && f.IsExported() {
				if err := d.validate(n, v.Field(i)); err != nil {
					return err
				}
			}
		}
	}
	validator, ok := v.Addr().Interface().(Validator)
	if !ok {
		return nil
	}
	err := validator.Validate()
	if err == nil {
		return nil
	}
	located := d.errorf(n, "%v", err)
	if hinted, ok := errors.AsType[*exitcode.Error](err); ok {
		located.Hint = hinted.Hint
	}
	return located
}
