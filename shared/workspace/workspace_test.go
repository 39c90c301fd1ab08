package workspace_test

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func sh(dir, script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), clitest.GitEnv()...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = errors.Join(err, errors.New(string(out)))
	}
	return string(out), err
}

func mustSh(t testing.TB, dir, script string) string {
	t.Helper()
	out, err := sh(dir, script)
	must.OK(t, err)
	return out
}

func build(t testing.TB, setup string) *workspace.Base {
	t.Helper()
	clitest.Require(t, "git")
	step := func(script string) func(string) error {
		return func(dir string) error { _, err := sh(dir, script); return err }
	}
	base, err := workspace.Build(t.Context(), t.TempDir(), workspace.Recipe{Fill: step(seed), Setup: step(setup)})
	must.OK(t, err)
	return base
}

func checkout(t testing.TB, base *workspace.Base) string {
	t.Helper()
	dir := t.TempDir()
	must.OK(t, base.Checkout(dir))
	return dir
}

func summary(diff workspace.Diff) string {
	var words []string
	for _, c := range diff {
		switch {
		case c.Old == nil:
			words = append(words, "+"+c.Path)
		case c.New == nil:
			words = append(words, "-"+c.Path)
		default:
			words = append(words, "~"+c.Path)
		}
	}
	return strings.Join(words, " ")
}

const seed = `echo one >a; mkdir d; echo two >d/b; printf 'x\r\n' >crlf; ln -s a link
echo '* text=auto' >.gitattributes; echo '*.log' >.gitignore; echo kept >old.log`

func TestCheckoutIsOneCleanCommit(t *testing.T) {
	base := build(t, "mkdir deps; echo lib >deps/lib")
	got := mustSh(t, checkout(t, base),
		"git fsck --strict; git status --porcelain; git log --all --format=%H; git ls-files old.log deps; cat deps/lib")
	if want := base.Commit() + "\nold.log\nlib\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if again := build(t, ""); again.Commit() != base.Commit() {
		t.Errorf("the same files gave commits %s and %s", base.Commit(), again.Commit())
	}
}

func TestDiffFindsEveryChange(t *testing.T) {
	base := build(t, "mkdir deps; echo lib >deps/lib")
	for name, test := range map[string]struct{ script, want string }{
		"nothing":         {"touch a", ""},
		"committed":       {"echo 1 >>a; git commit -qam edit", "~a"},
		"same size, time": {"cp -p a t; echo uno >a; touch -r t a; rm t", "~a"},
		"deleted":         {"rm -r d", "-d/b"},
		"mode":            {"chmod +x a", "~a"},
		"binary":          {`printf '\0\1\377' >bin; printf '\377' >a`, "~a +bin"},
		"empty":           {": >empty; : >a", "~a +empty"},
		"no last newline": {"printf one >a", "~a"},
		"ignored":         {"echo x >new.log; echo '*' >.gitignore", "~.gitignore +new.log"},
		"hidden from git": {"git update-index --assume-unchanged a; echo 1 >a", "~a"},
		"repository gone": {"rm -rf .git; echo 1 >a", "~a"},
		"git's hooks": {
			"git config core.fsmonitor 'touch ran'; git config filter.x.clean 'touch ran'; echo '* filter=x' " +
				">.gitattributes", "~.gitattributes",
		},
		"inner repository": {"git init -q sub; echo 1 >sub/c", "+sub/c"},
		"links":            {"rm a link; ln -s d/b a; echo file >link", "~a ~link"},
		"folder to link":   {"rm -r d; ln -s .. d", "+d -d/b"},
		"file to folder":   {"rm a; mkdir a; echo 1 >a/x", "-a +a/x"},
		"odd names":        {`echo 1 >'s p'; echo 1 >'q"é'; printf '\0' >'b n'`, `+b n +q"é +s p`},
		"pipe":             {"rm a; mkfifo a fifo", "-a"},
		"unreadable":       {"echo 1 >d/b; chmod 0 d/b d", "~d/b"},
		"caches and setup": {
			"mkdir d/__pycache__ node_modules; touch d/__pycache__/x node_modules/y z.pyc deps/new; rm deps/lib", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := checkout(t, base)
			t.Cleanup(func() { must.OK(t, workspace.Remove(dir)) })
			mustSh(t, dir, test.script)
			diff, err := base.Diff(dir, nil)
			must.OK(t, err)
			if got := summary(diff); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			checkRoundTrip(t, base, diff)
		})
	}
}

// checkRoundTrip applies a diff directly and, through its patch, with git.
func checkRoundTrip(t testing.TB, base *workspace.Base, diff workspace.Diff) {
	t.Helper()
	applied, err := base.DiffOf(diff.Apply)
	must.OK(t, err)
	patched, err := base.DiffOfPatch(t.Context(), diff.Patch())
	if err != nil {
		t.Fatalf("%v\n%s", err, diff.Patch())
	}
	for _, got := range []workspace.Diff{applied, patched} {
		if d := cmp.Diff(diff, got); d != "" {
			t.Fatalf("%s\n%s", d, diff.Patch())
		}
	}
}

func TestGitAppliesAnyPatch(t *testing.T) {
	clitest.Require(t, "git")
	must.OK(t, errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "20")))
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n", "é\r\n", "-- x\n", "@@\n", "z"}), 0,
		60)
	rapid.Check(t, func(r *rapid.T) {
		var sides [2]workspace.Diff
		for i := range sides {
			for name := range strings.FieldsSeq("a b c d e f g h") {
				data := []byte(strings.Join(pieces.Draw(r, name), ""))
				sides[i] = append(sides[i],
					workspace.Change{Path: name, New: &workspace.File{Mode: workspace.Regular, Data: data}})
			}
		}
		base, err := workspace.Build(t.Context(), t.TempDir(), workspace.Recipe{Fill: sides[0].Apply})
		must.OK(t, err)
		diff, err := base.DiffOf(sides[1].Apply)
		must.OK(t, err)
		checkRoundTrip(t, base, diff)
	})
}

