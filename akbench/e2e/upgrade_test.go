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

func TestARunThatCannotBeRegradedStopsTheGate(t *testing.T) {
	t.Parallel()
	b := newReleasedBench(t)
	out, err := b.command("experiment", "resume", "screened").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "keeps its verdict by earlier grading rules: screening") {
		t.Errorf("%v\n%s", err, out)
	}
	var result analysis.Result
	b.json(&result, 1, "experiment", "compare", "screened", "--fail-on", "worse")
	if success := result.Comparisons[0]; success.Verdict != analysis.Unverified {
		t.Errorf("success is %+v", success)
	}
}
