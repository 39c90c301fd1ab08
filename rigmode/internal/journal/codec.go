package journal

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Records are read and written without encoding/json. Its first use of a type takes
// most of the room that the hook has under its target, and it reads a long log five times slower.
// A test holds both directions to what encoding/json makes of the struct tags.

// maxBrackets bounds the nesting of a line, which gjson follows by recursion.
const maxBrackets = 1000

func isJSON(text string) bool {
	isShallow := len(text) <= maxBrackets || strings.Count(text, "[")+strings.Count(text, "{") <= maxBrackets
	return isShallow && gjson.Valid(text)
}

// decode reads one line of a log.
func decode[R Record](line []byte) (record R, err error) {
	text := string(line)
	if !isJSON(text) {
		return record, errors.New("it is not valid JSON")
	}
	gjson.Parse(text).ForEach(func(key, value gjson.Result) bool {
		switch r := any(&record).(type) {
		case *Attach:
			r.set(key.Str, value)
		case *Gate:
			r.set(key.Str, value)
		}
		return true
	})
	switch e := record.entry(); {
	case e.Version > formatVersion:
		err = fmt.Errorf("it has version %d, which needs a newer rigmode", e.Version)
	case e.Time == "" || e.Modes == nil:
		err = errors.New(`it lacks "ts" or "modes"`)
	}
	return record, err
}

func (e *Entry) set(key string, value gjson.Result) {
	switch key {
	case "ts":
		e.Time = value.Str
	case "session_id":
		e.SessionID = Nullable(value.Str)
	case "modes":
		e.Modes = texts(value)
	case "version":
		e.Version = int(value.Int())
	}
}

func (a *Attach) set(key string, value gjson.Result) {
	switch key {
	case "agent":
		a.Agent = value.Str
	case "transcript_path":
		a.TranscriptPath = Nullable(value.Str)
	case "cwd":
		a.Dir = Nullable(value.Str)
	case "terms":
		a.Terms = map[string]string{}
		for mode, term := range value.ForEach {
			a.Terms[mode.Str] = term.Str
		}
	case "by_reference":
		a.ByReference = texts(value)
	case "omitted":
		a.Omitted = texts(value)
	case "no_markers":
		a.NoMarkers = value.Type == gjson.True
	default:
		a.Entry.set(key, value)
	}
}

func (g *Gate) set(key string, value gjson.Result) {
	switch key {
	case "marker":
		g.Marker = value.Str
	case "note":
		g.Note = value.Str
	default:
		g.Entry.set(key, value)
	}
}

// texts returns nil for anything but an array.
func texts(array gjson.Result) []string {
	if !array.IsArray() {
		return nil
	}
	list := []string{}
	array.ForEach(func(_, item gjson.Result) bool {
		list = append(list, item.String())
		return true
	})
	return list
}

// An object is a JSON object that lacks its closing brace.
type object []byte

func (e Entry) encode() object {
	o := append(make(object, 0, 512), `{"ts":`...).quote(e.Time)
	o = o.text("session_id", e.SessionID).list("modes", e.Modes)
	return strconv.AppendInt(o.key("version"), int64(e.Version), 10)
}

func (a Attach) line() []byte {
	o := a.encode().text("agent", &a.Agent).text("transcript_path", a.TranscriptPath).text("cwd", a.Dir)
	if len(a.Terms) > 0 {
		terms := object("{")
		for mode, term := range a.Terms {
			terms = terms.text(mode, &term)
		}
		o = o.nested("terms", terms)
	}
	if len(a.ByReference) > 0 {
		o = o.list("by_reference", a.ByReference)
	}
	if len(a.Omitted) > 0 {
		o = o.list("omitted", a.Omitted)
	}
	if a.NoMarkers {
		o = append(o.key("no_markers"), "true"...)
	}
	return append(o, "}\n"...)
}

func (g Gate) line() []byte {
	return append(g.encode().text("marker", &g.Marker).text("note", &g.Note), "}\n"...)
}

func (o object) key(name string) object {
	if len(o) > len("{") {
		o = append(o, ',')
	}
	return append(o.quote(name), ':')
}

func (o object) nested(name string, inner object) object {
	return append(append(o.key(name), inner...), '}')
}

func (o object) quote(text string) object { return gjson.AppendJSONString(o, text) }

func (o object) text(name string, value *string) object {
	if value == nil {
		return append(o.key(name), "null"...)
	}
	return o.key(name).quote(*value)
}

func (o object) list(name string, items []string) object {
	o = append(o.key(name), '[')
	for i, item := range items {
		if i > 0 {
			o = append(o, ',')
		}
		o = o.quote(item)
	}
	return append(o, ']')
}
