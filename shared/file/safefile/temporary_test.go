package safefile_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func namesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must.OK(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestSweepSparesLivingWriters(t *testing.T) {
	ended := exec.Command(os.Args[0], "-test.list=^$")
	must.OK(t, ended.Run())
	dir := t.TempDir()
	kept := []string{fmt.Sprintf(".rigkit-%d-ab.tmp", os.Getppid()), ".rigkit-notes", "other.tmp"}
	for _, name := range append([]string{
		fmt.Sprintf(".rigkit-%d-ab.tmp", ended.Process.Pid), ".rigkit-0123456789abcdef.tmp",
	}, kept...) {
		must.OK(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	safefile.Sweep(dir)
	if d := cmp.Diff(kept, namesIn(t, dir)); d != "" {
		t.Error(d)
	}
}

func TestUnnamedFileShowsOnlyWhenWhole(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has files without a name")
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "export")
	must.OK(t, os.WriteFile(path, []byte("old"), 0o666))
	must.OK(t, safefile.Swap{Unnamed: true}.Stream(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "new")
		if names := namesIn(t, dir); len(names) != 1 {
			t.Errorf("a kill now would leave %v", names)
		}
		return err
	}))
	if data, err := os.ReadFile(path); string(data) != "new" {
		t.Errorf("got %q, %v", data, err)
	}
}
