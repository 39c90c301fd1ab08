package install

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

var slips = map[string]string{
	"a:\n\tb: 1\n": "a:\n  b: 1\n",
	"t:\n  - from: a  to: b  trigger: c # why\n  - from: b, to: c\n": "t:\n  - { from: a, to: b, trigger: c } # why\n" +
		"  - { from: b, to: c }\n",
	"tools: [a, b # c\nx: 1\n":                    "tools: [a, b] # c\nx: 1\n",
	"a: \"open\nb: 1\n":                           "a: \"open\"\nb: 1\n",
	"a: 1\nmodel:gpt-5\nb: 1\n":                   "a: 1\nmodel: gpt-5\nb: 1\n",
	"use: this: that\nglob: *.go\n":               "use: \"this: that\"\nglob: \"*.go\"\n",
	"l:\n  a: 1\n   b: 2\n  c: 3\n":               "l:\n  a: 1\n  b: 2\n  c: 3\n",
	"role: a\nmodel: b\nrole: a\n":                "role: a\nmodel: b\n\n",
	"role: a\nrole: b\n":                          "",
	"<<<<<<< a\nx: 1\n=======\nx: 2\n>>>>>>> b\n": "",
}

func TestRepairSyntax(t *testing.T) {
	for text, want := range slips {
		if got, _ := repairSyntax(text); got != want {
			t.Errorf("%q\n%s", text, cmp.Diff(want, got))
		}
	}
}

func TestSetValue(t *testing.T) {
	for text, want := range map[string]string{
		"model: model # model\n":  "model: auto # model\n",
		"model:   'a b'\n":        "model:   auto\n",
		"{model: x, other: x}\n":  "{model: auto, other: x}\n",
		"model:\n  x\nother: x\n": "model:\n  auto\nother: x\n",
	} {
		if got, ok := setYAMLValue(text, "model", "auto"); !ok || got != want {
			t.Errorf("%q became %q, %v", text, got, ok)
		}
	}
}

func FuzzRepairSyntax(f *testing.F) {
	for text := range slips {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		setYAMLValue(text, "model", "auto")
		repaired, done := repairSyntax(text)
		if done == nil {
			return
		}
		if _, err := yamlfile.Parse("", repaired); err != nil {
			t.Fatalf("%q became %q: %v", text, repaired, err)
		}
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < 'a' || r > 'z' }) {
			if !strings.Contains(repaired, word) {
				t.Fatalf("%q is lost from %q", word, repaired)
			}
		}
	})
}
