package exitcode_test

import (
	"testing"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

func TestMisspelledTellsSlipsFromOtherWords(t *testing.T) {
	valid := []string{"globs", "paths", "name", "alwaysApply", "description"}
	for name, want := range map[string]string{
		"globz": "globs", "glbos": "globs", "Path": "paths", "always-apply": "alwaysApply", "discriptoin": "",
		"descriptoinn": "description",
		"date":         "", "tags": "", "title": "", "global": "", "": "",
	} {
		if got, _ := exitcode.Misspelled(name, valid); got != want {
			t.Errorf("%q was taken for %q, want %q", name, got, want)
		}
	}
}
