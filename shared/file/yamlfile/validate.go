package yamlfile

import (
	"errors"
	"reflect"
	"strconv"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// validate checks v, which was decoded from n, from the inside out. goccy's own
// hook gets only a copy of a struct, in which a Validate could fill in nothing.
func (d decoder) validate(n *Node, v reflect.Value) error {
	if n == nil || n.Kind == Null || v.Type() == nodeType {
		return nil
	}
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Struct:
		for _, f := range fieldsOf(v.Type()) {
			child, value := n.Get(f.path...), v.FieldByIndex(f.index)
			if child == nil || child.Kind == Null {
				continue
			}
			if err := d.at(f.key).validate(child, value); err != nil {
				return err
			}
			if err := d.at(f.key).checkBounds(child, f, reflect.Indirect(value)); err != nil {
				return err
			}
		}
	case reflect.Slice:
		for i, item := range n.Items() {
			if err := d.validate(item, v.Index(i)); err != nil {
				return err
			}
		}
	case reflect.Map:
		for _, pair := range n.pairs() {
			key := reflect.ValueOf(keyOf(pair)).Convert(v.Type().Key())
			value := reflect.New(v.Type().Elem()).Elem()
			value.Set(v.MapIndex(key))
			if err := d.at(key.String()).validate(view(pair.Value), value); err != nil {
				return err
			}
			v.SetMapIndex(key, value)
		}
	default:
	}
	return d.runValidators(n, v)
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

// runValidators runs the Validate of v and of the structs inlined in it. Go may
// promote one of the latter to v, so a Validate must bear running twice.
func (d decoder) runValidators(n *Node, v reflect.Value) error {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			if f := v.Type().Field(i); inlined(f) && f.IsExported() {
				if err := d.runValidators(n, v.Field(i)); err != nil {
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
