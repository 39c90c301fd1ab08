package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// largeTask is too large to be copied by default. Its check passes only on a whole, committed tree.
const largeTask = `-- datasets/refactoring/large/task.yaml --
id: large
version: "1"
description: Move the folder.
task:
  category: refactoring
  difficulty: easy
  repository: {source: source, subdir: app}
  setup: ['mkdir deps; cd deps; seq 250 | xargs touch; echo "$PWD" >where']
  evaluator: command_evaluator
  evaluator_inputs: {command_evaluator: {command: [sh, check]}}
-- source/app/check --
set -ex; test ! -e old; test -x new/inner/file; test "$(cat link)" = kept; test "$(cat deps/where)" = "$PWD/deps"
test -e deps/250; test -z "$(git status --porcelain)"
-- source/app/old/inner/file --
moved
-- source/app/gone --
-- source/kept --
kept
`

// moveFolder prints the kind of file system that it works on, and spoils what no diff carries.
const moveFolder = `stat -f -c %T .; mv old new; chmod +x new/inner/file; ln -s ../kept link; rm gone deps/250
echo spoilt >deps/where; mkdir shut; chmod 0 shut`

func newLargeBench(t *testing.T) *bench {
	t.Helper()
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.write(largeTask)
	b.shellAgent("mover", moveFolder)
	return b
}

func TestOverlaysAndCopiesGiveTheSameRun(t *testing.T) {
	t.Parallel()
	b := newLargeBench(t)
	// A bubblewrap older than 0.11 knows no such option.
	old := t.TempDir()
	must.OK(t, os.WriteFile(filepath.Join(old, "bwrap"), fmt.Appendf(nil,
		"#!/bin/sh\ncase $* in *--overlay*) exit 1;; esac\nexec %s \"$@\"\n", clitest.Require(t, "bwrap")), 0o755))
	env, first := b.env, ""
	for _, way := range []struct {
		variable string
		overlay  bool
	}{{"AKBENCH_OVERLAY=", true}, {"AKBENCH_OVERLAY=0", false}, {"PATH=" + old + ":" + os.Getenv("PATH"), false}} {
		b.env = slices.Concat(env, []string{way.variable})
		var run record.Run
		b.json(&run, 0, "run", "single", "large", "--agent", "mover")
		if system := b.artifact(run, record.StdoutFile); way.overlay && !strings.Contains(system, "overlay") {
			clitest.Missing(t, "overlays, which take bubblewrap 0.11")
		}
		if diff := b.artifact(run, record.DiffFile); way.overlay {
			first = diff
		} else if differs := cmp.Diff(first, diff); differs != "" {
			t.Errorf("%s (-overlay +copy):\n%s", way.variable, differs)
		}
	}

	b.env = env
	var kept record.Run
	b.json(&kept, 0, "run", "single", "large", "--agent", "mover", "--keep-workspace")
	must.OK(t, os.Chmod(filepath.Join(kept.WorkspacePath, "app", "shut"), 0o700))
	if _, err := os.Stat(filepath.Join(kept.WorkspacePath, "kept")); err != nil {
		t.Errorf("a kept workspace is not whole: %v", err)
	}
}

// The user is not root, and the first akbench is killed while its agent works.
func TestAKilledRunLeavesItsOverlayToBeSwept(t *testing.T) {
	t.Parallel()
	b := newLargeBench(t)
	b.shellAgent("stuck", moveFolder+"; touch working; sleep 600")
	call := func(agent string) *exec.Cmd { return b.command("run", "single", "large", "--agent", agent, "--json") }
	if os.Geteuid() == 0 {
		const nobody = 65534
		binary, asRoot := filepath.Join(b.dir, "akbench"), call
		must.OK(t, os.Chmod(filepath.Dir(b.dir), 0o755), exec.Command("cp", clitest.Binary(t, "akbench"), binary).Run(),
			exec.Command("chown", "-R", fmt.Sprint(nobody), b.dir).Run())
		call = func(agent string) *exec.Cmd {
			cmd := asRoot(agent)
			cmd.Path, cmd.Env = binary, append(cmd.Env, "PATH=/usr/bin:/bin")
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			return cmd
		}
	}
	workspaces, killed := filepath.Join(b.dir, "data", "workspaces"), call("stuck")
	must.OK(t, killed.Start())
	defer killed.Process.Kill() //nolint:errcheck // It has ended, unless the test failed.
	awaitFile(t, workspaces, "working")
	must.OK(t, killed.Process.Kill())
	_ = killed.Wait() // It was killed.

	out, err := call("mover").Output()
	var run record.Run
	if err != nil || json.Unmarshal(out, &run) != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if !strings.Contains(b.artifact(run, record.StdoutFile), "overlay") {
		clitest.Missing(t, "overlays, which take bubblewrap 0.11")
	}
	if left, _ := filepath.Glob(filepath.Join(workspaces, "*")); left != nil {
		t.Errorf("%s is left", left)
	}
}

func TestAFullDiskSpoilsNoOverlay(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "unshare")
	b := newLargeBench(t)
	b.shellAgent("filler", "cat /dev/zero >../kept")
	// With ever more room, the disk fills at each step of the preparation in turn.
	script := `set -e
		mkdir small; mount -t tmpfs -o size=20m tmpfs small
		export AKBENCH__PATHS__DATA_DIR=small AKBENCH__DOCTOR__MIN_FREE_DISK_MB=10
		run() { "$0" run single large --agent "$1"; }
		"$0" dataset prepare large; cat /dev/zero >small/ballast || true
		for step in $(seq 30); do truncate -s -24k small/ballast; if run mover; then break; fi; done >/dev/null 2>&1
		rm small/ballast; run filler || true; run mover
		find small -name '.draft-*' -o -name '*.rigkit-overlay' | sed 's/^/left: /'`
	cmd := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", script, clitest.Binary(t, "akbench"))
	cmd.Dir, cmd.Env = b.dir, b.env
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "exceeded the disk limit") || strings.Contains(string(out), "left: ") {
		t.Errorf("%v\n%s", err, out)
	}
}
