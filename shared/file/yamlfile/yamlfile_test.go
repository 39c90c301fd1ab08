package yamlfile_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

type level string

func (level) Choices() []string { return []string{"easy", "hard"} }

type Head struct {
	ID      string `json:"id" check:"required,max=8"`
	Version string `json:"version" default:"1.0"`
}

func (h *Head) Validate() error {
	if h.ID == "bad" {
		return exitcode.New("bad", "that id is taken").WithHint("pick another")
	}
	return nil
}

type limits struct {
	Runs    int     `json:"runs" default:"3" check:"min=1,max=10"`
	Seconds float64 `json:"seconds,omitempty"`
}

type sample struct {
	Head
	Enabled bool              `json:"enabled" default:"true" doc:"Whether it runs."`
	Level   level             `json:"level,omitempty"`
	Format  string            `json:"format,omitempty" choices:"text,json"`
	Log     *string           `json:"log" default:"out.log"`
	Limits  limits            `json:"limits"`
	Tags    yamlfile.List     `json:"tags,omitempty"`
	Command yamlfile.Command  `json:"command,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Values  []any             `json:"values,omitempty"`
	Hidden  string            `json:"-"`
}

func defaults() sample {
	return sample{Head: Head{ID: "a", Version: "1.0"}, Enabled: true, Log: new("out.log"), Limits: limits{Runs: 3}}
}

func TestDecode(t *testing.T) {
	tests := map[string]func(*sample){
		"":                                func(*sample) {},
		"limits:":                         func(*sample) {},
		"enabled: null":                   func(*sample) {},
		"log: null":                       func(s *sample) { s.Log = nil },
		"version: 1.10":                   func(s *sample) { s.Version = "1.10" },
		"version: no":                     func(s *sample) { s.Version = "no" },
		"version: 2031-02-03 04:05:06":    func(s *sample) { s.Version = "2031-02-03 04:05:06" },
		"version: >-\n  two\n  words":     func(s *sample) { s.Version = "two words" },
		"version: |- # note\n  a:\u00a0b": func(s *sample) { s.Version = "a:\u00a0b" },
		"enabled: Off":                    func(s *sample) { s.Enabled = false },
		"level: HARD\nformat: Json":       func(s *sample) { s.Level, s.Format = "hard", "json" },
		"limits: {runs: '7', seconds: 2}": func(s *sample) { s.Limits = limits{7, 2} },
		"Limits: {RUNS: 7}\nENV: {a: b, A: c}": func(s *sample) {
			s.Limits.Runs, s.Env = 7, map[string]string{"a": "b", "A": "c"}
		},
		"limits: {runs: 5, <<: [{runs: 2, seconds: 9}, {seconds: 1}]}": func(s *sample) { s.Limits = limits{5, 9} },
		"version: &v 1.10\nlimits: {seconds: *v}\nvalues: [*v]": func(s *sample) {
			s.Version, s.Limits.Seconds, s.Values = "1.10", 1.1, []any{1.1}
		},
		"tags: one":      func(s *sample) { s.Tags = yamlfile.List{"one"} },
		"tags: [one, 2]": func(s *sample) { s.Tags = yamlfile.List{"one", "2"} },
		"command: go test -run 'A B'": func(s *sample) {
			s.Command = yamlfile.Command{"go", "test", "-run", "A B"}
		},
		"env: {on: true, PORT: 080}": func(s *sample) {
			s.Env = map[string]string{"on": "true", "PORT": "080"}
		},
		"values: [yes, 'yes', 1, 1.5, ~]": func(s *sample) { s.Values = []any{true, "yes", int64(1), 1.5, nil} },
		"values: [!!str 1, -2, {a: [off]}]": func(s *sample) {
			s.Values = []any{"1", int64(-2), map[string]any{"a": []any{false}}}
		},
		"values: [&b {runs: 2, seconds: 9}]\nlimits:\n  <<: *b\n  runs: 5": func(s *sample) {
			s.Values, s.Limits = []any{map[string]any{"runs": int64(2), "seconds": int64(9)}}, limits{5, 9}
		},
	}
	for text, change := range tests {
		want := defaults()
		change(&want)
		var got sample
		if err := yamlfile.Unmarshal("f.yaml", "id: a\n"+text, &got); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestErrorsNameTheLineAndTheNextStep(t *testing.T) {
	tests := []struct{ text, message, hint string }{
		{"id: a\n\nenabeld: true", `f.yaml:3: unknown key "enabeld"`, `did you mean "enabled"?`},
		{"id: a\nlimits:\n  Runs: 2\n  runs: 3", `f.yaml:3: limits: "Runs" and "runs" are the same key`, "remove one"},
		{"id: a\nhead: {id: b}", `f.yaml:2: unknown key "head"`, ""},
		{"id: a\nHidden: x", `f.yaml:2: unknown key "Hidden"`, "choose one of id, version"},
		{"version: '2'", `f.yaml:1: the key "id" is missing or empty`, "give it a value"},
		{"", `f.yaml:1: the key "id" is missing or empty`, ""},
		{"id: ''", "f.yaml:1: id: must not be empty", ""},
		{"id: much-too-long", "f.yaml:1: id: must be at most 8 characters", ""},
		{"id: bad", "f.yaml:1: that id is taken", "pick another"},
		{"id: a\nlevel: hrad", `f.yaml:2: level: unknown value "hrad"`, `did you mean "hard"?`},
		{"id: a\nenabled: maybe", `f.yaml:2: enabled: expected true or false, found "maybe"`, ""},
		{"id: a\nlimits: {runs: 0}", "f.yaml:2: limits.runs: must be at least 1", ""},
		{"id: a\nlimits: {runs: 1.5}", `f.yaml:2: limits.runs: expected a whole number, found "1.5"`, ""},
		{"id: a\nlimits: {seconds: .inf}", `f.yaml:2: limits.seconds: expected a number, found ".inf"`, ""},
		{"id: a\nlimits: [1]", "f.yaml:2: limits: expected a mapping, found a list", ""},
		{"id: a\ntags:\n  - note: x", "f.yaml:3: tags: expected text, found a mapping", "quote"},
		{"id: a\ncommand: echo 'x", "f.yaml:2: command: unterminated single-quoted string", "list"},
		{"id: a\nlevel:\u00a0easy\nformat: text", "f.yaml:2: a no-break space", "retype"},
		{"id: a\nlimits:\n\u00a0\u00a0runs: 2", "f.yaml:3: a no-break space", "retype"},
		{"id: a\nid: b", `f.yaml:2: the key "id" appears twice`, ""},
		{"id: a\n---\nid: b", "f.yaml:3: a second document starts here", "one document"},
		{"id: a\ntags: *.go", "f.yaml:2: no anchor &.go comes before *.go", "quote"},
		{"id: a\nvalues: &x [*x]", "f.yaml:2: no anchor &x comes before *x", ""},
		{"id: !!python/object a", `f.yaml:1: the tag "!!python/object" is not supported`, ""},
		{"id: a\nlimits:\n\truns: 2", "f.yaml:3: ", "spaces"},
	}
	for _, test := range tests {
		err := yamlfile.Unmarshal("f.yaml", test.text, &sample{})
		if err == nil {
			t.Errorf("%q: no error", test.text)
			continue
		}
		got := exitcode.Describe(err)
		if !strings.HasPrefix(got.Error(), test.message) || !strings.Contains(got.Hint, test.hint) || got.Hint == "" {
			t.Errorf("%q:\n got %s (%s)\nwant %s (%s)", test.text, got, got.Hint, test.message, test.hint)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# note\nid: a\nversion: |-\n  żółw\n  two\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"bom":       "\uFEFF" + clean,
		"crlf":      strings.ReplaceAll(clean, "\n", "\r\n"),
		"utf-16":    utf16,
		"markers":   "\n---\n" + clean + "...\n",
		"directive": "%YAML 1.1\n---\n" + clean + "---\n# nothing\n",
	} {
		path := filepath.Join(t.TempDir(), "f.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var got sample
		if err := yamlfile.Load(path, &got); err != nil || got.Version != "żółw\ntwo" {
			t.Errorf("%s: version %q, error %v", name, got.Version, err)
		}
	}
}

func TestSeveralDocuments(t *testing.T) {
	docs, err := yamlfile.Parse("f.yaml", "---\nid: a\n---\n---\n# empty\n---\nid: b\n")
	if err != nil || len(docs) != 2 || docs[1].Get("id").Text != "b" || docs[1].Line != 7 {
		t.Fatalf("got %+v, %v", docs, err)
	}
}

func TestLimits(t *testing.T) {
	var laughs, indented strings.Builder
	laughs.WriteString("a0: &a0 [x]\n")
	for i := 1; i < 40; i++ {
		fmt.Fprintf(&laughs, "a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	for i := range 100 {
		fmt.Fprintf(&indented, "%sa:\n", strings.Repeat(" ", i))
	}
	long, copies := strings.Repeat("x", 100_000), "\nb: ["+strings.Repeat("*a,", 100)+"]"
	for text, want := range map[string]string{
		"a: &a " + long + copies:                "aliases expand to more than",
		"a: &a {" + long + ": 1}" + copies:      "aliases expand to more than",
		strings.Repeat("[", 900_000):            "of the marks",
		strings.Repeat("|\n", 400_000):          "of the marks",
		`a: "` + strings.Repeat("\t", 900_000):  "256 tabs",
		"a: " + strings.Repeat("<", 900_000):    "< in a row",
		laughs.String():                         "aliases expand to more than",
		indented.String():                       "nested more than",
		strings.Repeat("[", 50_000):             "nested more than",
		strings.Repeat("- ", 50_000):            "nested more than",
		strings.Repeat("a: 1\n", 50_000):        "more than 5000 keys",
		strings.Repeat("-\n", 50_000):           "25000 list items",
		strings.Repeat("#", yamlfile.MaxSize+1): "larger than the limit",
	} {
		if _, err := yamlfile.Parse("f.yaml", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func TestSetting(t *testing.T) {
	for text, want := range map[string]any{
		"3": int64(3), "0.5": 0.5, "on": true, "'on'": "on", "null": nil, "[a, 1]": []any{"a", int64(1)},
		"": "", "llama3:8b": "llama3:8b", "note: x": "note: x", "a #b": "a #b", "*": "*", "[open": "[open", "- a": "- a",
	} {
		if diff := cmp.Diff(want, yamlfile.Setting("flag", text).Value()); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestSetLeavesAliasesAlone(t *testing.T) {
	doc, err := yamlfile.ParseOne("f.yaml", "a: &x {k: 1}\nb: *x")
	if err != nil {
		t.Fatal(err)
	}
	doc.Set([]string{"b", "k"}, yamlfile.Setting("V", "2"))
	doc.Set([]string{"c", "d"}, yamlfile.Setting("V", "x"))
	want := map[string]any{
		"a": map[string]any{"k": int64(1)}, "b": map[string]any{"k": int64(2)}, "c": map[string]any{"d": "x"},
	}
	if diff := cmp.Diff(want, doc.Value()); diff != "" {
		t.Error(diff)
	}
}

func TestDecodeKnownIgnoresOtherKeys(t *testing.T) {
	doc, err := yamlfile.ParseOne("f.yaml", "other: 1\nruns: 4")
	if err != nil {
		t.Fatal(err)
	}
	var got limits
	if err := doc.DecodeKnown(&got); err != nil || got.Runs != 4 {
		t.Errorf("got %+v, %v", got, err)
	}
}

type shouted string

func (s *shouted) Validate() error {
	*s = shouted(strings.ToUpper(string(*s)))
	return nil
}

func TestValidateFillsInAtAnyDepthAndNodesStayUndecoded(t *testing.T) {
	var got struct {
		Words map[string][]shouted `json:"words"`
		Word  map[string]shouted   `json:"word"`
		Raw   *yamlfile.Node       `json:"raw"`
	}
	if err := yamlfile.Unmarshal("f.yaml", "words: {a: [b]}\nword: {c: d}\nraw: 1.10", &got); err != nil {
		t.Fatal(err)
	}
	if got.Words["a"][0] != "B" || got.Word["c"] != "D" ||
		got.Raw.Errorf("%s", got.Raw.Text).Error() != "f.yaml:3: 1.10" {
		t.Errorf("got %+v", got)
	}
}

// Descriptors travel to workers as JSON, so any value must come back as it went.
func TestJSONRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := defaults()
		want.Version = rapid.String().Draw(t, "version")
		want.Env = rapid.MapOfN(rapid.String(), rapid.String(), 1, 3).Draw(t, "env")
		want.Limits.Seconds = rapid.Float64().Draw(t, "seconds")
		data, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		var got sample
		if err := yamlfile.Unmarshal("f.json", string(data), &got); err != nil {
			t.Fatalf("%s: %v", data, err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestSchemaAgreesWithTheDecoder(t *testing.T) {
	data, err := yamlfile.Schema("Sample", sample{})
	if err != nil {
		t.Fatal(err)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(data, &schema); err != nil {
		t.Fatal(err)
	}
	if p := schema.Properties["enabled"]; p.Description != "Whether it runs." || string(p.Default) != "true" {
		t.Errorf("enabled is described as %+v", p)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		"id: a", "{id: a, log: null, tags: x, command: [a, 1], env: {A: 1}, level: easy}", "{id: a, limits: {runs: 10}}",
		"version: '1'", "{id: a, nope: 1}", "{id: a, level: odd}", "{id: a, limits: {runs: 11}}", "id: much-too-long",
	} {
		doc, err := yamlfile.ParseOne("f.yaml", text)
		if err != nil {
			t.Fatal(err)
		}
		if byDecoder, bySchema := doc.Decode(&sample{}), resolved.Validate(
			doc.Value()); (byDecoder == nil) != (bySchema == nil) {
			t.Errorf("%q: the decoder says %v, the schema %v", text, byDecoder, bySchema)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add("id: a\nlimits: &l {runs: 2}\nenv: {<<: *l}\nvalues:\n- !!str 1\n- |\n  text\n- ? k\n  : v\n")
	f.Fuzz(func(t *testing.T, text string) {
		err := yamlfile.Unmarshal("f.yaml", text, &sample{})
		if _, located := errors.AsType[*yamlfile.Error](err); err != nil && !located {
			t.Errorf("an error with no place: %v", err)
		}
	})
}
