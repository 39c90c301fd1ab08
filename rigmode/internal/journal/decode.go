package journal

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// maxBrackets bounds the nesting of a line, which gjson follows by recursion.
const maxBrackets = 1000

// decode reads one line of a log. It uses gjson, since with encoding/json a long log takes three times as long.
func decode[R Record](line []byte) (record R, err error) {
	text := string(line)
	if len(text) > maxBrackets && strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets || !gjson.Valid(text) {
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
	case "by_reference":
		a.ByReference = texts(value)
	case "omitted":
		a.Omitted = texts(value)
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
