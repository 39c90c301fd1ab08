package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/task/mine"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// makeRepo runs a script in a new git repository, where "save MESSAGE" commits everything.
func makeRepo(t *testing.T, script string) string {
	t.Helper()
	clitest.Require(t, "bwrap")
	dir := filepath.Join(t.TempDir(), "calc")
	cmd := exec.Command("sh", "-ec",
		`git init -q -b main "$0"; cd "$0"; save() { git add -A; git commit -qm "$1"; }`+"\n"+script, dir)
	cmd.Env = append(os.Environ(), clitest.GitEnv()...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return dir
}

// emptyBench is a folder that is no project yet.
func emptyBench(t *testing.T) *bench {
	return &bench{t: t, dir: t.TempDir(), env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}}
}

func promptOf(t *testing.T, o mine.Outcome) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(o.Dir, "description.md"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestMinedGoTaskIsFairAndSolvable(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "go")
	repo := makeRepo(t, `printf 'module calc\n\ngo 1.21\n' >go.mod; echo 'package calc' >calc.go; save start
cat >div.go <<'END'
package calc
import "errors"
func Divide(a, b int) (int, error) {
	if b == 0 { return 0, errors.New("division by nothing") }
	return a / b, nil
}
END
cat >div_test.go <<'END'
package calc
import "testing"
func TestDivide(t *testing.T) {
	t.Run("zero", func(t *testing.T) { if _, err := Divide(1, 0); err.Error() != "division by nothing" { t.Fail() } })
}
END
save "Divide integers, refusing zero (#7)

Follows $(git rev-parse --short HEAD)."`)
	digest := func() string {
		d, err := manifest.Tree(os.DirFS(repo), nil)
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	before, b := digest(), emptyBench(t)
	var report mine.Report
	b.json(&report, 0, "dataset", "mine", repo)

	want := "Implement the change that is described below.\n\nDivide integers, refusing zero\n\nFollows [removed].\n\n" +
		"## Names that the tests use\n\nIn `div.go`:\n\n- `func Divide(a, b int) (int, error)`\n\n" +
		"## Texts that the tests expect\n\n```text\ndivision by nothing\n```\n"
	if d := cmp.Diff(want, promptOf(t, report.Tasks[0])); d != "" {
		t.Error(d)
	}
	b.run(0, "run", "single", report.Tasks[0].ID, "--agent", "reference")
	b.run(1, "run", "single", report.Tasks[0].ID, "--agent", "noop")
	if digest() != before {
		t.Error("the repository was written to")
	}
}

func TestMinedNodeTestTaskIsSolvable(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "node")
	repo := makeRepo(t,
		`echo '{"type": "module", "scripts": {"test": "node --test"}}' >package.json; echo 'export const zero = 0' >calc.js; save start
echo 'export function double(n) { return 2 * n }' >>calc.js
mkdir test; cat >test/calc.test.js <<'END'
import assert from 'node:assert'
import { describe, it } from 'node:test'
import * as calc from '../calc.js'
describe('calc', () => {
  it('has zero', () => assert.equal(calc.zero, 0))
  it('doubles', () => assert.equal(calc.double(2), 4))
})
END
save 'Let callers get twice a number'`)
	b := emptyBench(t)
	var report mine.Report
	b.json(&report, 0, "dataset", "mine", repo)
	if prompt := promptOf(t, report.Tasks[0]); !strings.Contains(prompt, "`export function double(n)`") {
		t.Errorf("the prompt does not name the new function:\n%s", prompt)
	}
	b.wantSaying(0, "run single --agent reference "+report.Tasks[0].ID, "2 required tests passed")
	b.wantSaying(1, "run single --agent noop "+report.Tasks[0].ID, "1 of 2 required tests passed")
}

// shellHistory has a commit for each reason. Its tests are shell scripts, and quick.
const shellHistory = `mkdir tests; echo true >tests/old
echo 'for f in tests/*; do sh $f && echo "<testcase name=\"$(basename $f)\"/>" || echo "<testcase name=\"$(basename $f)\"><failure/></testcase>"; done' >run
save start
feature() { echo "feature $1 is present" >>code; echo "grep -q 'feature $1' code # $1" >tests/$1; }
feature first; save 'Support the first greeting'; git tag v1
echo more >>code; save 'Change the code alone'
echo true >tests/alone; save 'Write a test alone'
feature vague; save 'fix stuff'
feature quoted; save 'Append "feature quoted is present" there'
echo more >>code; echo true >tests/easy; save 'Reword something without effect'
git checkout -qb side; feature second; save 'Fix the second greeting somehow

Fixes #2'; git checkout -q main; git merge -q --no-ff side -m Merge
echo more >>code; echo 'false # broken' >tests/broken; save 'Promise something that never works'
git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub; feature module; git add code tests; git commit -qm 'Vendor another repository here'`

var shellTests = []string{"--test-command", "sh run >{report}"}

func mineArgs(repo string, flags ...string) []string {
	return append(append([]string{"dataset", "mine", repo}, shellTests...), flags...)
}

