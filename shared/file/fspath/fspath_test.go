package fspath_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

func TestBelow(t *testing.T) {
	for _, c := range []struct{ dir, path, want string }{
		{"/a", "/a", "."},
		{"/a", "/a/b", "b"},
		{"/a/", "/a/..b", "..b"},
		{"/", "/a", "a"},
		{"/a", "/ab", ""},
		{"/a", "/a/../b", ""},
		{"/a/b", "/a", ""},
		{"/a", "b", ""},
	} {
		if got, ok := fspath.Below(c.dir, c.path); got != c.want || ok != (c.want != "") {
			t.Errorf("Below(%q, %q) = %q, %v, want %q", c.dir, c.path, got, ok, c.want)
		}
	}
}

func TestLinks(t *testing.T) {
	dir := fspath.Real(t.TempDir())
	link, broken := filepath.Join(dir, "link"), filepath.Join(dir, "broken")
	if err := errors.Join(os.Symlink(dir, link), os.Symlink("nowhere", broken)); err != nil {
		t.Fatal(err)
	}
	if !fspath.IsDir(link) || fspath.IsPlainDir(link) || !fspath.IsPlainDir(dir) || fspath.Real(link) != dir {
		t.Error("a link to a folder must lead there, without being one")
	}
	if fspath.Exists(broken) || fspath.Real(broken) != broken {
		t.Error("a broken link must lead nowhere")
	}
}
