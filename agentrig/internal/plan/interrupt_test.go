//go:build unix

package plan_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/importer"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// A command stages what agentrig's command of that name does.
type command func(context.Context, *plan.Plan) error

func initCommand(ctx context.Context, p *plan.Plan) error {
	_, err := install.Init(ctx, p, install.InitOptions{})
	return err
}

func importCommand(ctx context.Context, p *plan.Plan) error {
	if _, err := importer.Stage(ctx, p, importer.Options{}); err != nil {
		return err
	}
	_, err := compile.Stage(ctx, p, compile.Options{})
	return err
}

func forcedCompile(ctx context.Context, p *plan.Plan) error {
	_, err := compile.Stage(ctx, p, compile.Options{Force: true})
	return err
}

func updateCommand(ctx context.Context, p *plan.Plan) error {
	_, err := install.Update(ctx, p, install.UpdateOptions{TakeTemplate: []string{".agentrig/PRINCIPLES.md"}})
	return err
}

func fixCommand(_ context.Context, p *plan.Plan) error {
	_, err := install.Fix(p)
	return err
}

func noCommand(context.Context, *plan.Plan) error { return nil }

func (c command) run(t *testing.T, dir string) error {
	t.Helper()
	p, err := plan.OpenLocked(t.Context(), dir, func() {})
	if err != nil {
		return err
	}
	defer p.Close()
	must.OK(t, c(t.Context(), p))
	return p.Apply(t.Context())
}

// runFailing fails the operations for whose number, from 1, fails is true. It returns how many were tried.
func (c command) runFailing(t *testing.T, dir string, fails func(n int) bool) (int, error) {
	t.Helper()
	var count atomic.Int64
	plan.Faults.Store(dir, func() error {
		if fails(int(count.Add(1))) {
			return syscall.EIO
		}
		return nil
	})
	defer plan.Faults.Delete(dir)
	err := c.run(t, dir)
	return int(count.Load()), err
}

// killAt lets no operation from the nth on take place, as after a kill. It reports whether the run got that far.
func (c command) killAt(t *testing.T, dir string, n int) bool {
	t.Helper()
	tried, _ := c.runFailing(t, dir, func(i int) bool { return i >= n })
	return tried >= n
}

// An entry is a file, a folder or, with its target as its text, a link.
type entry struct {
	Mode fs.FileMode
	Text string
}

// A tree is all of a repository but .git, by path.
type tree map[string]entry

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

func readTree(t *testing.T, dir string) tree {
	t.Helper()
	files, disk := tree{}, os.DirFS(dir)
	must.OK(t, fs.WalkDir(disk, ".", func(name string, found fs.DirEntry, err error) error {
		must.OK(t, err)
		if name == ".git" {
			return fs.SkipDir
		}
		info, err := found.Info()
		must.OK(t, err)
		text, _ := fs.ReadLink(disk, name)
		if info.Mode().IsRegular() {
			data, err := fs.ReadFile(disk, name)
			must.OK(t, err)
			text = timestamp.ReplaceAllString(string(data), "2026-01-01T00:00:00.000Z")
		}
		files[name] = entry{info.Mode(), text}
		return nil
	}))
	delete(files, ".")
	return files
}

