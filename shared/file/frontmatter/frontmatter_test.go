package frontmatter_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/file/frontmatter"
)

type failer interface{ Fatalf(string, ...any) }

func parseHeader(t failer, header string) frontmatter.Document {
	document, err := frontmatter.Parse("---\n" + header + "\nlast: 1\n---\nbody\n")
	if err != nil || document.Body != "body\n" || document.Text("last") != "1" {
		t.Fatalf("%q: got %+v, %v", header, document, err)
	}
	return document
}

func TestList(t *testing.T) {
	for header, want := range map[string][]string{
		"k:\n  -\u00a0a, b":                {"a, b"},
		"k: a, b":                          {"a", "b"},
		`K : "a, b"`:                       {"a", "b"},
		`k: "a", 'b' # why`:                {"a", "b"},
		"k: [a, b] #why":                   {"a", "b"},
		"k: [\n  a, # why\n  \"b\",\n]":    {"a", "b"},
		"k:\n- a # why\n\n# why\n- 'b, c'": {"a", "b, c"},
		"k: # why\n\t- a\n\t- b":           {"a", "b"},
		"k: a,\n  b":                       {"a", "b"},
		"k: >-\n  a,\n  b":                 {"a", "b"},
		"k: **/*.{ts,tsx},*.go":            {"**/*.{ts,tsx}", "*.go"},
		"k: [id]/*.ts, app/[slug]":         {"[id]/*.ts", "app/[slug]"},
		"k: c#, #123, that's it, it's":     {"c#", "#123", "that's it", "it's"},
		`k: "src\*.cs"`:                    {`src\*.cs`},
		"k: issue #1, b #why":              {"issue #1", "b"},
		"k: [a, tag #x]":                   {"a", "tag #x"},
		"k: [a] #see [b]":                  {"a"},
		"k:a":                              {"a"},
		"j: 1\n k: a":                      {"a"},
		"k:":                               nil,
		"k: []":                            nil,
		"k: null":                          nil,
		"j:\n  k: nested":                  nil,
	} {
		if diff := cmp.Diff(want, parseHeader(t, header).List("k"), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%q (-want +got):\n%s", header, diff)
		}
	}
}

func TestText(t *testing.T) {
	for header, want := range map[string]string{
		"k: Use when: it fails, see #12": "Use when: it fails, see #12",
		"k: name # why":                  "name",
		`k: "a \"b\" # c" # why`:         `a "b" # c`,
		"k: 'it''s'":                     "it's",
		`k: "Quoted" at the start`:       `"Quoted" at the start`,
		"k: one\n  two":                  "one two",
		"k: |\n  a: 1\n    b\n":          "a: 1\n  b",
		"k: >\n  a\n  b\n\n  c":          "a b\nc",
	} {
		if got := parseHeader(t, header).Text("k"); got != want {
			t.Errorf("%q: got %q, want %q", header, got, want)
		}
	}
}

func TestWhereTheHeaderIs(t *testing.T) {
	document, err := frontmatter.Parse("\n\n--- \na: Yes\nb: x\n---\t\nbody")
	field, _ := document.Get("a")
	if on, _ := field.Bool(); err != nil || !on || field.Line != 4 || document.Body != "body" {
		t.Errorf("got %+v, %v", document, err)
	}
	for _, text := range []string{
		"", "# Title\n---\na: b\n---\n", "---\nA rule, then prose.\n---\n", "---\n# Title\n---\n",
	} {
		if document, err := frontmatter.Parse(text); err != nil || document.HasHeader || document.Body != text {
			t.Errorf("%q: got %+v, %v", text, document, err)
		}
	}
	if _, err := frontmatter.Parse("---\na: b\nbody\n"); !errors.Is(err, frontmatter.ErrUnclosed) {
		t.Errorf("got %v", err)
	}
}

func TestReadsWhatAYAMLWriterWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[a-zé*][a-z*/.:'"# {}]{0,12}[a-z]`)
		want := struct {
			Text string
			List []string
		}{word.Draw(t, "text"), rapid.SliceOf(word).Draw(t, "list")}
		header, err := yaml.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		document := parseHeader(t, string(header))
		if document.Text("text") != want.Text || !cmp.Equal(document.List("list"), want.List, cmpopts.EquateEmpty()) {
			t.Fatalf("%s gave %q and %q", header, document.Text("text"), document.List("list"))
		}
	})
}

func FuzzParseLosesNoBody(f *testing.F) {
	f.Add("---\nk: [a, \"b\" # c\n  - d\nj: |\n x\n---\nbody")
	f.Fuzz(func(t *testing.T, text string) {
		document, _ := frontmatter.Parse(text)
		if !strings.HasSuffix(text, document.Body) {
			t.Errorf("the body %q is not the end of the text", document.Body)
		}
		for _, field := range document.Fields {
			if len(field.Text()) > 4*len(text) || len(field.List()) > len(text) || !strings.Contains(text, field.Source) {
				t.Errorf("%+v holds more than the text", field)
			}
		}
	})
}
