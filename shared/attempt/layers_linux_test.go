package attempt_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const (
	// The twins a/b and c/b are one object to git, as are the files a/b/c and c/b/c.
	seed = `mkdir -p a/b a/a c/b/ empty; echo 1 >a/b/c; echo 1 >c/b/c; echo 2 >a/a/a; echo 3 >a/c; echo 4 >b; echo 5 >a.txt
echo 6 >c/c; chmod +x c/c; ln -s ../a c/a; echo '*.log' >.gitignore; echo kept >old.log; echo 7 >'a/é "b"'`
	setup = `mkdir -p deps/bin deps/repo a/made; echo "$PWD" >deps/bin/where; echo lib >deps/lib; chmod 444 deps/lib
git init -q deps/repo; mkfifo deps/pipe; echo out >a/made/out`
	// listTree prints all that a command finds in a workspace, apart from its repository and its own path.
	listTree = `find . -path ./.git -prune -o -printf '%p %y %l' \( -type f -printf ' %M ' -exec cat {} \; -o -true \) \
-printf '\n' | sed "s|$PWD|HERE|" | LC_ALL=C sort`
	// listRepository prints all that git knows.
	listRepository = `git status --porcelain --ignored; git ls-files -s; git for-each-ref; git describe; git fsck 2>&1
git cat-file --batch-all-objects --batch-check`
)

// lab holds a base, and a sandbox that can show its layers.
type lab struct {
	box  sandbox.Sandbox
	dir  string
	base *workspace.Base
}

func newLab(t *testing.T) lab {
	t.Helper()
	clitest.Require(t, "bwrap")
	clitest.Require(t, "git")
	l := lab{box: must.Value(host.New(t.Context())), dir: filepath.Join(t.TempDir(), "a:b, c")}
	if err := attempt.CheckLayers(l.box, l.dir, l.dir); err != nil {
		clitest.Missing(t, "overlays, which take bubblewrap 0.11: "+err.Error())
	}
	step := func(script string) func(string) error {
		return func(dir string) error { return exec.Command("sh", "-ec", `cd "$0"; `+script, dir).Run() }
	}
	l.base = must.Value(workspace.Build(t.Context(), filepath.Join(l.dir, "base"),
		workspace.Recipe{Fill: step(seed), Setup: step(setup), Tags: []string{"v1"}}))
	return l
}

// ways returns a full copy and a layer.
func (l lab) ways(withGit bool) [2]string {
	dir := must.Value(os.MkdirTemp(l.dir, "run-"))
	full, layer, fill := filepath.Join(dir, "full"), filepath.Join(dir, "layer"), l.base.Copy
	if withGit {
		fill = l.base.Checkout
	}
	if err := errors.Join(fill(full), l.base.Layer(layer, withGit)); err != nil {
		panic(err)
	}
	return [2]string{full, layer}
}

func (l lab) sh(t *testing.T, dir, script string) string {
	var out strings.Builder
	must.Value(sandbox.Run(t.Context(), l.box, sandbox.Spec{Dir: dir, Overlay: attempt.OverlayOf(dir)},
		sandbox.Command{Args: []string{"sh", "-c", script}, Stdout: &out, Stderr: &out}))
	return out.String()
}

// compare has an agent run the script in each kind of workspace, and then grades its diff in each.
// It returns the diff, and how the two ways differ.
func (l lab) compare(t *testing.T, script string, later workspace.Diff) (workspace.Diff, string) {
	var diffs [2]workspace.Diff
	for i, dir := range l.ways(true) {
		l.sh(t, dir, script)
		diffs[i] = must.Value(l.base.Diff(dir, func(path string) bool { return path == "a/a" }))
	}
	if differs := cmp.Diff(diffs[0], diffs[1]); differs != "" {
		return nil, "diffs (-copy +layer):\n" + differs
	}
	var seen [2]string
	for i, dir := range l.ways(false) {
		fresh := errors.Join(diffs[0].Apply(dir), later.Apply(dir), l.base.MakeRepository(dir))
		seen[i] = fmt.Sprintln(fresh) + l.sh(t, dir, listTree+"\n"+listRepository)
	}
	if differs := cmp.Diff(seen[0], seen[1]); differs != "" || !strings.Contains(seen[0], "refs/tags/v1") {
		return nil, "graded copies (-copy +layer):\n" + differs + "\n" + seen[0]
	}
	return diffs[0], ""
}

