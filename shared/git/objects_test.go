package git_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestCommittedKeepsEachAnswerWithItsFile(t *testing.T) {
	clitest.Require(t, "git")
	setup := exec.Command("sh", "-ec",
		`git init -q; mkdir -p sub/dir; cd sub; printf 'blob 1\nx' >'a b'; touch empty dir/f
		git add -A; git commit -qm start; echo edited >'a b'; touch 'new 1'`)
	setup.Dir, setup.Env = t.TempDir(), append(os.Environ(), clitest.GitEnv()...)
	must.OK(t, setup.Run())

	got := git.Committed(t.Context(), setup.Dir+"/sub", "new 1", "dir", "a b", "two\nlines", "empty", "a b")
	want := map[string][]byte{"a b": []byte("blob 1\nx"), "empty": {}, "dir": nil, "new 1": nil, "two\nlines": nil}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
