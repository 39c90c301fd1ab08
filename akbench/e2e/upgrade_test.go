//go:build unix

package e2e

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

// newReleasedBench returns a project as akbench 0.1.0 left it, with half of each of two experiments run.
// The runs of plain were regraded once, and screening changed a diff of screened.
func newReleasedBench(t *testing.T) *bench {
	t.Helper()
	clitest.Require(t, "bwrap")
	b := &bench{t: t, dir: t.TempDir(), env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}}
	must.OK(t, os.CopyFS(b.dir, os.DirFS("testdata/released")))
	db := must.Value(sql.Open("sqlite", filepath.Join(b.dir, "data", "akbench.sqlite")))
	must.Value(db.Exec(b.read("history.sql")))
	must.OK(t, db.Close())
	b.run(0, "init", "--no-examples")
	return b
}

func TestAReleasedHistoryVerifiesAndResumes(t *testing.T) {
	t.Parallel()
	b := newReleasedBench(t)
	b.run(0, "history", "verify")
	if out := b.run(0, "experiment", "compare", "plain"); !strings.Contains(out, "Earlier grading rules decided 2 runs") {
		t.Errorf("before it is resumed:\n%s", out)
	}

	b.run(0, "experiment", "resume", "plain")
	var listed struct{ Runs []history.Summary }
	b.json(&listed, 0, "history", "runs", "plain")
	for i, run := range listed.Runs {
		if run.GradingRules != record.GradingRules || run.Regraded != (i < 2) ||
			run.Passed() != (run.AgentID == "script") {
			t.Errorf("run %d is %+v", i, run)
		}
	}
	var result analysis.Result
	b.json(&result, 0, "experiment", "compare", "plain", "--fail-on", "worse")
	if result.Scored != 4 || strings.Contains(strings.Join(result.Warnings, " "), "Earlier") {
		t.Errorf("once it is resumed: %+v", result)
	}
	b.run(0, "history", "verify")
}

func TestEarlierRunsAreRegradedBeforeWorkersGetTheRest(t *testing.T) {
	t.Parallel()
	b, url := newReleasedBench(t), pgtest.URL(t)
	b.run(0, "history", "copy", "--to", url)
	b.env = append(b.env, urlVariable+url)
	b.run(0, "experiment", "resume", "plain", "--distributed", "--detach")
	var listed struct{ Runs []history.Summary }
	b.json(&listed, 0, "history", "runs", "plain")
	if r := listed.Runs; len(r) != 2 || r[0].GradingRules != record.GradingRules ||
		r[1].GradingRules != record.GradingRules {
		t.Errorf("the runs are %+v", r)
	}
	b.run(0, "history", "verify")
}

func TestARunThatCannotBeRegradedCountsAsUnknown(t *testing.T) {
	t.Parallel()
	b := newReleasedBench(t)
	out, err := b.command("experiment", "resume", "screened").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "keeps its verdict by earlier grading rules: screening") {
		t.Errorf("%v\n%s", err, out)
	}
	var result analysis.Result
	// Two tasks are too few for a verdict, however that run would be graded.
	b.json(&result, 0, "experiment", "compare", "screened", "--fail-on", "worse")
	wantText(t, result.Comparisons[0].Reason, "whether the runs of other grading rules pass or fail")
	wantText(t, strings.Join(result.Warnings, " "), "Earlier grading rules decided 1 run")
}

const tasksWithAndWithoutCode = `
-- datasets/_sources/notes/README --
-- datasets/new_feature/answer/task.yaml --
id: answer
version: "1"
description: Write done.
task:
  category: new_feature
  difficulty: easy
  repository: {source: datasets/_sources/notes}
  solution: {patch: solution.patch}
  evaluator: diff_evaluator
-- datasets/new_feature/answer/solution.patch --
--- /dev/null
+++ b/done
@@ -0,0 +1 @@
+done
-- datasets/new_feature/file/task.yaml --
id: file
version: "1"
description: Write a file.
task:
  category: new_feature
  difficulty: easy
  repository: {source: datasets/_sources/notes}
  evaluator: command_evaluator
  evaluator_inputs: {command_evaluator: {command: test -f done}}
-- descriptors/agents/doer.yaml --
{id: doer, version: "1", agent: {adapter: command, command: [sh, -c, 'echo done >done']}}
-- configs/experiments/both.yaml --
{id: both, version: "1", experiment: {agent: {id: doer}, execution_policy: {repetitions: 1}}}
`

func TestOnlyTasksThatTheRulesJudgeDifferentlyAreRegraded(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	b := newBench(t, "--no-examples")
	b.write(tasksWithAndWithoutCode)
	b.run(0, "experiment", "run", "both", "--store")

	// The second rules are made to have failed both runs, so that grading one again shows.
	store := must.Value(history.Open(t.Context(), history.Options{URL: "sqlite:///data/akbench.sqlite", Root: b.dir}))
	var listed struct{ Runs []history.Summary }
	b.json(&listed, 0, "history", "runs", "both")
	for _, summary := range listed.Runs {
		run := must.Value(store.Runs.Get(t.Context(), summary.UID))
		failed := history.Regrade{TaskDigest: summary.TaskDigest, GradingRules: 2, Evaluation: *run.Evaluation}
		failed.Evaluation.Verdict = record.VerdictFailed
		must.OK(t, store.Runs.AddRegrade(t.Context(), run, failed))
	}
	must.OK(t, store.Close())

	wantText(t, b.run(0, "experiment", "regrade", "both"), "Regraded 1 run; 0 kept", "Kept 1 run of tasks")
	b.json(&listed, 0, "history", "runs", "both")
	for _, run := range listed.Runs {
		if run.GradingRules != record.GradingRules || (*run.Verdict == record.VerdictFailed) != (run.TaskUID == "answer@1") {
			t.Errorf("the run is %+v", run)
		}
	}
	b.run(0, "history", "verify")
}
