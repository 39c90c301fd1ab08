package output

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func FuzzIndentsAsTheLibraryDoes(f *testing.F) {
	for _, document := range []string{`1`, `[]`, `{"a":{},"b":[[],[1.5,null],{"c":"x"}]}`, `["\\","\"",":,[{","\\\"]",""]`} {
		f.Add([]byte(document))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		var compact, want, got bytes.Buffer
		if json.Compact(&compact, document) != nil || json.Indent(&want, compact.Bytes(), "", "  ") != nil {
			t.Skip("it is not JSON")
		}
		if _, err := (indenter{&got}).Write(compact.Bytes()); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want.String(), got.String()); diff != "" {
			t.Error(diff)
		}
	})
}
