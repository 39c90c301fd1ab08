//go:build unix

package git

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestOnlyAbandonedScratchIsRemoved(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	inUse, remove, err := newScratch(mergeScratch)
	must.OK(t, err)
	defer remove()
	stays := map[string]bool{
		"agentrig-merge-123": false, "agentrig-git-4": false, "agentrig-merge-notes": true, filepath.Base(inUse): true,
	}
	for name := range stays {
		must.OK(t, os.MkdirAll(filepath.Join(temp, name, "inner"), 0o700))
	}
	RemoveAbandonedScratch()
	for name, want := range stays {
		if got := fspath.Exists(filepath.Join(temp, name)); got != want {
			t.Errorf("%s exists: %t, want %t", name, got, want)
		}
	}
}
