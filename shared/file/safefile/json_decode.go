package safefile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tailscale/hujson"
)

// DecodeJSON decodes text, which may have comments and trailing commas, into v.
func DecodeJSON(text string, v any) error {
	data, err := standardise(text)
	if err != nil {
		return err
	}
	err = json.Unmarshal(data, v)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		line := 1 + bytes.Count(data[:min(int(wrong.Offset), len(data))], []byte("\n"))
		return fmt.Errorf("line %d: %s cannot be this %s", line, cmp.Or(wrong.Field, "the document"), wrong.Value)
	}
	return err
}

// standardise blanks out comments and trailing commas, so that lines keep their numbers.
func standardise(text string) ([]byte, error) {
	if data := []byte(text); json.Valid(data) {
		return data, nil
	}
	doc, err := ParseJSON([]byte(text))
	if err != nil {
		return nil, err
	}
	return hujson.Standardize(doc.Bytes())
}
