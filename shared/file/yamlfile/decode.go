package yamlfile

import (
	"errors"
	"reflect"

	"github.com/goccy/go-yaml"
)

// Decode fills v, a pointer, from n. An unknown key is an error. A field of
// type *Node receives its value undecoded.
func (n *Node) Decode(v any) error { return decoder{}.decode(n, v) }

// DecodeKnown is Decode for a file of which v describes only a part.
func (n *Node) DecodeKnown(v any) error { return decoder{lenient: true}.decode(n, v) }

type decoder struct {
	lenient bool
	path    string // of the value in hand, such as task.repository
}

func (d decoder) at(key string) decoder {
	if d.path != "" {
		key = d.path + "." + key
	}
	d.path = key
	return d
}

func (d decoder) errorf(n *Node, format string, args ...any) *Error {
	err := n.Errorf(format, args...)
	if d.path != "" {
		err.Message = d.path + ": " + err.Message
	}
	return err
}

func (d decoder) expected(n *Node, what string) error {
	return d.errorf(n, "expected %s, found %s", what, n.describe())
}

func (d decoder) decode(n *Node, v any) error {
	n, err := d.normalize(n, reflect.TypeOf(v).Elem())
	if err != nil || n.Kind == Null {
		return err
	}
	target := reflect.ValueOf(v).Elem()
	if target.Kind() == reflect.Pointer { // goccy fills one only inside another value
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	err = yaml.NodeToValue(n.tree, target.Addr().Interface())
	if overflow, ok := errors.AsType[*yaml.OverflowError](err); ok {
		return &Error{File: n.File, Line: lineOf(overflow.Token), Message: overflow.SrcNum + " is out of range"}
	} else if err != nil {
		return n.Errorf("%s", yaml.FormatError(err, false, false))
	}
	return d.validate(n, target)
}
