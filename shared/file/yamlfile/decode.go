package yamlfile

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Decode fills v, a pointer, from n. An unknown key is an error. A field of
// type *Node receives its value undecoded.
func (n *Node) Decode(v any) error {
	return decoder{}.decode(n, reflect.ValueOf(v).Elem())
}

// DecodeKnown is Decode for a file of which v describes only a part.
func (n *Node) DecodeKnown(v any) error {
	return decoder{lenient: true}.decode(n, reflect.ValueOf(v).Elem())
}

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

func (d decoder) decode(n *Node, v reflect.Value) error {
	switch {
	case v.Type() == nodeType:
		v.Set(reflect.ValueOf(n))
		return nil
	case n.Kind == Null && v.Kind() != reflect.Struct:
		v.SetZero()
		return nil
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.decode(n, v.Elem())
	}
	if err := d.decodeKind(n, v); err != nil {
		return err
	}
	return d.validate(n, v)
}

func (d decoder) decodeKind(n *Node, v reflect.Value) error {
	switch {
	case v.Kind() == reflect.Struct:
		return d.decodeStruct(n, v)
	case v.Kind() == reflect.Map:
		return d.decodeMap(n, v)
	case v.Kind() == reflect.Slice:
		return d.decodeSlice(n, v)
	case v.Kind() == reflect.Interface:
		v.Set(reflect.ValueOf(n.Value()))
		return nil
	case v.Kind() == reflect.String:
		if n.Kind != Scalar {
			return d.errorf(n, "expected text, found %s", n.describe()).
				WithHint("quote text that holds : or starts with [ or {")
		}
		v.SetString(n.Text)
		return d.choose(n, v, choicesOf(v.Type()))
	case v.Kind() == reflect.Bool:
		b, ok := boolean(n.Text)
		if !ok {
			return d.expected(n, "true or false")
		}
		v.SetBool(b)
		return nil
	default:
		return d.decodeNumber(n, v)
	}
}

func boolean(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

func (d decoder) decodeNumber(n *Node, v reflect.Value) error {
	whole, isWhole := n.value.(int64)
	number := float64(whole)
	if !isWhole {
		var err error
		// A number in quotes is still a number.
		if number, err = strconv.ParseFloat(n.Text, 64); err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
			return d.expected(n, "a number")
		}
		whole = int64(number)
	}
	switch {
	case v.CanFloat():
		v.SetFloat(number)
	case float64(whole) != number:
		return d.expected(n, "a whole number")
	case v.CanInt() && !v.OverflowInt(whole):
		v.SetInt(whole)
	case v.CanUint() && whole >= 0 && !v.OverflowUint(uint64(whole)):
		v.SetUint(uint64(whole))
	default:
		return d.errorf(n, "%s is out of range", n.Text)
	}
	return nil
}

// choose checks a text against its choices, in any letter case.
func (d decoder) choose(n *Node, v reflect.Value, choices []string) error {
	if choices == nil {
		return nil
	}
	i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, n.Text) })
	if i < 0 {
		return d.unknown(n, "value", choices)
	}
	v.SetString(choices[i])
	return nil
}

func (d decoder) unknown(n *Node, kind string, valid []string) error {
	return d.errorf(n, "unknown %s %s", kind, quote(n.Text)).WithHint("%s", exitcode.Unknown(kind, n.Text, valid).Hint)
}

func (d decoder) decodeSlice(n *Node, v reflect.Value) error {
	switch {
	case n.Kind == Scalar && v.Type() == listType:
		v.Set(reflect.ValueOf(List{n.Text}))
		return nil
	case n.Kind == Scalar && v.Type() == commandType:
		words, err := shellquote.Split(n.Text)
		if err != nil {
			return d.errorf(n, "%s", strings.ToLower(err.Error())).WithHint("write the command as a list of arguments")
		}
		v.Set(reflect.ValueOf(Command(words)))
		return nil
	case n.Kind != Sequence:
		return d.expected(n, "a list")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.Items), len(n.Items)))
	for i, item := range n.Items {
		if item.Kind == Null && v.Index(i).Kind() != reflect.Interface {
			return d.errorf(item, "item %d is empty", i+1)
		}
		if err := d.decode(item, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) decodeMap(n *Node, v reflect.Value) error {
	if n.Kind != Mapping {
		return d.expected(n, "a mapping")
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.Keys)))
	for i, key := range n.Keys {
		item := reflect.New(v.Type().Elem()).Elem()
		if err := d.at(key.Text).decode(n.Items[i], item); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(key.Text).Convert(v.Type().Key()), item)
	}
	return nil
}
