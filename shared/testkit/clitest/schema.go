package clitest

import (
	"encoding/json"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

// Validate checks a value against a JSON Schema, as an editor would.
func Validate(schema []byte, value any) error {
	var parsed jsonschema.Schema
	if err := json.Unmarshal(schema, &parsed); err != nil {
		return err
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(value)
}

// WantDescribed fails the test for each property of a JSON Schema that has no description for an editor to show.
func WantDescribed(t *testing.T, name string, schema []byte) {
	t.Helper()
	var parsed jsonschema.Schema
	if err := json.Unmarshal(schema, &parsed); err != nil {
		t.Fatal(err)
	}
	for _, path := range undescribed(name, &parsed) {
		t.Errorf("%s has no description: give its field a doc tag", path)
	}
}

func undescribed(path string, s *jsonschema.Schema) []string {
	if s == nil {
		return nil
	}
	paths := append(undescribed(path, s.Items), undescribed(path, s.AdditionalProperties)...)
	for _, definition := range s.Definitions {
		paths = append(paths, undescribed(path, definition)...)
	}
	for key, property := range s.Properties {
		if property.Description == "" {
			paths = append(paths, path+"/"+key)
		}
		paths = append(paths, undescribed(path+"/"+key, property)...)
	}
	return paths
}
