package workspace_test

import (
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func TestRebaseLeavesSetupOut(t *testing.T) {
	clitest.Require(t, "git")
	for name, test := range map[string]struct{ setup, agent, want string }{
		"neighbouring lines": {"sed -i s/2/setup/ f", "sed -i s/3/agent/ f", "1\n2\nagent\n4\n"},
		"the same line":      {"sed -i -e s/2/setup/ -e s/4/end/ f", "sed -i s/setup/agent/ f", "1\nagent\n3\n4\n"},
		"both insert":        {"echo setup >>f", "echo agent >>f", "1\n2\n3\n4\nagent\n"},
		"no last newline":    {"sed -i /4/d f", "printf agent >>f", "1\n2\n3\nagent"},
		"a mode":             {"chmod +x f", "sed -i s/1/agent/ f", "agent\n2\n3\n4\n"},
		"deleted by setup":   {"rm f", "echo agent >f", "agent\n"},
		"deleted by agent":   {"echo setup >>f", "rm f", ""},
		"binary":             {`printf '\0' >>f`, `printf '\0a' >f`, "\x00a"},
		"undone":             {"sed -i s/2/setup/ f", "seq 4 >f", "1\n2\n3\n4\n"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := t.TempDir()
			mustSh(t, repo, "git init -q; seq 4 >f; git add f; git commit -qm 1")
			base, err := workspace.Build(t.Context(), t.TempDir(), workspace.Recipe{
				Fill:  func(dir string) error { return workspace.Export(t.Context(), repo, "HEAD", dir) },
				Setup: func(dir string) error { _, err := sh(dir, test.setup); return err },
			})
			must.OK(t, err)
			diff, err := base.DiffOf(func(dir string) error { _, err := sh(dir, "echo new >g; "+test.agent); return err })
			must.OK(t, err)
			rebased, err := diff.Rebase(t.Context(), repo, "HEAD")
			must.OK(t, err)
			must.OK(t, workspace.ApplyPatch(t.Context(), repo, rebased.Patch()))
			if got := mustSh(t, repo, "cat g; test ! -x f; test ! -e f || cat f"); got != "new\n"+test.want {
				t.Errorf("got %q, want %q", got, "new\n"+test.want)
			}
		})
	}
}
