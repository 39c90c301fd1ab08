package tomlfile_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
)

func FuzzWithinTheLimitsTheLibraryDecides(f *testing.F) {
	f.Add("a.b = [1, {c = 'd'}]\n[[e]]\nf = 2031-02-03\n")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\ufeff") ||
			strings.Count(text, ".")+strings.Count(text, "[")+strings.Count(text, "{") >= tomlfile.MaxDepth {
			return
		}
		var want, got any
		wantErr, gotErr := toml.Unmarshal([]byte(text), &want), tomlfile.Unmarshal([]byte(text), &got)
		if (wantErr == nil) != (gotErr == nil) || gotErr == nil && fmt.Sprint(want) != fmt.Sprint(got) {
			t.Errorf("got %v, %v; want %v, %v", got, gotErr, want, wantErr)
		}
	})
}
