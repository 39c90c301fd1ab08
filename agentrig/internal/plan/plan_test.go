package plan

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func planWith(t *testing.T, name string) (*Plan, string) {
	t.Helper()
	dir := t.TempDir()
	must.OK(t, os.WriteFile(filepath.Join(dir, name), []byte("old"), 0o600))
	p, err := Open(dir)
	must.OK(t, err)
	return p, filepath.Join(dir, name)
}

func TestAFileSavedMeanwhileIsNotOverwritten(t *testing.T) {
	for _, name := range []string{"there", "new"} {
		p, path := planWith(t, "there")
		must.OK(t, p.WriteText(Change{Path: name}, "ours"))
		path = filepath.Join(filepath.Dir(path), name)
		must.OK(t, os.WriteFile(path, []byte("theirs"), 0o600))
		err := p.Apply(t.Context())
		if data, _ := os.ReadFile(path); err == nil || exitcode.Describe(err).Code != "changed_meanwhile" ||
			string(data) != "theirs" {
			t.Errorf("%s: %v, and the file holds %q", name, err, data)
		}
	}
}

func TestAPrivateFileAndItsBackupStayPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	p, path := planWith(t, "f")
	must.OK(t, p.WriteText(Change{Path: "f", Keep: Beside}, "new"))
	must.OK(t, p.Apply(t.Context()))
	for _, name := range []string{path, path + ".bak"} {
		info, err := os.Stat(name)
		must.OK(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has the mode %v", name, info.Mode())
		}
	}
}

func TestAFileGivesWayToAFolder(t *testing.T) {
	p, path := planWith(t, "f")
	must.OK(t, p.Remove(Change{Path: "f"}))
	must.OK(t, p.WriteText(Change{Path: "f/inner"}, "new"))
	must.OK(t, p.Apply(t.Context()))
	if data, _ := os.ReadFile(filepath.Join(path, "inner")); string(data) != "new" {
		t.Errorf("got %q", data)
	}
}

func TestNothingIsStagedOutsideTheWorkingTree(t *testing.T) {
	p, _ := planWith(t, "f")
	for _, name := range []string{"../f", "a/../../f", ".git/config", "sub/.GIT/hooks/x"} {
		if err := p.WriteText(Change{Path: name}, "x"); !errors.Is(err, ErrOutside) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestAFilePastTheLimitIsRefusedUnread(t *testing.T) {
	p, path := planWith(t, "f")
	must.OK(t, os.Truncate(path, 1<<32))
	if _, err := p.Read("f"); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %v", err)
	}
}