func TestMineCountsRejectionsAndResumes(t *testing.T) {
	t.Parallel()
	repo, b := makeRepo(t, shellHistory), emptyBench(t)
	var first, second, third mine.Report
	if b.json(&first, 0, mineArgs(repo, "--limit", "1")...); len(first.Tasks) != 1 ||
		!strings.Contains(first.Tasks[0].Subject, "second") {
		t.Fatalf("with --limit 1, got %+v", first.Tasks)
	}

	b.json(&second, 0, mineArgs(repo)...)
	want := map[mine.Reason]int{
		mine.Submodule: 1, mine.SolutionFails: 1, mine.Merge: 1, mine.PassesBefore: 1, mine.MessageHasPatch: 1,
		mine.VagueMessage: 1, mine.NoCode: 1, mine.NoTests: 1, mine.NoParent: 1,
	}
	if d := cmp.Diff(want, second.Rejections); d != "" {
		t.Error(d)
	}
	if len(second.Tasks) != 2 || !second.Tasks[0].Earlier || second.Tasks[1].Earlier || !second.Rejected[1].Earlier {
		t.Fatalf("the search did not go on where it stopped: %+v", second)
	}
	b.run(0, "dataset", "validate", "--verify")

	if err := os.RemoveAll(second.Tasks[1].Dir); err != nil {
		t.Fatal(err)
	}
	if b.json(&third, 0, mineArgs(repo)...); third.Rejections[mine.Deleted] != 1 {
		t.Errorf("a deleted task came back: %+v", third.Tasks)
	}
	if out := b.run(0, mineArgs("file://"+repo, "--fresh", "--path", "tests/first")...); !strings.Contains(out,
		"1 task from 1 commit") {
		t.Errorf("with --fresh and --path, got %s", out)
	}
	if out := b.run(1, mineArgs(repo, "--since", "HEAD~2")...); !strings.Contains(out, "0 tasks from 2 commits") {
		t.Errorf("with --since, got %s", out)
	}
}

func TestTheProjectThatMiningMakesIsHealthy(t *testing.T) {
	t.Parallel()
	b := emptyBench(t)
	b.run(0, "dataset", "mine", makeRepo(t, namedTests+`save start; echo new >code; echo 'grep -q new code' >tests/new
save 'Bring the greeting up to date'`), "--test-command", "sh run {tests} >{report}")
	b.run(0, "doctor")
}

func TestMineGivesUpOnASetupThatNeverWorks(t *testing.T) {
	t.Parallel()
	repo := makeRepo(t,
		`mkdir tests; for n in 1 2 3 4 5 6 7; do echo $n | tee code >tests/t; save "Count upwards until step$n"; done`)
	b := emptyBench(t)
	b.env = append(b.env, "GOMAXPROCS=1")
	var report mine.Report
	if b.json(&report, 1, mineArgs(repo, "--setup", "false")...); !report.GaveUp ||
		report.Rejections[mine.SetupFailed] != 5 {
		t.Errorf("got %+v", report)
	}
}

func TestMineLeavesOutFlakyTests(t *testing.T) {
	t.Parallel()
	repo := makeRepo(t, `mkdir tests; echo 'sh tests/new' >run; echo 0 >code; save start
echo 1 >code; echo 'grep -q 1 code && echo "<testcase name=\"$(od -N8 -An -tx8 /dev/urandom)\"/>"' >tests/new; save 'Raise the number by one'`)
	var report mine.Report
	if emptyBench(t).json(&report, 1, mineArgs(repo)...); report.Rejections[mine.Flaky] != 1 {
		t.Errorf("got %+v", report)
	}
}

// namedTests runs the shell scripts that it is given, as a runner that takes files does.
const namedTests = `mkdir tests; echo old >code; echo true >kept; echo '. ./kept' >tests/kept
echo 'for f; do sh $f && echo "<testcase name=\"[$f]\"/>" || echo "<testcase name=\"[$f]\"><failure/></testcase>"; done' >run
`

func TestMinedTaskIsGuardedByTheWholeSuite(t *testing.T) {
	t.Parallel()
	const change = "save start; echo new >code; echo 'grep -q new code' >tests/new; save 'Bring the greeting up to date'"
	mined := func(b *bench, status int, script string) (report mine.Report) {
		b.json(&report, status, "dataset", "mine", makeRepo(t, script), "--test-command", "sh run {tests} >{report}")
		return report
	}
	b := newBench(t, "--no-examples")
	b.shellAgent("careless", "echo new >code; rm kept tests/kept")
	id := mined(b, 0, namedTests+change).Tasks[0].ID
	b.run(0, "run", "single", id, "--agent", "reference")
	b.wantSaying(1, "run single --agent careless "+id, "regression")

	if got := mined(emptyBench(t), 1,
		namedTests+"sed -i '1i test $1 = tests/new || exit 3' run; "+change); got.Rejections[mine.SuiteFails] != 1 {
		t.Errorf("with a suite that cannot run, got %+v", got)
	}
}

