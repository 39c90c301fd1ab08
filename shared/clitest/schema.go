package clitest

import (
	"encoding/json"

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
