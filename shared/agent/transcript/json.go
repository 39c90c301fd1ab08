package transcript

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// decode reads an event. A field of an unexpected type is left empty, since
// events of different kinds use the same names.
func decode(line []byte, event any) bool {
	err := json.Unmarshal(line, event)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// object returns the JSON object with that one member.
func object(name string, value any) json.RawMessage {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // shell commands are full of < > and &
	if encoder.Encode(map[string]any{name: value}) != nil {
		return json.RawMessage("{}")
	}
	return bytes.TrimSpace(data.Bytes())
}

// blockText is the text of a tool's result, which is a string or a list of blocks.
type blockText string

func (b *blockText) UnmarshalJSON(data []byte) error {
	var blocks []struct{ Type, Text string }
	if json.Unmarshal(data, (*string)(b)) == nil || !decode(data, &blocks) {
		return nil
	}
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		if texts[i] = block.Text; block.Text == "" {
			texts[i] = fmt.Sprintf("[%s]", block.Type)
		}
	}
	*b = blockText(strings.Join(texts, "\n"))
	return nil
}
