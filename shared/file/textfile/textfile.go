// Package textfile reads text as people save it. UTF-8 with or without a BOM,
// UTF-16 with one, and any line ending all give the same string.
package textfile

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Units for size limits.
const (
	KiB = 1 << 10
	MiB = 1 << 20
)

// Decode returns data as UTF-8 with LF line endings. Errors call it name.
func Decode(name string, data []byte) (string, error) {
	if len(data) > 0 && data[0] >= utf8.RuneSelf { // no BOM starts with ASCII, and the transform copies
		var err error
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	if isText(text) {
		return text, nil
	}
	number := 1
	for line := range strings.Lines(text) {
		if !isText(line) {
			break
		}
		number++
	}
	return "", exitcode.New("not_utf8", "%s:%d: this is not UTF-8 text", name, number).WithHint("save the file as UTF-8")
}

// isText refuses NUL, which is valid UTF-8 but means binary data or UTF-16 without its BOM.
func isText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

// Size spells a number of bytes for people: "512 B", "1.5 KiB", "16 MiB".
func Size(bytes int64) string {
	value, units := float64(bytes), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for value >= KiB && len(units) > 1 {
		value, units = value/KiB, units[1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + " " + units[0]
}
