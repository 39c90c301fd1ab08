package host_test

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestLimits(t *testing.T) {
	eachKind(t, func(t *testing.T, box sandbox.Sandbox) {
		for script, test := range map[string]struct {
			limits sandbox.Limits
			want   sandbox.Limit
		}{
			"trap '' TERM; sleep 600": {
				sandbox.Limits{Time: 200 * time.Millisecond}, sandbox.TimeLimit,
			},
			"head -c 2000 /dev/zero >f; sleep 600":        {sandbox.Limits{Disk: 1000}, sandbox.DiskLimit},
			"head -c 2000 /dev/zero >f":                   {sandbox.Limits{Disk: 1000}, sandbox.DiskLimit},
			"head -c 1000 /dev/zero >f":                   {sandbox.Limits{Disk: 1000}, ""},
			"dd if=/dev/null of=sparse bs=1 seek=1000000": {sandbox.Limits{Disk: 1000}, ""},
			"yes": {sandbox.Limits{Output: 1000}, sandbox.OutputLimit},
			"(head -c 30000000 /dev/zero; sleep 600) | sort": {sandbox.Limits{Memory: 16 << 20}, sandbox.MemoryLimit},
		} {
			if out, result := shell(t, box, sandbox.Spec{Limits: test.limits}, script); result.Exceeded != test.want ||
				len(out) > 1000 {
				t.Errorf("%q %s after %d bytes, want the %s limit", script, result, len(out), test.want)
			}
		}
	})
	spec := sandbox.Spec{Limits: sandbox.Limits{Memory: 16 << 20}}
	if _, result := shell(t, confined(t), spec,
		"head -c 30000000 /dev/zero >/tmp/f; sleep 600"); result.Exceeded != sandbox.MemoryLimit {
		t.Errorf("filling /tmp %s", result)
	}
}

func TestALimitOnCoresHoldsForOneRun(t *testing.T) {
	eachKind(t, func(t *testing.T, box sandbox.Sandbox) {
		for _, cores := range []int{1, 0, 1000} {
			want := fmt.Sprint(min(cmp.Or(cores, 1000), runtime.NumCPU()))
			if out, _ := shell(t, box, sandbox.Spec{Limits: sandbox.Limits{Cores: cores}},
				"nproc"); strings.TrimSpace(out) != want {
				t.Errorf("with a limit of %d, the run had %q cores, want %s", cores, out, want)
			}
		}
	})
}

func TestAProgramBehindALauncherGetsItsGrace(t *testing.T) {
	eachKind(t, func(t *testing.T, box sandbox.Sandbox) {
		const script = `(trap 'sleep 0.2; : >saved; exit' TERM; yes; while :; do sleep 1; done) & wait`
		spec := sandbox.Spec{Dir: t.TempDir(), Limits: sandbox.Limits{Output: 1000, Grace: time.Minute}}
		_, result := shell(t, box, spec, script)
		if _, err := os.Stat(filepath.Join(spec.Dir, "saved")); err != nil {
			t.Errorf("the command %s, and its child was killed before it could save", result)
		}
	})
}

// daemonScript leaves a daemon, in a session of its own, that holds a lock on
// the file "alive" as long as it lives.
const daemonScript = `exec 9>alive; flock 9; (setsid sleep 600 >/dev/null 2>&1 &); echo started; `

func daemonAlive(dir string) bool {
	return exec.Command("flock", "--nonblock", filepath.Join(dir, "alive"), "true").Run() != nil
}

func TestNoProcessOutlivesItsRun(t *testing.T) {
	clitest.Require(t, "flock")
	eachKind(t, func(t *testing.T, box sandbox.Sandbox) {
		dir := t.TempDir()
		if shell(t, box, sandbox.Spec{Dir: dir}, daemonScript); daemonAlive(dir) {
			t.Error("a daemon outlived a normal exit")
		}
		// Ending a run while its sandbox starts is the racy case.
		for delay := range 20 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(delay*delay)*100*time.Microsecond)
			_, err := sandbox.Run(ctx, box, sandbox.Spec{Dir: dir},
				sandbox.Command{Args: []string{"sh", "-c", daemonScript + "exec sleep 600"}})
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) || daemonAlive(dir) {
				t.Fatalf("cancelling gave %v; daemon alive: %v", err, daemonAlive(dir))
			}
		}
	})
}

func TestNoProcessOutlivesAKilledTool(t *testing.T) {
	clitest.Require(t, "flock")
	eachKind(t, func(t *testing.T, box sandbox.Sandbox) {
		if dir := os.Getenv("VICTIM_DIR"); dir != "" {
			_, err := sandbox.Run(t.Context(), box, sandbox.Spec{Dir: dir},
				sandbox.Command{Args: []string{"sh", "-c", daemonScript + "sleep 600"}, Stdout: os.Stdout})
			t.Fatal(err)
		}
		dir := t.TempDir()
		tool := exec.Command(os.Args[0], "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
		tool.Env = append(os.Environ(), "VICTIM_DIR="+dir, "TMPDIR="+t.TempDir())
		out, err := tool.StdoutPipe()
		must.OK(t, errors.Join(err, tool.Start()))
		if line, _ := bufio.NewReader(out).ReadString('\n'); line != "started\n" || !daemonAlive(dir) {
			t.Errorf("the daemon did not start: %q", line)
		}
		must.OK(t, tool.Process.Kill())
		_ = tool.Wait()
		must.OK(t, exec.Command("flock", "--timeout", "60", filepath.Join(dir, "alive"), "true").Run())
	})
}

func TestKillingTheSupervisorIsTheCommandsFailure(t *testing.T) {
	eachKind(t, func(t *testing.T, box sandbox.Sandbox) {
		if _, result := shell(t, box, sandbox.Spec{},
			"sleep 0.1; kill -KILL $PPID; kill -TERM $PPID; exec sleep 600"); result.OK() {
			t.Errorf("the command %s", result)
		}
	})
}
