package textfile_test

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	for _, saved := range []string{
		"é\nb", "\ufeffé\r\nb", "é\rb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", "\xfe\xff\x00\xe9\x00\n\x00b",
	} {
		if got, err := textfile.Decode("f", []byte(saved)); err != nil || got != "é\nb" {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

func TestOtherEncodingsAreRefusedByLine(t *testing.T) {
	for saved, want := range map[string]string{"a\ncaf\xe9\n": "f:2:", "\ufeff\xe9": "f:1:", "a\x00b\x00": "f:1:"} {
		if _, err := textfile.Decode("f", []byte(saved)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", saved, err, want)
		}
	}
}

func TestLimit(t *testing.T) {
	read := func(size int) error {
		_, err := textfile.ReadAll("f", strings.NewReader(strings.Repeat("x", size)), 1536)
		return err
	}
	if err := read(1536); err != nil {
		t.Error(err)
	}
	if err := read(1537); err == nil || !strings.Contains(err.Error(), "1.5 KiB") {
		t.Errorf("got %v", err)
	}
}
