package e2e

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/review"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestReviewFindsTheUnfairTaskAndTheEasyOne(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.write(tinyTasks(`-- check.sh --
grep -q solved answer || first='<failure/>'
grep -q 'Solved!' answer || second='<failure message="want Solved!"/>'
echo "<testsuite><testcase classname='t' name='works'>$first</testcase>
  <testcase classname='t' name='wording'>$second</testcase></testsuite>" >"$1"
`, "easy") + `-- datasets/new_feature/unfair/task.yaml --
{id: unfair, version: "1", description: Solve it., task: {category: new_feature, difficulty: easy,
  repository: {source: datasets/_sources/tiny}, evaluator: junit_evaluator, required_tests: ["t::works", "t::wording"],
  evaluator_inputs: {junit_evaluator: {command: "sh check.sh {report}"}}}}
-- descriptors/agents/one.yaml --
{id: one, version: "1", agent: {adapter: command, command: [sh, -c, "echo solved >answer"]}}
-- descriptors/agents/two.yaml --
{id: two, version: "1", agent: {adapter: command, command: [sh, -c, "echo it is solved >answer"]}}
`)
	for _, agent := range []string{"one", "two"} {
		b.run(0, "run", "single", "easy", "-a", agent, "--store")
		b.run(1, "run", "single", "unfair", "-a", agent, "--store")
	}
	shown := b.run(0, "dataset", "review")
	for _, want := range []string{"unfair@1: 2 runs of one", "wording: want Solved!", "easy@1", "2 of 2 reviewed tasks"} {
		if !strings.Contains(shown, want) {
			t.Errorf("%q is missing from:\n%s", want, shown)
		}
	}

	b.write("-- datasets/new_feature/unfair/description.md --\nWrite \"Solved!\" too.\n")
	var report review.Report
	if b.json(&report, 0, "dataset", "review"); len(report.Suspects) != 1 || report.Suspects[0].Reason != review.AllPass ||
		report.TooFewRuns != 1 {
		t.Errorf("after the prompt was corrected: %+v", report)
	}
}