func TestATestThatPassesOnlyAloneIsProvenAlone(t *testing.T) {
	t.Parallel()
	var report mine.Report
	emptyBench(t).json(&report, 0, "dataset", "mine", makeRepo(t, namedTests+`echo 'touch mark' >kept; save start
echo new >code; echo 'grep -q new code && test ! -e mark' >tests/new; save 'Bring the greeting up to date'`),
		"--test-command", "sh run {tests} >{report}")
	if len(report.Tasks) != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestMineDropsNoFlakyTestThatTheCommitFixes(t *testing.T) {
	t.Parallel()
	// Unconfined, the second test can leave a mark beside its copy, and fail only the first time.
	repo := makeRepo(t, namedTests+`echo true | tee tests/one >tests/two; save start; echo new >code
echo 'grep -q new code' >tests/one; echo 'grep -q new code && { test -e ../mark || ! touch ../mark; }' >tests/two; save 'Bring the greeting up to date'`)
	var report mine.Report
	emptyBench(t).json(&report, 1, "dataset", "mine", repo, "--no-sandbox", "--test-command", "sh run {tests} >{report}")
	if report.Rejections[mine.Flaky] != 1 || !strings.Contains(report.Rejected[0].Detail, "tests/two") {
		t.Errorf("got %+v", report)
	}
}

func TestMineReadsLinkedIssues(t *testing.T) {
	t.Parallel()
	repo, b, bin := makeRepo(t, shellHistory+
		"\ngit remote add origin https://user:secret@github.com/example/calc.git"), emptyBench(t), t.TempDir()
	gh := `#!/bin/sh
[ "$*" = "api repos/example/calc/issues/2" ] && printf %s '{"title": "It is absent", "body": "Users miss the second feature.\r\nSee #3"}'`
	if err := os.WriteFile(filepath.Join(bin, "gh"), []byte(gh), 0o755); err != nil {
		t.Fatal(err)
	}
	b.env = append(b.env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	var report mine.Report
	b.json(&report, 0, mineArgs(repo, "--limit", "1")...)
	if got := promptOf(t, report.Tasks[0]); !strings.HasSuffix(got, "It is absent\n\nUsers miss the second feature.\n") {
		t.Errorf("got %q", got)
	}
	if shown := b.run(0, "dataset", "show", report.Tasks[0].ID, "--json"); strings.Contains(shown, "secret") {
		t.Errorf("the task keeps the remote's password: %s", shown)
	}
}

func TestMineLetsAnAgentWriteThePrompt(t *testing.T) {
	t.Parallel()
	repo, b := makeRepo(t, shellHistory), newBench(t, "--no-examples")
	b.shellAgent("broken", "exit 1")
	b.shellAgent("writer", "grep -q 'feature vague' && echo Make the {model} greeting show up.")
	b.run(1, mineArgs(repo, "--path", "tests/vague", "--describe-with", "broken")...)
	var report mine.Report
	b.json(&report, 0, mineArgs(repo, "--path", "tests/vague", "--describe-with", "writer", "--model", "vague")...)
	if got := promptOf(t, report.Tasks[0]); got != "Make the vague greeting show up.\n" {
		t.Errorf("got %q", got)
	}
	if shown := b.run(0, "dataset", "show", report.Tasks[0].ID, "--json"); !strings.Contains(shown,
		`"prompt_by": "writer"`) {
		t.Errorf("the task does not say who wrote its prompt: %s", shown)
	}
}

func TestMineRefusesBadInput(t *testing.T) {
	t.Parallel()
	repo := makeRepo(t, shellHistory+"\ngit clone -q --depth 1 file://$PWD ../shallow")
	for want, test := range map[string]struct {
		status int
		args   []string
	}{
		"empty_repository": {1, mineArgs(makeRepo(t, ""))},
		"not_a_repository": {1, mineArgs(t.TempDir())},
		"no revision":      {2, mineArgs(repo, "--since", "yesteryear")},
		"no commit":        {2, mineArgs(repo, "--path", "../outside")},
	} {
		b := emptyBench(t)
		out := b.run(test.status, append(test.args, "--json")...)
		if left, _ := os.ReadDir(b.dir); !strings.Contains(out, want) || len(left) > 0 {
			t.Errorf("got %s and the files %v, want %q and none", out, left, want)
		}
	}
	if out := emptyBench(t).run(1, mineArgs(repo+"/../shallow")...); !strings.Contains(out, "--unshallow") {
		t.Errorf("a shallow clone gave %s", out)
	}
	if out := emptyBench(t).
		run(1, append(mineArgs(repo+"/../shallow"), "--json")...); !strings.Contains(out, `"no_tasks"`) {
		t.Errorf("a search that found nothing gave %s", out)
	}
	inside := emptyBench(t)
	inside.dir = repo
	inside.run(1, mineArgs(".")...)
	if _, err := os.Stat(filepath.Join(repo, "descriptors")); !errors.Is(err, os.ErrNotExist) {
		t.Error("a project was made inside the repository")
	}
}
