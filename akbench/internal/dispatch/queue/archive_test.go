//go:build unix

package queue

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

func TestArchiveKeepsTheTreeAndNothingElse(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	in := func(name string) string { return filepath.Join(from, name) }
	packed := func() []byte {
		var archive bytes.Buffer
		if err := pack(&archive, []item{{in("bin"), "bin"}, {from, "."}}, func(string, []byte) error {
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		return archive.Bytes()
	}
	if err := errors.Join(
		os.Mkdir(in("bin"), 0o755), os.Mkdir(in(".git"), 0o755),
		os.WriteFile(in(".git/config"), []byte("private"), 0o644),
		os.WriteFile(in("bin/run"), []byte("x"), 0o700), os.WriteFile(in("naïve.txt"), nil, 0o600),
		os.Symlink("bin/run", in("link")),
	); err != nil {
		t.Fatal(err)
	}
	archive := packed()
	if err := errors.Join(unpack(bytes.NewReader(archive), to),
		os.Chtimes(in("bin/run"), time.Unix(1, 0), time.Unix(1, 0))); err != nil {
		t.Fatal(err)
	}
	want, wantErr := manifest.Tree(os.DirFS(from), task.IsCacheOrGit)
	got, gotErr := manifest.Tree(os.DirFS(to), nil)
	if err := errors.Join(wantErr, gotErr); err != nil || got != want {
		t.Errorf("the copy differs from the tree: %v", err)
	}
	if !bytes.Equal(archive, packed()) {
		t.Error("a file's time changed the archive")
	}
}

func TestUnpackStaysInItsFolder(t *testing.T) {
	for _, headers := range [][]tar.Header{
		{{Name: "../escaped"}},
		{{Name: "up", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "up/escaped"}},
	} {
		var archive bytes.Buffer
		writer, outer := tar.NewWriter(&archive), t.TempDir()
		for _, header := range headers {
			if err := writer.WriteHeader(&header); err != nil {
				t.Fatal(err)
			}
		}
		if err := errors.Join(writer.Close(), os.Mkdir(filepath.Join(outer, "inner"), 0o755)); err != nil {
			t.Fatal(err)
		}
		err := unpack(&archive, filepath.Join(outer, "inner"))
		if _, statErr := os.Lstat(filepath.Join(outer, "escaped")); err == nil || statErr == nil {
			t.Errorf("%v was unpacked: %v", headers, err)
		}
	}
}
