package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/git"
)

func TestReadsTheGivenRepositoryInsideAHook(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_DIR", filepath.Join(t.TempDir(), "other"))
	err := errors.Join(git.Run(git.New(t.Context(), dir, "init")), os.WriteFile(filepath.Join(dir, "a b"), nil, 0o666))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := git.Text(git.New(t.Context(), dir, "rev-parse", "--git-dir")); got != ".git" {
		t.Errorf("the repository is %q (%v), want .git", got, err)
	}
	if got, err := git.Records(git.New(t.Context(), dir, "ls-files", "-z", "--others")); !slices.Equal(got,
		[]string{"a b"}) {
		t.Errorf("the files are %q (%v)", got, err)
	}
}

func TestErrorHoldsTheComplaint(t *testing.T) {
	err := git.Run(git.New(t.Context(), t.TempDir(), "no-such-command"))
	if err == nil || !strings.Contains(err.Error(), "is not a git command") {
		t.Errorf("got %v, want git's own words", err)
	}
}