// restore makes dir hold the tree, touching only what differs.
func (files tree) restore(t *testing.T, dir string) {
	t.Helper()
	present := readTree(t, dir)
	for name, e := range present {
		if files[name] != e && fspath.Taken(filepath.Join(dir, name)) {
			must.OK(t, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch e, file := files[name], filepath.Join(dir, name); {
		case fspath.Taken(file):
		case e.Mode.IsDir():
			must.OK(t, os.Mkdir(file, e.Mode.Perm()))
		case e.Mode.IsRegular():
			must.OK(t, os.WriteFile(file, []byte(e.Text), e.Mode))
		default:
			must.OK(t, os.Symlink(e.Text, file))
		}
	}
}

func (files tree) expect(t *testing.T, dir, when string) {
	t.Helper()
	if got := readTree(t, dir); !maps.Equal(files, got) {
		t.Fatalf("%s (-want +got):\n%s", when, cmp.Diff(files, got))
	}
}

func add(t *testing.T, dir, name, text string) {
	t.Helper()
	file := filepath.Join(dir, name)
	must.OK(t, os.MkdirAll(filepath.Dir(file), 0o777))
	before, _ := os.ReadFile(file)
	must.OK(t, os.WriteFile(file, append(before, text...), 0o666))
}

func replace(t *testing.T, dir, name, old, text string) {
	t.Helper()
	before, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil || !strings.Contains(string(before), old) {
		t.Fatalf("%s lacks %q: %v", name, old, err)
	}
	must.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.Replace(string(before), old, text, 1)), 0o666))
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := exec.Command(clitest.Require(t, "git"), append([]string{"-C", dir}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return string(out)
}

// livedIn returns a repository in which people have written for several agents, and agentrig has not run.
func livedIn(t *testing.T, suffix string) string {
	t.Helper()
	dir := filepath.Join(fspath.Real(t.TempDir()), "repo"+suffix)
	for name, text := range map[string]string{
		"AGENTS.md":                      "# Shop\n\nPrices are in cents.\n\nNever round twice.\n",
		"CLAUDE.md":                      "Run the linter first.\n",
		".clinerules":                    "Keep functions short.\n",
		".claude/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Deploy the shop\n---\nTag, then push.\n",
		".claude/skills/deploy/run.sh":   "#!/bin/sh\n",
		".cursor/rules/go.mdc":           "---\nglobs: *.go\n---\nWrap errors.\n",
		".cursor/mcp.json":               `{"mcpServers": {"docs": {"command": "docs-server"}}}`,
		"api/CLAUDE.md":                  "Version every route.\n",
	} {
		add(t, dir, name, text)
	}
	must.OK(t, os.Chmod(filepath.Join(dir, ".claude/skills/deploy/run.sh"), 0o755))
	must.OK(t, os.Mkdir(filepath.Join(dir, ".codex"), 0o777))
	must.OK(t, os.Symlink("../.claude/skills", filepath.Join(dir, ".codex/skills")))
	git(t, dir, "init", "--quiet", "--template=")
	return dir
}

// editCompiled changes the compiled files in ways that only import can take in.
func editCompiled(t *testing.T, dir string) {
	t.Helper()
	must.OK(t, command(importCommand).run(t, dir))
	replace(t, dir, "GEMINI.md", "Never round twice.\n", "")
	replace(t, dir, "CLAUDE.md", "# Shop\n", "# Shop\n\nAsk before a migration.\n")
	add(t, dir, ".cursorrules", "Name tests after behaviour.\n")
}

func installed(then func(t *testing.T, dir string)) func(*testing.T, string) {
	return func(t *testing.T, dir string) {
		t.Helper()
		must.OK(t, command(initCommand).run(t, dir))
		then(t, dir)
	}
}

var situations = map[string]struct {
	command command
	setUp   func(t *testing.T, dir string)
	suffix  string
}{
	"init":                {command: initCommand},
	"import":              {command: importCommand, setUp: editCompiled},
	"import across disks": {command: importCommand, setUp: editCompiled, suffix: plan.MountedSuffix},
	"compile": {command: forcedCompile, setUp: func(t *testing.T, dir string) {
		editCompiled(t, dir)
		must.OK(t, os.RemoveAll(filepath.Join(dir, ".agents/skills")))
		add(t, dir, ".agents/rules/sql.md", "---\nglobs: '*.sql'\n---\nName every index.\n")
	}},
	"update": {command: updateCommand, setUp: installed(func(t *testing.T, dir string) {
		add(t, dir, ".agentrig/PRINCIPLES.md", "Ours.\n")
		add(t, dir, "AGENTS.md", "\nShip on Tuesdays.\n")
	})},
	"fix": {command: fixCommand, setUp: installed(func(t *testing.T, dir string) {
		add(t, dir, ".agentrig/agents/reviewer.yml", "notes: [\n")
		add(t, dir, ".agentrig/agents/developer.yml", "notes: a: b\n")
	})},
	"uninstall": {command: install.Uninstall, setUp: installed(func(t *testing.T, dir string) {
		add(t, dir, ".agentrig/PRINCIPLES.md", "Ours.\n")
	})},
}

// stride is 1 but for the commands that write or remove all the templates, one much like the next.
func stride(operations int) int {
	if clitest.Exhaustive() || operations < 100 {
		return 1
	}
	return 7
}

func TestEveryOperationMayFail(t *testing.T) {
	clitest.Slow(t, "it repeats each command for every write")
	t.Parallel()
	for name, s := range situations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := livedIn(t, s.suffix)
			if s.setUp != nil {
				s.setUp(t, dir)
			}
			before := readTree(t, dir)
			operations, err := s.command.runFailing(t, dir, func(int) bool { return false })
			must.OK(t, err)
			after := readTree(t, dir)
			if maps.Equal(before, after) {
				t.Fatal("the command has nothing to do")
			}
			for n := 1; n <= operations; n += stride(operations) {
				before.restore(t, dir)
				_, err := s.command.runFailing(t, dir, func(i int) bool { return i == n })
				if err != nil && !fspath.Taken(filepath.Join(dir, plan.PendingDir)) {
					before.expect(t, dir, fmt.Sprintf("after operation %d failed", n))
				} else {
					must.OK(t, s.command.run(t, dir))
					after.expectFiles(t, dir, fmt.Sprintf("after operation %d failed, and a rerun", n))
					before.restore(t, dir)
				}
				s.command.killAt(t, dir, n)
				must.OK(t, s.command.run(t, dir))
				after.expect(t, dir, fmt.Sprintf("after a kill at operation %d, and a rerun", n))
			}
		})
	}
}

