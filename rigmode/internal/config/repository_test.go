package config

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// Each set-up is a shell script. The prompt comes from top/sub, and git says what the answer is.
func TestTheRepositoryIsTheOneThatGitFinds(t *testing.T) {
	git := clitest.Require(t, "git")
	const commit = "git init -q main && git -C main commit -q --allow-empty -m first && "
	for name, c := range map[string]struct{ script, ceiling, want string }{
		"repository":         {script: "git init -q top", want: "top"},
		"empty .git":         {script: "mkdir top/.git"},
		"empty .git inside":  {script: "git init -q top && mkdir top/sub/.git", want: "top"},
		"pointer to nothing": {script: "echo 'gitdir: gone' > top/.git"},
		"separate folder":    {script: "git init -q --separate-git-dir store top", want: "top"},
		"linked .git":        {script: "git init -q main && ln -s ../main/.git top/.git", want: "top"},
		"second work tree": {
			script: commit + "rm -r top && git -C main worktree add -q ../top && mkdir top/sub", want: "top",
		},
		"ceiling":          {script: "git init -q top", ceiling: "top"},
		"ceiling at start": {script: "git init -q top", ceiling: "top/sub", want: "top"},
		"another's tree":   {script: "git init -q top && chown 4242 top"},
		"another's .git":   {script: "git init -q top && chown 4242 top/.git"},
		"another's store":  {script: "git init -q --separate-git-dir store top && chown 4242 store"},
		"safe.directory": {
			script: `git init -q top && chown -R 4242 top && git config --global safe.directory "$PWD/top"`, want: "top",
		},
	} {
		t.Run(name, func(t *testing.T) {
			base := fspath.Real(t.TempDir())
			if strings.Contains(c.script, "chown") && os.Chown(t.TempDir(), 4242, -1) != nil {
				t.Skip("only root can give a file away")
			}
			t.Setenv("HOME", base)
			t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Join(base, c.ceiling)+string(filepath.ListSeparator)+base)
			for _, pair := range clitest.GitEnv() {
				key, value, _ := strings.Cut(pair, "=")
				t.Setenv(key, value)
			}
			setUp := exec.Command(clitest.Require(t, "sh"), "-c", "mkdir -p top/sub && "+c.script)
			setUp.Dir = base
			if out, err := setUp.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			dir, want := filepath.Join(base, "top", "sub"), filepath.Join(base, cmp.Or(c.want, "top/sub"))
			// It fails where there is none.
			found, _ := exec.Command(git, "-C", dir, "rev-parse", "--show-toplevel").Output()
			if at, err := FindPlace(dir); err != nil || at.Root != want ||
				cmp.Or(strings.TrimSpace(string(found)), dir) != want {
				t.Errorf("root %s (%v), and git says %q; want %s", at.Root, err, found, want)
			}
		})
	}
}
