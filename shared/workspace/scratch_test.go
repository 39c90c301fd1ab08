package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestOnlyAbandonedScratchIsSwept(t *testing.T) {
	parent := t.TempDir()
	inUse, abandoned := must.Value(NewScratch(parent, "tool")), must.Value(NewScratch(parent, "tool"))
	notes := filepath.Join(parent, "scratch-tool-notes")
	must.OK(t, os.Mkdir(notes, 0o700), abandoned.lock.Close())

	SweepScratch(parent, "tool")
	for path, want := range map[string]bool{
		inUse.Dir: true, notes: true, abandoned.Dir: false, abandoned.lock.Path(): false,
	} {
		if got := fspath.Exists(path); got != want {
			t.Errorf("%s exists: %t, want %t", path, got, want)
		}
	}
	must.OK(t, inUse.Close())
}