// expectFiles is expect, but for empty folders: one that cannot be removed fails no run.
func (files tree) expectFiles(t *testing.T, dir, when string) {
	t.Helper()
	want := maps.Clone(files)
	for name, e := range readTree(t, dir) {
		if e.Mode.IsDir() {
			want[name] = e
		}
	}
	want.expect(t, dir, when)
}

// killOnce kills a command as soon as a file holds a text.
func (c command) killOnce(t *testing.T, dir, name, text string) {
	t.Helper()
	_, err := c.runFailing(t, dir, func(int) bool {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		return strings.Contains(string(data), text)
	})
	if err == nil {
		t.Fatalf("%s never held %q", name, text)
	}
}

func TestTheRerunMayBeKilledToo(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]string{"finishing": "README.md", "undoing": "GEMINI.md"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := livedIn(t, "")
			editCompiled(t, dir)
			command(importCommand).killOnce(t, dir, "CLAUDE.md", "Name tests")
			add(t, dir, edit, "\nWritten meanwhile.\n")
			killed := readTree(t, dir)
			must.OK(t, command(noCommand).run(t, dir))
			want := readTree(t, dir)
			for n, reached := 1, true; reached; n++ {
				killed.restore(t, dir)
				reached = command(noCommand).killAt(t, dir, n)
				must.OK(t, command(noCommand).run(t, dir))
				want.expect(t, dir, fmt.Sprintf("after a second kill at operation %d", n))
			}
		})
	}
}

func TestEditsAfterAKillAreKept(t *testing.T) {
	t.Parallel()
	dir := livedIn(t, "")
	before := readTree(t, dir)
	edits := map[string]string{"AGENTS.md": "Edit one.", "CLAUDE.md": "Edit two.", ".cursor/rules/go.mdc": "Edit three."}
	texts := slices.AppendSeq([]string{"Never round twice.", "Run the linter first.", "Keep functions short.",
		"Tag, then push.",
		"Wrap errors.", "docs-server", "Version every route."}, maps.Values(edits))
	for n, reached := 1, true; reached; n++ {
		before.restore(t, dir)
		reached = command(importCommand).killAt(t, dir, n)
		for name, line := range edits {
			add(t, dir, name, "\n"+line+"\n")
		}
		must.OK(t, command(importCommand).run(t, dir))
		var sources strings.Builder
		for name, e := range readTree(t, dir) {
			if strings.HasPrefix(name, ".agents/") || name == ".mcp.json" || filepath.Base(name) == "AGENTS.md" {
				sources.WriteString(e.Text)
			}
		}
		for _, text := range texts {
			if !strings.Contains(sources.String(), text) {
				t.Fatalf("after a kill at operation %d, the sources lack %q:\n%s", n, text, &sources)
			}
		}
	}
}