// state describes every file of the base's folder.
func (l lab) state() (files []string) {
	_ = filepath.WalkDir(filepath.Join(l.dir, "base"), func(path string, d fs.DirEntry, _ error) error {
		info := must.Value(d.Info())
		files = append(files, fmt.Sprint(path, info.Mode(), info.Size(), info.Sys().(*syscall.Stat_t).Ctim))
		return nil
	})
	return files
}

func summary(diff workspace.Diff) string {
	var words []string
	for _, c := range diff {
		sign := map[[2]bool]string{{false, true}: "+", {true, false}: "-", {true, true}: "~"}
		words = append(words, sign[[2]bool{c.Old != nil, c.New != nil}]+c.Path)
	}
	return strings.Join(words, " ")
}

func TestLayersAndCopiesAgree(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.ways(true)
	before := l.state()
	for script, want := range map[string]string{
		"true":                           "",
		"touch b a/c; cp b x; mv x b":    "",
		"echo 9 >b; rm a.txt":            "-a.txt ~b",
		"chmod +x b; chmod -x c/c":       "~b ~c/c",
		"ln -sfn b c/a; ln -sf a b":      "~b ~c/a",
		"ln b hard; echo x >>hard":       "~b +hard",
		"mv c d":                         "-c/a -c/b/c -c/c +d/a +d/b/c +d/c",
		"git mv c/ d":                    "-c/a -c/b/c -c/c +d/a +d/b/c +d/c",
		"cd c/b; git mv ../../c ../../d": "-c/a -c/b/c -c/c +d/a +d/b/c +d/c",
		"mv c d; mv d c":                 "",
		"rm -r c; mkdir -p c/b; >c/b/d":  "-c/a -c/b/c +c/b/d -c/c",
		"rm -r c; ln -s a c":             "+c -c/a -c/b/c -c/c",
		"rm b; mkdir b; >b/b":            "-b +b/b",
		"rm b; mkfifo b":                 "-b",
		"rm -r a/a a/b deps .git":        "-a/b/c",
		"echo x >a/c; chmod 0 a/c a .":   "~a/c",
		"mkdir __pycache__; >__pycache__/x; >new.log; echo x >deps/lib": "+new.log",
		">a/.gitattributes; echo c >a/.gitignore; mkdir a/n; >a/n/c":    "+a/.gitattributes +a/.gitignore +a/n/c",
		"rm .gitignore; >new.log; git add -A; git commit -m x; git gc":  "-.gitignore +new.log",
	} {
		if diff, differs := l.compare(t, script, nil); differs != "" || summary(diff) != want {
			t.Errorf("%s: got %q, want %q; %s", script, summary(diff), want, differs)
		}
	}
	if changed := cmp.Diff(before, l.state()); changed != "" {
		t.Errorf("the base changed:\n%s", changed)
	}
}

