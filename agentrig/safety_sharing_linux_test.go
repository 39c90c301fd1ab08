package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// A rewrite is a command that is about to replace many files of a folder.
type rewrite struct {
	dir, home string
	args      []string
	// midway is a file that it replaces when it is partly done.
	midway string
}

func (r rewrite) command(t *testing.T) *exec.Cmd {
	cmd := agentrig(t, r.dir, r.args...)
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + r.home}
	return cmd
}

func (r rewrite) finish(t *testing.T) {
	if log, err := r.command(t).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, log)
	}
}

// personalCompile returns a function that makes home folders whose sources have changed.
func personalCompile(t *testing.T) func() rewrite {
	return func() rewrite {
		home := t.TempDir()
		must.OK(t, appendTo(filepath.Join(home, ".agentrig/config.yml"), "targets: [claude-code, copilot]\n"),
			os.MkdirAll(filepath.Join(home, ".agents/rules"), 0o777))
		r := rewrite{home, home, []string{"compile", "--global"}, ".claude/rules/r050.md"}
		rewriteRules(t, home, "1")
		r.finish(t)
		rewriteRules(t, home, "2")
		return r
	}
}

// packUpdate returns a function that makes repositories whose pack has moved on.
func packUpdate(t *testing.T) func() rewrite {
	pack := newRepo(t, ruleSources("1"))
	git := func(script string) {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = pack, append(os.Environ(), clitest.GitEnv()...)
		must.OK(t, cmd.Run())
	}
	git("git add .; git commit -qm one; git tag one")
	rewriteRules(t, pack, "2")
	git("git commit -qam two; git tag two")
	return func() rewrite {
		dir := newRepo(t, map[string]string{"AGENTS.md": "Mine.\n"})
		git("git reset -q --hard one")
		mustRun(t, dir, "pack", "add", pack)
		git("git reset -q --hard two")
		return rewrite{dir, t.TempDir(), []string{"pack", "update"}, ".agents/rules/r050.md"}
	}
}

// onAFullDisk runs the command on a copy of its folder that leaves room for a few files, and brings that copy back.
const onAFullDisk = `mount -t tmpfs tmpfs "$0"; cp -a ./. "$0"; here=$PWD; cd /; mount --bind "$0" "$here"; cd "$here"
mount -o remount,size=$(($(df --output=used . | tail -1) + 200))k "$0"
"$@" && exit 1
cd /; umount "$here"; find "$here" -mindepth 1 -delete; cp -a "$0"/. "$here"`

func TestPacksAndPersonalFilesSurviveTrouble(t *testing.T) {
	t.Parallel()
	troubles := map[string]func(*testing.T, rewrite){
		"a kill": func(t *testing.T, r rewrite) { killOnChange(t, r.command(t), filepath.Join(r.dir, r.midway)) },
		"two more at once": func(t *testing.T, r rewrite) {
			var group sync.WaitGroup
			for range 3 {
				group.Go(func() { r.finish(t) })
			}
			group.Wait()
		},
		"a full disk": func(t *testing.T, r rewrite) {
			before, cmd := contents(t, r.dir), r.command(t)
			cmd.Path = clitest.Require(t, "unshare")
			cmd.Args = append([]string{"unshare", "--map-root-user", "--mount", "sh", "-ec", onAFullDisk, t.TempDir()}, cmd.Args...)
			if log, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(log), "no space left") {
				t.Fatalf("%v\n%s", err, log)
			}
			if diff := cmp.Diff(before, contents(t, r.dir)); diff != "" {
				t.Errorf("(-before +after the failure)\n%s", diff)
			}
		},
	}
	records := cmpopts.IgnoreMapEntries(func(name, _ string) bool { return strings.Contains(name, "/records/") })
	for name, setUp := range map[string]func(*testing.T) func() rewrite{"pack": packUpdate, "personal": personalCompile} {
		t.Run(name, func(t *testing.T) {
			next := setUp(t)
			calm := next()
			calm.finish(t)
			for trouble, cause := range troubles {
				r := next()
				cause(t, r)
				r.finish(t)
				if diff := cmp.Diff(contents(t, calm.dir), contents(t, r.dir), records); diff != "" {
					t.Errorf("(-undisturbed +after %s)\n%.2000s", trouble, diff)
				}
			}
		})
	}
}
