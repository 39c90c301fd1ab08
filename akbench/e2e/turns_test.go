//go:build unix

package e2e

import (
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

const twoTurns = `
-- datasets/_sources/notes/README --
Notes.
-- datasets/new_feature/talk/solution.patch --
diff --git a/log b/log
new file mode 100644
--- /dev/null
+++ b/log
@@ -0,0 +1,2 @@
+one
+two
-- datasets/new_feature/talk/task.yaml --
id: talk
version: "1"
description: Log one.
task:
  category: new_feature
  difficulty: easy
  repository: {source: datasets/_sources/notes}
  solution: {patch: solution.patch}
  turns: [Now log two.]
  evaluator: command_evaluator
  evaluator_inputs:
    command_evaluator:
      command: [sh, -c, 'test "$(paste -s -d+ log)" = one+two && grep -q "Now log two" "$AKBENCH_TRAJECTORY" ||
        test -s log -a ! -s "$AKBENCH_TRAJECTORY"']
-- descriptors/agents/logger.yaml --
{id: logger, version: "1", agent: {adapter: command, command: [sh, -c, 'grep -o -e one -e two >log']}}
`

func TestAnAgentIsGradedAfterItsLastTurn(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.write(twoTurns)
	wantText(t, b.run(0, "dataset", "show", "talk"), "Turn 2\nNow log two.")
	for agent, status := range map[string]int{"reference": 0, "logger": 0, "noop": 1} {
		b.run(status, "run", "single", "talk", "--agent", agent)
	}

	agenttest.Codex.Require(t)
	b.asVendor(b.useModel(agenttest.Sequence(agenttest.Shell("echo one >log"), agenttest.Say("Logged."),
		agenttest.Shell("echo two >>log"), agenttest.Say("Logged again."))))
	var run record.Run
	b.json(&run, 0, "run", "single", "talk", "--agent", "codex")
	if seen := run.Observations; seen.TokenUsage.Output != 4*agenttest.OutputTokens || *seen.ToolCallCount != 2 {
		t.Errorf("%+v, with %+v", seen, seen.TokenUsage)
	}
}
