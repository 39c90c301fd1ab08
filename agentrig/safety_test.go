//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

const manyRules = 150

func ruleSources(version string) map[string]string {
	files := map[string]string{"AGENTS.md": "Version " + version + "\n"}
	for i := range manyRules {
		files[fmt.Sprintf(".agents/rules/r%03d.md", i)] = fmt.Sprintf("---\nglobs: d%d/**\n---\nRule %d, version %s\n",
			i, i, version)
	}
	return files
}

func rewriteRules(t *testing.T, dir, version string) {
	t.Helper()
	for name, text := range ruleSources(version) {
		if name == "AGENTS.md" {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// contents returns every file but git's.
func contents(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(name, ".git/") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// compiledAt returns the files of a repository whose runs all went well.
func compiledAt(t *testing.T, version string) map[string]string {
	t.Helper()
	dir := newRepo(t, ruleSources("1"))
	rewriteRules(t, dir, version)
	mustRun(t, dir, "compile")
	return contents(t, dir)
}

func TestAKilledRunLeavesWholeFilesAndTheNextFinishes(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, ruleSources("1"))
	mustRun(t, dir, "compile")
	// Each round changes the sources again, so the next run meets files that equal neither its old nor its new output.
	for round, trigger := range []string{
		".agentrig/records", ".claude/rules/r000.md", ".claude/rules/r100.md",
		".github/instructions/r050.instructions.md",
	} {
		rewriteRules(t, dir, fmt.Sprint(round+2))
		killOnChange(t, agentrig(t, dir, "compile"), filepath.Join(dir, trigger))
		for name, text := range contents(t, dir) {
			if !strings.HasPrefix(name, ".agentrig-pending/") && !strings.HasSuffix(text, "\n") {
				t.Fatalf("%s is not whole: %q", name, text)
			}
		}
	}
	rewriteRules(t, dir, "last")
	mustRun(t, dir, "compile")
	// How the records are split into files depends on the runs before.
	records := cmpopts.IgnoreMapEntries(func(name, _ string) bool { return strings.HasPrefix(name, ".agentrig/records/") })
	if diff := cmp.Diff(compiledAt(t, "last"), contents(t, dir), records); diff != "" {
		t.Errorf("(-undisturbed +after the kills)\n%s", diff)
	}
}

func TestAKilledInitIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	files := ruleSources("1")
	files["README.md"], files["CLAUDE.md"] = "A shop that sells tea by the gram.\n", "Mine.\n"
	files[".claude/skills/deploy/SKILL.md"] = "---\nname: deploy\ndescription: Deploy\n---\nTag, then push.\n"
	initialised := func(dir string) map[string]string {
		mustRun(t, dir, "init", "--skip-agent")
		mustRun(t, dir, "compile", "--check")
		return contents(t, dir)
	}
	want := initialised(newRepo(t, files))
	for _, trigger := range []string{"AGENTS.md", "CLAUDE.md"} {
		dir := newRepo(t, files)
		killOnChange(t, agentrig(t, dir, "init", "--skip-agent"), filepath.Join(dir, trigger))
		if diff := cmp.Diff(want, initialised(dir)); diff != "" {
			t.Errorf("killed at %s (-undisturbed +rerun)\n%s", trigger, diff)
		}
	}
}

// killOnChange runs a command, and kills it as soon as it has replaced a file.
func killOnChange(t *testing.T, cmd *exec.Cmd, path string) {
	t.Helper()
	before, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			if cmd.ProcessState.Exited() && err != nil {
				t.Fatalf("the run failed before it was killed: %v", err)
			}
			return
		case <-time.After(200 * time.Microsecond):
			if now, err := os.Stat(path); err == nil && !os.SameFile(before, now) {
				_ = cmd.Process.Kill()
			}
		}
	}
}

func TestAFailedWriteLeavesWholeFilesAndTheNextRunFinishes(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("A line that the user wrote.\n", 8000)
	dir := newRepo(t,
		map[string]string{"CLAUDE.md": "Mine.\n", ".cursor/rules/large.mdc": "---\nglobs: *.go\n---\n" + large})
	// A limit on the size of files makes a write fail half-way, as a full disk does.
	limited := exec.Command("sh", "-c", `ulimit -f 128; trap "" XFSZ; exec "$0" init --skip-agent`,
		clitest.Binary(t, "agentrig"))
	limited.Dir = dir
	if log, err := limited.CombinedOutput(); err == nil || !strings.Contains(string(log), "nothing was changed") {
		t.Fatalf("the limited run gave %v\n%s", err, log)
	}
	if files := contents(t, dir); files["CLAUDE.md"] != "Mine.\n" ||
		!strings.HasSuffix(files[".cursor/rules/large.mdc"], large) {
		t.Fatal("the user's files did not survive")
	}
	mustRun(t, dir, "init", "--skip-agent")
	mustRun(t, dir, "compile", "--check")
	if files := contents(t, dir); strings.Count(files["AGENTS.md"], "Mine.") != 1 ||
		!strings.HasSuffix(files[".agents/rules/large.md"], large) {
		t.Error("the second run did not import each text once")
	}
}

func TestRunsAtTheSameTime(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, ruleSources("1"))
	var group sync.WaitGroup
	for range 4 {
		cmd := agentrig(t, dir, "compile")
		group.Go(func() {
			if log, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, log)
			}
		})
	}
	group.Wait()
	if diff := cmp.Diff(compiledAt(t, "1"), contents(t, dir)); diff != "" {
		t.Errorf("(-alone +together)\n%s", diff)
	}
}
