package workspace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func TestVersionTagsComeFromEarlierCommits(t *testing.T) {
	clitest.Require(t, "git")
	repo := t.TempDir()
	mustSh(t, repo, `git init -q; c() { git commit -q --allow-empty -m "$1"; git tag "$@"; }
c start; c v1.0; c cli-v3.0 -m annotated; c v1.1; c nightly; c v2.0`)
	for ref, want := range map[string]string{"start": "[]", "v1.0": "[v1.0]", "nightly": "[v1.1 cli-v3.0]"} {
		tags, err := workspace.VersionTags(t.Context(), repo, strings.TrimSpace(mustSh(t, repo, "git rev-parse "+ref)))
		if must.OK(t, err); fmt.Sprint(tags) != want {
			t.Errorf("%s: got %v, want %s", ref, tags, want)
		}
	}
}

func TestSetupAndWorkspacesSeeATaggedCommit(t *testing.T) {
	clitest.Require(t, "git")
	const ask = "git describe --dirty; git describe --match 'cli-*'; git rev-list --all --count; git ls-files d; git " +
		"status --porcelain"
	var inSetup string
	base, err := workspace.Build(t.Context(), t.TempDir(), workspace.Recipe{
		Tags:  []string{"v1.1", "cli-v3.0"},
		Fill:  func(dir string) error { _, err := sh(dir, seed); return err },
		Setup: func(dir string) (err error) { inSetup, err = sh(dir, ask+"; git config setup.ran true"); return err },
	})
	must.OK(t, err)
	derived, err := base.Derive(t.Context(), t.TempDir(), func(string) error { return nil })
	must.OK(t, err)
	for _, got := range []string{
		inSetup, mustSh(t, checkout(t, base), ask+"; ! git config setup.ran"), mustSh(t, checkout(t, derived), ask),
	} {
		if want := "v1.1\ncli-v3.0\n1\nd/b\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