func TestChangeCountsLines(t *testing.T) {
	c := workspace.Change{
		Old: &workspace.File{Data: []byte("1\n2\n3\n4\n")}, New: &workspace.File{Data: []byte("1\nb\n3\n4\n5\n")},
	}
	added, removed := c.Lines()
	if d := cmp.Diff([]int{2, 1, 2, 4}, append([]int{added, removed}, c.TouchedLines()...)); d != "" {
		t.Error(d)
	}
}

func TestDiffSkipsWhatItIsTold(t *testing.T) {
	base := build(t, "")
	dir := checkout(t, base)
	mustSh(t, dir, "rm -r d; echo 1 >a; echo 1 >plugin")
	diff, err := base.Diff(dir, func(path string) bool { return path == "d" || path == "plugin" })
	must.OK(t, err)
	if got := summary(diff); got != "~a" {
		t.Errorf("got %q, want only a", got)
	}
}

func TestDiffRefusesHugeFilesUnread(t *testing.T) {
	base := build(t, "")
	dir := checkout(t, base)
	must.OK(t, os.Truncate(filepath.Join(dir, "a"), 1<<40))
	if _, err := base.Diff(dir, nil); !errors.Is(err, workspace.ErrTooLarge) {
		t.Errorf("got %v, want ErrTooLarge", err)
	}
}

func TestApplyStaysInside(t *testing.T) {
	root := t.TempDir()
	mustSh(t, root, "mkdir in out; echo safe >out/f; ln -s ../out in/d; ln -s ../out in/e; ln -s ../out/f in/f")
	in, file := filepath.Join(root, "in"), &workspace.File{Mode: workspace.Regular, Data: []byte("new\n")}
	must.OK(t, workspace.Diff{{Path: "d/f", New: file}, {Path: "e/f"}, {Path: "f", New: file}}.Apply(in))
	if (workspace.Diff{{Path: "../out/f", New: file}}).Apply(in) == nil {
		t.Error("a path outside the workspace was accepted")
	}
	if workspace.ApplyPatch(t.Context(), in, workspace.Diff{{Path: "e/g", New: file}}.Patch()) == nil {
		t.Error("a patch through a link was accepted")
	}
	if got := mustSh(t, root, "ls out; cat out/f in/d/f in/f"); got != "f\nsafe\nnew\nnew\n" {
		t.Errorf("got %q", got)
	}
}

func TestInstalledFilesFollowTheCopy(t *testing.T) {
	dir := checkout(t, build(t, `mkdir env; echo "$PWD/d" >env/editable.pth; ln -s "$PWD/a" env/link`))
	if got, want := mustSh(t, dir, "cat env/editable.pth; readlink env/link"), dir+"/d\n"+dir+"/a\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExportKeepsBytesAndNoHistory(t *testing.T) {
	clitest.Require(t, "git")
	repo, out := t.TempDir(), t.TempDir()
	mustSh(t, repo, `git init -q; echo old >a; chmod +x a; mkdir d; echo b >d/b; ln -s a l
echo 'a export-ignore' >.gitattributes; git add .; git commit -qm 1; echo new >a; git commit -qam 2`)
	must.OK(t, workspace.Export(t.Context(), repo, "HEAD~", out))
	if got := mustSh(t, out, "test -x a; test -L l; test ! -e .git; cat a d/b"); got != "old\nb\n" {
		t.Errorf("got %q", got)
	}
	err := workspace.Export(t.Context(), repo, "missing", t.TempDir())
	if err == nil || !strings.Contains(err.Error(), "missing") {
		t.Errorf("got %v, want an error naming the revision", err)
	}
}

func TestFailedBuildLeavesNothing(t *testing.T) {
	parent := t.TempDir()
	_, err := workspace.Build(t.Context(), filepath.Join(parent, "base"),
		workspace.Recipe{Fill: func(string) error { return bytes.ErrTooLarge }})
	if left, _ := os.ReadDir(parent); !errors.Is(err, bytes.ErrTooLarge) || len(left) > 0 {
		t.Errorf("got %v and left %v", err, left)
	}
}

func TestDamagedBaseIsNotOpened(t *testing.T) {
	dir := t.TempDir()
	_, err := workspace.Build(t.Context(), dir,
		workspace.Recipe{Fill: func(dir string) error { _, err := sh(dir, seed); return err }})
	must.OK(t, errors.Join(err, os.Truncate(filepath.Join(dir, "tree", "a"), 0)))
	if _, err := workspace.Open(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v, want no base", err)
	}
}

func BenchmarkRun(b *testing.B) {
	base, dir := build(b, ""), filepath.Join(b.TempDir(), "run")
	for b.Loop() {
		must.OK(b, base.Checkout(dir))
		_, err := base.Diff(dir, nil)
		must.OK(b, errors.Join(err, workspace.Remove(dir)))
	}
}

func TestOverlayRefusesTooManyFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	add := func(i int) { must.OK(t, os.WriteFile(filepath.Join(dir, strconv.Itoa(i)), nil, 0o666)) }
	for i := range workspace.MaxDiffFiles {
		add(i)
	}
	if diff, err := workspace.Overlay(dir, ""); len(diff) != workspace.MaxDiffFiles {
		t.Errorf("at the limit: %d files, %v", len(diff), err)
	}
	add(-1)
	if _, err := workspace.Overlay(dir, ""); err == nil || !strings.Contains(err.Error(), "20000 files") {
		t.Errorf("past the limit: %v", err)
	}
}
