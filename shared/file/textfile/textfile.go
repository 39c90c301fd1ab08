// Package textfile reads text as people save it. UTF-8 with or without a BOM,
// UTF-16 with one, and any line ending all give the same string.
package textfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Units for size limits.
const (
	KiB = 1 << 10
	MiB = 1 << 20
)

// Decode returns data as UTF-8 with LF line endings. Errors call it name.
func Decode(name string, data []byte) (string, error) {
	text := strings.ReplaceAll(strings.ReplaceAll(afterBOM(data), "\r\n", "\n"), "\r", "\n")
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

// afterBOM reads data as its BOM says. x/text would too, but builds tables at the start of every hook.
func afterBOM(data []byte) string {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return fromUTF16(data[2:], binary.LittleEndian.Uint16)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return fromUTF16(data[2:], binary.BigEndian.Uint16)
	}
	return strings.TrimPrefix(string(data), "\uFEFF")
}

func fromUTF16(data []byte, unit func([]byte) uint16) string {
	units := make([]uint16, 0, len(data)/2+1)
	for ; len(data) > 1; data = data[2:] {
		units = append(units, unit(data))
	}
	if len(data) > 0 {
		units = append(units, utf8.RuneError)
	}
	return string(utf16.Decode(units))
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
