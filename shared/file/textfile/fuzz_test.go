package textfile_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfe\xe9\x00\r\x00\n\x00"))
	f.Add([]byte("é\r\r\n𝄞"))
	f.Add([]byte("\xff\xfe\x34\xd8a\x00b"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := textfile.Decode("f", data)
		if err != nil {
			return
		}
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") {
			t.Fatalf("%q gave %q", data, text)
		}
		for _, saved := range []string{
			"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
			must.Value(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String("\ufeff" + text)),
		} {
			if again, err := textfile.Decode("f", []byte(saved)); err != nil || again != text {
				t.Errorf("%q, saved as %q, gave %q, %v", text, saved, again, err)
			}
		}
	})
}
