package e2e

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/task/mine"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// mineOne mines a repository whose history holds one task.
func (b *bench) mineOne(script string) mine.Outcome {
	b.t.Helper()
	var report mine.Report
	b.json(&report, 0, "dataset", "mine", makeRepo(b.t, script))
	return report.Tasks[0]
}

func TestMinedTaskIsGuardedByASiblingGoModule(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "go")
	b := newBench(t, "--no-examples")
	// The commit also adds to app, whose new test does not compile without that part.
	mined := b.mineOne(`mkdir api app
printf 'module api\ngo 1.21\n' >api/go.mod
printf 'module app\ngo 1.21\nrequire api v0.0.0\nreplace api => ../api\n' >app/go.mod
echo 'package api; const One = 1' >api/one.go; echo 'package api; const Two = 0' >api/two.go
echo 'package app; import ("testing"; "api"); func TestOne(t *testing.T) { _ = api.One }' >app/one_test.go
save start
echo 'package api; const Two = 2' >api/two.go; echo 'package app; const extra = 3' >app/extra.go
echo 'package api; import "testing"; func TestTwo(t *testing.T) { if Two != 2 { t.Fail() } }' >api/two_test.go
echo 'package app; import "testing"; func TestExtra(t *testing.T) { _ = extra }' >app/extra_test.go
save 'Give the second constant its proper value'`)
	const fix = "echo package api\\; const Two = 2 >two.go"
	b.shellAgent("careful", fix)
	b.shellAgent("careless", fix+"; rm one.go ../app/one_test.go")
	b.run(0, "run", "single", mined.ID, "--agent", "careful")
	b.wantSaying(1, "run single --agent careless "+mined.ID, "of the Go tests in app no longer do: app.TestOne")
}

func TestMinedTaskIsGuardedByAnotherLanguage(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "node")
	clitest.Require(t, "pytest")
	b := newBench(t, "--no-examples")
	mined := b.mineOne(`mkdir report site spec; echo 1 >rate; echo 'exports.two = 0' >calc.js
touch report/pyproject.toml spec/rate_spec.rb site/page.test.js
echo '{"devDependencies": {"vitest": "1"}}' >site/package.json
echo 'def test_rate(): assert open("../rate").read() == "1\x0a"' >report/test_rate.py
save start
echo 'exports.two = 2' >calc.js
echo 'require("node:test").test("two", () => require("node:assert").equal(require("./calc").two, 2))' >calc.test.js
save 'Give the second constant its proper value'`)
	gaps := []string{"the Ruby tests at the top guard nothing", "the JavaScript tests in site guard nothing"}
	if len(mined.Unguarded) != len(gaps) {
		t.Fatalf("got %q, want %q", mined.Unguarded, gaps)
	}
	const fix = "echo exports.two = 2 >calc.js"
	b.shellAgent("careful", fix)
	b.shellAgent("careless", fix+"; echo 2 >rate")
	for _, said := range []string{
		strings.Join(mined.Unguarded, "\n"),
		b.run(0, "run", "single", mined.ID, "--agent", "careful"),
		b.run(0, "dataset", "validate", "--verify", mined.ID),
	} {
		if !strings.Contains(said, gaps[0]) || !strings.Contains(said, gaps[1]) {
			t.Errorf("want %q in:\n%s", gaps, said)
		}
	}
	b.wantSaying(1, "run single --agent careless "+mined.ID, "of the Python tests in report no longer do")
}
