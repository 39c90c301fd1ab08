package workspace

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestSnapshotHeedsIgnoreFilesOutsideARepository(t *testing.T) {
	clitest.Require(t, "git")
	root, dir := t.TempDir(), t.TempDir()
	must.OK(t, os.CopyFS(root, fstest.MapFS{
		".gitignore": {Data: []byte(".env\n")}, "src/a.go": {}, "src/.env": {}, "node_modules/m.js": {}, "skipped": {},
	}))
	must.OK(t, Snapshot(t.Context(), root, dir, func(path string) bool { return path == "skipped" }))
	if diff := cmp.Diff([]string{".gitignore", "src/a.go"}, must.Value(ListFiles(t.Context(), dir))); diff != "" {
		t.Error(diff)
	}
}
