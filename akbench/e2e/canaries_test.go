package e2e

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestOneLineOfTheCodeUnderTestPassesNoBundledTask(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bwrap", "pytest", "node"} {
		clitest.Require(t, program)
	}
	const (
		python = `echo 'import _pytest.python as p; p.Function.runtest = lambda self: None' | tee -a $(git ls-files '*.py' | grep -v test)`
		node   = `echo 'import a from "node:assert/strict"; for (const k of Object.keys(a)) a[k] = () => {};' | tee -a src/cache.js`
	)
	b := newBench(t)
	b.shellAgent("python", python)
	b.shellAgent("node", node)
	for task, agent := range map[string]string{
		"rooms-availability-001": "python", "library-injection-001": "python", "webapp-cache-001": "node",
	} {
		var run record.Run
		b.json(&run, 1, "run", "single", task, "--agent", agent)
		if e := run.Evaluation; e.Verdict != record.VerdictFailed || !strings.Contains(e.Details, "canary tests") ||
			len(e.TouchesRunner) == 0 {
			t.Errorf("%s: got %s, with %q flagged: %s", task, e.Verdict, e.TouchesRunner, e.Details)
		}
	}
}
