package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFindNested(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{
		"X", "a/X", "a/b/c/X", "leaf/X", "leaf/other", "d/X/inside", "keep/build/X",
		".hidden/X", "node_modules/m/X", "build/X", "skipped/deep/X", "repo/X", "repo/.git/HEAD", "submodule/X",
		"submodule/.git", ".gitignore",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("/build/\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{"a/X", "a/b/c/X", "d/X", "keep/build/X", "leaf/X"}
	if diff := cmp.Diff(want, FindNested(root, []string{"X"}, []string{"skipped/**"})); diff != "" {
		t.Error(diff)
	}
}