func TestLayersAndCopiesAgreeOnAnyEdits(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	paths := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 3),
		func(parts []string) string { return strings.Join(parts, "/") })
	steps := rapid.Custom(func(t *rapid.T) string {
		return strings.NewReplacer("P", paths.Draw(t, "P"), "Q", paths.Draw(t, "Q")).Replace(rapid.SampledFrom([]string{
			"echo 1 >P", "echo new >>P", "rm -rf P", "mkdir -p P", "mv -T P Q", "cp -rT P Q", "chmod +x P", "touch P",
			"ln -sfnT Q P", "rm -rf P; mkdir P", "rm -rf P; echo 2 >P", "rm -rf P; mkdir -p P/Q; echo 3 >P/Q/a",
		}).Draw(t, "step"))
	})
	changes := rapid.Custom(func(t *rapid.T) workspace.Change {
		files := []*workspace.File{nil, {Mode: workspace.Regular, Data: []byte("1\n")}, {Mode: workspace.Symlink, Data: []byte("c")}}
		return workspace.Change{Path: paths.Draw(t, "path"), New: rapid.SampledFrom(files).Draw(t, "file")}
	})
	// A case starts four sandboxes, so there are fewer than rapid.Check would try.
	first, _ := strconv.Atoi(os.Getenv("RAPID_SEED"))
	for i := range 30 {
		example := first*1000 + i
		script := strings.Join(rapid.SliceOfN(steps, 3, 12).Example(example), "\n")
		later := rapid.SliceOfN(changes, 0, 4).Example(example)
		if _, differs := l.compare(t, script, later); differs != "" {
			t.Fatalf("%s\nthen %s: %s", script, summary(later), differs)
		}
	}
}

func TestGitInALayerReadsNoUnchangedFile(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	// Unlike status, diff-files goes by times and inodes alone.
	got := l.sh(t, l.ways(true)[1], "git diff-files --name-only; echo 9 >b; git status --porcelain")
	if want := " M b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Unlike mv, most programs do not copy a folder that they cannot rename.
func TestLayersRenameFoldersAsCopiesDo(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "perl")
	l := newLab(t)
	const script = `move() { perl -e 'print "$ARGV[1]: ", (rename($ARGV[0], $ARGV[1]) ? "moved" : $!), "\n"' "$@"; }
chmod 750 c; touch -d 2001-02-03 c; exec 3>>c/c; move c d; echo still open >&3; stat -c '%a %y' d
move "$PWD/deps" a/b/deps/; move a/a a/b; move a/made empty; move a a/b/a; move d/a link; move a /tmp/a; move none x
for i in 1 2 3; do (mkdir new$i; move new$i made$i >/dev/null) & done; wait
`
	var seen [2]string
	for i, dir := range l.ways(false) {
		seen[i] = l.sh(t, dir, script+listTree)
	}
	if differs := cmp.Diff(seen[0], seen[1]); differs != "" || !strings.HasPrefix(seen[0], "d: moved\n750 2001") {
		t.Errorf("(-copy +layer):\n%s\n%s", differs, seen[0])
	}
}

func TestLayersRefuseWhatGitRefuses(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	for _, dir := range l.ways(false) {
		must.OK(t, workspace.Diff{{Path: ".gitmodules", New: &workspace.File{Mode: workspace.Symlink, Data: []byte("b")}}}.Apply(dir))
		if err := l.base.MakeRepository(dir); !errors.Is(err, workspace.ErrInvalidPath) {
			t.Errorf("%s: got %v", dir, err)
		}
		must.OK(t, workspace.Remove(dir))
		if left, _ := filepath.Glob(dir + "*"); left != nil {
			t.Errorf("%s is left", left)
		}
	}
}

func TestFirstLayersAtOnceAfterAKill(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	dir := filepath.Join(l.dir, "base")
	leftover := filepath.Join(dir, ".draft-killed")
	must.OK(t, os.MkdirAll(filepath.Join(leftover, ".git"), 0o755))
	var all sync.WaitGroup
	for i := range 3 {
		own := must.Value(workspace.Open(dir)) // as each process has
		all.Go(func() {
			layer := filepath.Join(l.dir, fmt.Sprint(i))
			err := own.Layer(layer, true)
			if got := l.sh(t, layer, "echo mine >>b; git fsck; wc -l <b"); err != nil || got != "2\n" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	all.Wait()
	if _, err := os.Stat(leftover); err == nil {
		t.Error("the killed draft is left")
	}
}
