package safefile_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

func parseJSON(t *testing.T, text string) *safefile.JSON {
	t.Helper()
	doc, err := safefile.ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestJSONEdits(t *testing.T) {
	type edit func(*safefile.JSON) error
	set := func(path string, value any) edit {
		return func(d *safefile.JSON) error { return d.Set(strings.Split(path, "."), value) }
	}
	add := func(path string, value any) edit {
		return func(d *safefile.JSON) error { return d.Append(strings.Split(path, "."), value) }
	}
	remove := func(path string) edit {
		return func(d *safefile.JSON) error { return d.Delete(strings.Split(path, ".")) }
	}
	tests := []struct {
		name, before string
		edit         edit
		want         string
	}{
		{"new file", "", set("a.b", "x > y"), "{\n  \"a\": {\n    \"b\": \"x > y\"\n  }\n}\n"},
		{"only a comment", "// mine", set("a", 1), "// mine\n{\n  \"a\": 1\n}\n"},
		{"tabs, CRLF and BOM", "\uFEFF{\r\n\t\"a\": 1\r\n}", add("b",
			2), "\uFEFF{\r\n\t\"a\": 1,\r\n\t\"b\": [\r\n\t\t2\r\n\t]\r\n}"},
		{"comment stays on its line", "{\n    \"a\": 1 // one\n}", set("b",
			2), "{\n    \"a\": 1, // one\n    \"b\": 2\n}"},
		{"trailing comma", "{\n  \"a\": 1,\n}", set("b", 2), "{\n  \"a\": 1,\n  \"b\": 2,\n}"},
		{"one line", `{"a":[]}`, add("a", []int{1, 2}), `{"a":[[1,2]]}`},
		{"inline array", "{\n  \"a\": [1, 2]\n}", add("a", 3), "{\n  \"a\": [1, 2, 3]\n}"},
		{"replace", "{\n  \"a\": /* c */ 1, \"b\": 2\n}", set("a", true), "{\n  \"a\": /* c */ true, \"b\": 2\n}"},
		{"last duplicate counts", `{"a":1,"a":2}`, set("a", 3), `{"a":1,"a":3}`},
		{"delete duplicates", `{"a":1,"b":0,"a":2}`, remove("a"), `{"b":0}`},
		{"delete first inline", `{"a": [1, 2, 3]}`, remove("a.0"), `{"a": [2, 3]}`},
		{
			"delete keeps comments", "{\n  // above\n  \"a\": 1, // beside\n  \"b\": 2\n}", remove("a"),
			"{\n  // above\n  // beside\n  \"b\": 2\n}",
		},
		{"delete after line comment", "{\"a\": [1, // one\n2]}", remove("a.1"), "{\"a\": [1 // one\n]}"},
		{"delete missing", `{"a":1}`, remove("a.b.c"), `{"a":1}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			doc := parseJSON(t, test.before)
			if err := test.edit(doc); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(test.want, string(doc.Bytes())); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestJSONQueries(t *testing.T) {
	doc := parseJSON(t, `{"z": [1, /* two */ 2,], "a": { }, "c": [/**/]} // end`)
	var numbers []int
	if found, err := doc.Get(safefile.Path{"z"}, &numbers); !found || err != nil || !cmp.Equal(numbers, []int{1, 2}) {
		t.Errorf("Get = %v, %v, %v", numbers, found, err)
	}
	if found, err := doc.Get(safefile.Path{"z"}.Index(2), new(int)); found || err != nil {
		t.Errorf("Get past the end = %v, %v", found, err)
	}
	if diff := cmp.Diff([]string{"z", "a", "c"}, doc.Keys(nil)); diff != "" {
		t.Error(diff)
	}
	if !doc.IsEmpty(safefile.Path{"a"}) || doc.IsEmpty(safefile.Path{"c"}) || doc.IsEmpty(safefile.Path{"absent"}) {
		t.Error("only a is empty")
	}
	if doc.IsStandard() || !doc.HasTrailingComma() || doc.HasByteOrderMark() {
		t.Error("the document has comments and a trailing comma, but no BOM")
	}
	if plain := parseJSON(t, "\uFEFF[1]"); !plain.IsStandard() || plain.HasTrailingComma() || !plain.HasByteOrderMark() {
		t.Error("the document is standard, with a BOM")
	}
}

func TestJSONErrorsNameTheLine(t *testing.T) {
	parse := func(text string) error {
		_, err := safefile.ParseJSON([]byte(text))
		return err
	}
	doc := parseJSON(t, "{\n\"a\": 1\n}")
	_, wrongType := doc.Get(safefile.Path{"a"}, new(string))
	for want, err := range map[string]error{
		"line 3: invalid character '\"'":          parse("{\n\"a\": 1\n\"b\": 2}"),
		"line 2: parsing object after value":      parse("{\n\"a\": 1\n"),
		"line 1: the file is saved as UTF-16":     parse("\xff\xfe{\x00}\x00"),
		"line 2: values nest more than 200 deep":  parse("/* ]]] */ [\"]\\\"]\", // ]]\n" + strings.Repeat("[", 200)),
		"line 2: a is not an object":              doc.Set(safefile.Path{"a", "b"}, 1),
		"line 1: the top level is not an array":   doc.Append(nil, 1),
		"line 2: a has an unexpected form: json:": wrongType,
	} {
		if _, ok := errors.AsType[*safefile.JSONError](err); !ok || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// FuzzJSON checks, for every container at the top two levels, that deleting
// what was added restores the bytes, and that any item can be deleted.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		"{}", "{ }", "{\r}", "{\n}", "{\n\n}\n", "{\r\n}", "[ // c\n]", "[/* c */]", "[1 // c  \n]",
		"[1 /* c */ ,]", "[\n 1]",
		"\uFEFF{\r\n\t\"a\": {\r\n\t},\r\n\t\"b\": [],\r\n}", "{\"a\": [ // c\n1 /**/,\n2], \"b\": {\n // c\n }}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := safefile.ParseJSON([]byte(text))
		if err != nil || strings.Contains(text, "fresh") || strings.Count(text, "[")+strings.Count(text, "{") > 100 {
			return
		}
		original := string(doc.Bytes())
		paths := []safefile.Path{nil, {"0"}, {"1"}}
		for _, key := range doc.Keys(nil) {
			paths = append(paths, safefile.Path{key})
		}
		for _, path := range paths {
			if added := addTo(t, doc, path); added != nil {
				edited := string(doc.Bytes())
				if err := doc.Delete(added); err != nil || string(doc.Bytes()) != original {
					t.Fatalf("%q became %q, then %q (%v)", original, edited, doc.Bytes(), err)
				}
			}
			if err := errors.Join(parseJSON(t, text).Delete(path), parseJSON(t, text).Delete(path.Index(0))); err != nil {
				t.Fatalf("deleting at %s in %q: %v", path, text, err)
			}
		}
	})
}

// addTo adds an item to the container at path and returns where it went, or
// nil if path holds no container.
func addTo(t *testing.T, doc *safefile.JSON, path safefile.Path) (added safefile.Path) {
	var value any
	_, err := doc.Get(path, &value)
	if err != nil {
		return nil
	}
	switch container := value.(type) {
	case []any:
		added, err = path.Index(len(container)), doc.Append(path, []int{1})
	case map[string]any:
		added, err = path.Child("fresh"), doc.Set(path.Child("fresh"), []int{1})
	}
	if err != nil {
		t.Fatalf("adding to %s in %q: %v", path, doc.Bytes(), err)
	}
	return added
}
