package yamlfile

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// field is one key of a struct, as its tags describe it.
type field struct {
	key      string
	index    []int
	path     []string // the keys by which goccy, which inlines no untagged struct, finds it
	typ      reflect.Type
	fallback *Node
	required bool
	min, max *float64
	choices  []string
	doc      string
}

var (
	listType    = reflect.TypeFor[List]()
	commandType = reflect.TypeFor[Command]()
	nodeType    = reflect.TypeFor[*Node]()
)

var fieldCache sync.Map // reflect.Type to []field

// fieldsOf lists a struct's keys. It panics on a malformed tag, which is a
// mistake in the program and not in its input.
func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for f := range t.Fields() {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case inlined(f):
			for _, inner := range fieldsOf(f.Type) {
				inner.index = append([]int{f.Index[0]}, inner.index...)
				inner.path = append([]string{strings.ToLower(f.Name)}, inner.path...)
				fields = append(fields, inner)
			}
		case f.IsExported() && key != "" && key != "-":
			fields = append(fields, newField(key, f))
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func inlined(f reflect.StructField) bool {
	return f.Anonymous && f.Type.Kind() == reflect.Struct && f.Tag.Get("json") == ""
}

func newField(key string, from reflect.StructField) field {
	f := field{key: key, path: []string{key}, index: from.Index, typ: from.Type, doc: from.Tag.Get("doc")}
	if choices := from.Tag.Get("choices"); choices != "" {
		f.choices = strings.Split(choices, ",")
	}
	if text, ok := from.Tag.Lookup("default"); ok {
		f.fallback = Setting("the default of "+key, text)
	}
	for rule := range strings.SplitSeq(from.Tag.Get("check"), ",") {
		name, text, _ := strings.Cut(rule, "=")
		bound, err := strconv.ParseFloat(text, 64)
		switch {
		case rule == "":
		case rule == "required":
			f.required = true
		case name == "min" && err == nil:
			f.min = &bound
		case name == "max" && err == nil:
			f.max = &bound
		default:
			panic(fmt.Sprintf("yamlfile: field %s has the unknown check %q", from.Name, rule))
		}
	}
	return f
}

// choicesOf returns the texts that a string type allows, or nil for any.
func choicesOf(t reflect.Type) []string {
	if chooser, ok := reflect.Zero(t).Interface().(Chooser); ok && t.Kind() == reflect.String {
		return chooser.Choices()
	}
	return nil
}
