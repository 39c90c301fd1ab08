package scaffold

import (
	"testing"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

func FuzzADraftedValueReadsBack(f *testing.F) {
	for _, text := range []string{"gpt-5.5", "no", "1.10", "a: b", "-", "- \x7f\u0085"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" || !utf8.ValidString(text) {
			return
		}
		draft := "a: " + scalar(text) + "\nb: {c: " + scalar(text) + "}\n"
		doc, err := yamlfile.ParseOne("draft", draft)
		if err != nil || doc.Get("a").Value() != text || doc.Get("b", "c").Value() != text {
			t.Errorf("%q does not read back from %q: %v", text, draft, err)
		}
	})
}