func TestAnEditToAFileNotYetReachedCountsAsMadeBefore(t *testing.T) {
	t.Parallel()
	dir := livedIn(t, "")
	editCompiled(t, dir)
	before := readTree(t, dir)
	edit := func() { replace(t, dir, ".github/copilot-instructions.md", "cents", "pence") }
	edit()
	must.OK(t, command(importCommand).run(t, dir))
	want := readTree(t, dir)

	before.restore(t, dir)
	command(importCommand).killOnce(t, dir, "AGENTS.md", "Ask before a migration.")
	edit()
	must.OK(t, command(importCommand).run(t, dir))
	want.expect(t, dir, "after the rerun")
}

func TestAKilledRunThatGitHasClearedAwayIsNotFinished(t *testing.T) {
	t.Parallel()
	dir := livedIn(t, "")
	git(t, dir, "add", "--all")
	before := readTree(t, dir)
	command(initCommand).killOnce(t, dir, ".agents/skills/deploy/SKILL.md", "Tag")
	git(t, dir, "restore", ".")
	git(t, dir, "clean", "-fd")
	must.OK(t, command(noCommand).run(t, dir))
	before.expect(t, dir, "after the next run")
}

func TestGitNeverSeesWhatIsPending(t *testing.T) {
	t.Parallel()
	dir := livedIn(t, "")
	add(t, dir, ".gitignore", "/private\n")
	add(t, dir, "private", "old secret")
	add(t, dir, ".agentrig/local/.gitignore", "*\n")
	add(t, dir, ".agentrig/local/state.json", "{}")
	write := command(func(_ context.Context, p *plan.Plan) error {
		must.OK(t, state.RemoveLocal(p))
		return p.WriteText(plan.Change{Path: "private", Keep: plan.Archived}, "new secret")
	})
	stageable := func() []string { return strings.Fields(git(t, dir, "ls-files", "--others", "--exclude-standard")) }
	before, public := readTree(t, dir), stageable()
	for n, reached := 1, true; reached; n++ {
		before.restore(t, dir)
		reached = write.killAt(t, dir, n)
		files := readTree(t, dir)
		if pending, ok := files[plan.PendingDir]; ok && pending.Mode.Perm() != 0o700 {
			t.Errorf("the folder has the mode %v", pending.Mode)
		}
		for _, name := range stageable() {
			if !slices.Contains(public, name) {
				t.Errorf("after a kill at operation %d, git would add %s: %q", n, name, files[name].Text)
			}
		}
	}
}

func TestAJournalIsNotTrusted(t *testing.T) {
	t.Parallel()
	const empty = "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	creates := `{"version": %d, "steps": [{"path": %q, "action": "create", "stage": 2, "after": "` + empty + `"}]}`
	for name, c := range map[string]struct {
		version       int
		path, slot    string
		made, refused bool
	}{
		"a sound one":    {version: 1, path: "new", made: true},
		"a newer one":    {version: 2, path: "new", refused: true},
		"a damaged file": {version: 1, path: "new", slot: "torn"},
		"a parent":       {version: 1, path: "../new"},
		"git's folder":   {version: 1, path: ".git/new"},
		"a link":         {version: 1, path: "up/new"},
	} {
		dir := livedIn(t, "")
		must.OK(t, os.Symlink("..", filepath.Join(dir, "up")))
		add(t, dir, plan.PendingDir+"/journal.json", fmt.Sprintf(creates, c.version, c.path))
		add(t, dir, plan.PendingDir+"/0", c.slot)
		err := command(noCommand).run(t, dir)
		if made := fspath.Taken(filepath.Join(dir, c.path)); made != c.made || (err != nil) != c.refused {
			t.Errorf("%s: made the file: %t; error: %v", name, made, err)
		}
	}
}
