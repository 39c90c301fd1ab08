package workspace_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func TestAPatchNeedsOnlyItsPartOfTheBase(t *testing.T) {
	clitest.Require(t, "git")
	base, err := workspace.Build(t.Context(), t.TempDir(), workspace.Recipe{Fill: func(dir string) error {
		_, err := sh(dir,
			`mkdir -p src/deep far; ln -s far link; for f in top src/a src/deep/b far/away 'x y' "$(printf 'caf\303\251')"; do echo one >"$f"; done`)
		return err
	}})
	must.OK(t, err)
	const change, addition = "\n@@ -1 +1 @@\n-one\n+two\n", "\n@@ -0,0 +1 @@\n+new\n"
	for name, patch := range map[string]string{
		"a change":             "--- a/src/a\n+++ b/src/a" + change,
		"no prefix":            "--- top\t2030-01-01\n+++ top\t2030-01-02" + change,
		"a space":              "--- a/x y\t\n+++ b/x y\t" + change,
		"a quoted name":        "--- \"a/caf\\303\\251\"\n+++ \"b/caf\\303\\251\"" + change,
		"a rename":             "diff --git a/src/a b/moved\nsimilarity index 100%\nrename from src/a\nrename to moved\n",
		"a mode":               "diff --git a/src/a b/src/a\nold mode 100644\nnew mode 100755\n",
		"a removal":            "--- a/src/deep/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-one\n",
		"an existing file":     "--- /dev/null\n+++ b/top" + addition,
		"in a folder's place":  "--- /dev/null\n+++ b/src" + addition,
		"below a file":         "--- /dev/null\n+++ b/top/new" + addition,
		"below a link":         "--- /dev/null\n+++ b/link/new" + addition,
		"outside of the files": "--- /dev/null\n+++ b/../new" + addition,
	} {
		t.Run(name, func(t *testing.T) {
			want, wantErr := base.DiffOf(func(dir string) error {
				return workspace.ApplyPatch(t.Context(), dir, []byte(patch))
			})
			got, err := base.DiffOfPatch(t.Context(), []byte(patch))
			if diff := cmp.Diff(want, got); diff != "" || (err == nil) != (wantErr == nil) {
				t.Errorf("got the error %v, and on the whole base %v\n%s", err, wantErr, diff)
			}
			if part := base.Around([]byte(patch)).Paths(); slices.Contains(part, "far/away") {
				t.Errorf("it copies %q", part)
			}
		})
	}
}
