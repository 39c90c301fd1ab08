package yamlfile

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema returns the JSON Schema of the files that decode into a value of v's
// type, as an indented document.
func Schema(title string, v any) ([]byte, error) {
	return encodeSchema(title, schemaOf(reflect.TypeOf(v)))
}

// SchemaOfKnown is Schema for files read with DecodeKnown, which may have other keys too.
func SchemaOfKnown(title string, v any) ([]byte, error) {
	s := schemaOf(reflect.TypeOf(v))
	allowOtherKeys(s)
	return encodeSchema(title, s)
}

func allowOtherKeys(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.Properties != nil {
		s.AdditionalProperties = nil
	}
	for _, property := range s.Properties {
		allowOtherKeys(property)
	}
	allowOtherKeys(s.Items)
	allowOtherKeys(s.AdditionalProperties)
}

// SchemaOfList is Schema for files that hold one such value or a list of them.
func SchemaOfList(title string, v any) ([]byte, error) {
	item := func() *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/definitions/item"} }
	return encodeSchema(title, &jsonschema.Schema{
		Definitions: map[string]*jsonschema.Schema{"item": schemaOf(reflect.TypeOf(v))},
		AnyOf:       []*jsonschema.Schema{item(), {Type: "array", Items: item()}},
	})
}

func encodeSchema(title string, s *jsonschema.Schema) ([]byte, error) {
	s.Schema, s.Title = "http://json-schema.org/draft-07/schema#", title // the draft that every editor reads
	data, err := json.MarshalIndent(s, "", "  ")
	return append(data, '\n'), err
}

func schemaOf(t reflect.Type) *jsonschema.Schema {
	switch {
	case t == nodeType || t.Kind() == reflect.Interface:
		return &jsonschema.Schema{}
	case t == listType || t == commandType:
		return &jsonschema.Schema{Types: []string{"string", "array"}, Items: anyScalar()}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Struct:
		return structSchema(t)
	case reflect.Map:
		if t.Elem() == reflect.TypeFor[string]() {
			return &jsonschema.Schema{Type: "object", AdditionalProperties: anyScalar()}
		}
		return &jsonschema.Schema{Type: "object", AdditionalProperties: schemaOf(t.Elem())}
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: schemaOf(t.Elem())}
	case reflect.String:
		return &jsonschema.Schema{Type: "string", Enum: enum(choicesOf(t))}
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Float32, reflect.Float64:
		return &jsonschema.Schema{Type: "number"}
	default:
		return &jsonschema.Schema{Type: "integer"}
	}
}

// anyScalar describes an argument or a variable, which is often a bare number.
func anyScalar() *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
}

func structSchema(t reflect.Type) *jsonschema.Schema {
	s := &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, f := range fieldsOf(t) {
		s.Properties[f.key] = fieldSchema(f)
		s.PropertyOrder = append(s.PropertyOrder, f.key)
		if f.required {
			s.Required = append(s.Required, f.key)
		}
	}
	return s
}

func fieldSchema(f field) *jsonschema.Schema {
	s := schemaOf(f.typ)
	s.Description = f.doc
	if f.choices != nil {
		s.Enum = enum(f.choices)
	}
	if f.fallback != nil {
		value := reflect.New(f.typ)
		if f.fallback.Decode(value.Interface()) == nil {
			s.Default, _ = json.Marshal(value.Interface()) // decoded YAML always encodes
		}
	}
	switch s.Type {
	case "string":
		s.MinLength, s.MaxLength = count(f.min), count(f.max)
	case "array":
		s.MinItems, s.MaxItems = count(f.min), count(f.max)
	default:
		s.Minimum, s.Maximum = f.min, f.max
	}
	if !f.required && s.Type != "" && s.Enum == nil {
		s.Type, s.Types = "", []string{s.Type, "null"}
	}
	return s
}

func enum(choices []string) []any {
	var values []any
	for _, choice := range choices {
		values = append(values, choice)
	}
	return values
}

func count(bound *float64) *int {
	if bound == nil {
		return nil
	}
	return new(int(*bound))
}
