//go:build unix

package safefile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(
		os.Symlink("dotfiles/settings", "link"),
		safefile.Write("link", []byte("one"), 0o600),
		os.Chmod("link", 0o666),
		safefile.Write("link", []byte("two"), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	wantContent(t, "dotfiles/settings", "two")
	if info, err := os.Stat("dotfiles/settings"); err != nil || info.Mode().Perm() != 0o666 {
		t.Errorf("permissions changed: %v, %v", info, err)
	}
	if left, _ := filepath.Glob("dotfiles/.*"); len(left) > 0 {
		t.Errorf("left behind %v", left)
	}
}

func TestBackupsAreNeverOverwritten(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, content := range []string{"one", "two"} {
		if err := safefile.Write("f", []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := safefile.Backup("f"); err != nil {
			t.Fatal(err)
		}
	}
	if err := safefile.Create("f.bak", nil, 0o600); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	wantContent(t, "f.bak", "one")
	wantContent(t, "f.bak.2", "two")
}
