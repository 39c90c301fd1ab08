package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestAnAgentThatFillsTheDiskFails(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "unshare")
	b := newTrial(t, "cat /dev/zero > big", 1)
	script := `set -e
		mkdir small; mount -t tmpfs -o size=20m tmpfs small
		export AKBENCH__PATHS__DATA_DIR=small AKBENCH__DOCTOR__MIN_FREE_DISK_MB=10
		"$0" experiment run trial --store --no-sandbox --concurrency 1
		rm -r data; cp -r small data`
	cmd := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", script, clitest.Binary(t, "akbench"))
	cmd.Dir, cmd.Env = b.dir, b.env
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "10 of 10 cells have a result") {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, run := range b.results() {
		if run.AgentID == "script" && !strings.Contains(b.run(0, "history", "show", run.UID), "exceeded the disk limit") {
			t.Errorf("the run is %+v", run)
		}
	}
}
