package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// jsonEditor edits JSON that may have comments.
type jsonEditor struct {
	doc *safefile.JSON
	top safefile.Path
}

func parseJSON(d *Dialect, text string) (editor, error) {
	doc, err := safefile.ParseJSON([]byte(text))
	if err != nil {
		return nil, err
	}
	e := jsonEditor{doc, safefile.Path{d.Top}}
	var whole, servers map[string]json.RawMessage
	if _, err := doc.Get(nil, &whole); err != nil {
		return nil, errors.New("it has to hold an object")
	}
	if d == Source && whole[d.Top] == nil {
		// The npm package allowed "servers".
		for _, key := range doc.Keys(nil) {
			if strings.EqualFold(key, d.Top) || key == "servers" {
				e.top = safefile.Path{key}
			}
		}
	}
	if _, err := doc.Get(e.top, &servers); err != nil {
		return nil, fmt.Errorf("%q has to be an object", e.top[0])
	}
	return e, nil
}

func (e jsonEditor) names() []string { return e.doc.Keys(e.top) }
func (e jsonEditor) text() string    { return string(e.doc.Bytes()) }

func (e jsonEditor) entry(name string) (entry Entry, err error) {
	var raw json.RawMessage
	if found, err := e.doc.Get(e.top.Child(name), &raw); !found || err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber() // as a float, a version such as 1.10 or a long id would change
	if decoder.Decode(&entry) != nil {
		return nil, errors.New("it has to be an object")
	}
	return entry, nil
}

func (e jsonEditor) add(name string, entry Entry) error {
	var members []string
	for _, key := range keyOrder {
		if value, ok := entry[key]; ok {
			members = append(members, compact(key)+":"+compact(value))
		}
	}
	return e.doc.Set(e.top.Child(name), json.RawMessage("{"+strings.Join(members, ",")+"}"))
}

func (e jsonEditor) set(name, key string, value any) error {
	return e.doc.Set(e.top.Child(name).Child(key), value)
}

func (e jsonEditor) remove(name, key string) error {
	if key != "" {
		return e.doc.Delete(e.top.Child(name).Child(key))
	}
	return e.doc.Delete(e.top.Child(name))
}

func (e jsonEditor) tidy() error {
	if !e.doc.IsEmpty(e.top) {
		return nil
	}
	return e.doc.Delete(e.top)
}

// compact returns strings, and lists or maps of them, as JSON on one line.
func compact(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // cannot fail for these types
	return strings.TrimSuffix(out.String(), "\n")
}
