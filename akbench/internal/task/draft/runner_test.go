package draft_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// describe drafts the task of a folder, and gives its working folder, setup and test command.
func describe(t *testing.T, archive, command string) string {
	files, err := txtar.FS(txtar.Parse([]byte("-- README --\n" + archive)))
	dir := t.TempDir()
	if err != nil || os.CopyFS(dir, files) != nil {
		t.Fatal("cannot write the sample", err)
	}
	repo, err := draft.Folders(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	change, err := repo.Folder(t.Context(), dir, dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	d, err := change.Draft("Do it.", draft.Options{TestCommand: command})
	if err != nil {
		return exitcode.Describe(err).Code
	}
	run := strings.Join(d.EvaluatorInputs[d.Evaluators[0]].Command, " ")
	run = strings.Replace(run, strings.Join(testrun.PytestOptions, " "), "OPTIONS", 1)
	return d.Repository.Subdir + " | " + strings.Join(d.Commands(), "; ") + " | " + run
}

func TestRunnersAreDetected(t *testing.T) {
	for _, c := range []struct{ archive, command, want string }{
		{
			"-- svc/go.mod --\n-- svc/a_test.go --\n-- svc/db/db_test.go --\n-- svc/db/testdata/x/go.mod --\n", "",
			"svc |  | go test . ./db",
		},
		{
			"-- tests/test_a.py --\n-- tests/conftest.py --\n-- pyproject.toml --\n[tool.ruff]\n", "",
			" |  | python3 -m pytest OPTIONS tests/test_a.py",
		},
		{
			"-- test_a.py --\n-- requirements.txt --\n-- pyproject.toml --\n[project.optional-dependencies]\n" +
				"test = ['x']\n", "",
			` | pip install --quiet -e .\[test] -r requirements.txt pytest | python3 -m pytest OPTIONS test_a.py`,
		},
		{
			"-- web/a.test.ts --\n-- web/package-lock.json --\n-- web/package.json --\n" +
				`{"devDependencies": {"vitest": "1"}}`, "",
			"web | npm ci --no-audit --no-fund | vitest run --reporter=junit --outputFile={report} a.test.ts",
		},
		{
			"-- a.spec.js --\n-- package.json --\n" + `{"devDependencies": {"jest": "1"}}`, "",
			" | " + toolchain.NpmInstall +
				" | jest --ci --json --outputFile={report} --maxWorkers=2 --runTestsByPath a.spec.js",
		},
		{"-- a.spec.js --\n-- package.json --\n" + `{"devDependencies": {"ava": "1"}}`, "", "unknown_runner"},
		{"-- a_spec.rb --\n", "", "unknown_runner"},
		{"-- a_spec.rb --\n", "rspec {tests} -o {report}", " |  | rspec a_spec.rb -o {report}"},
		{"-- a b_spec.rb --\n", "CI=1 rspec {tests} > {report}", " |  | sh -c CI=1 rspec 'a b_spec.rb' > {report}"},
		{"-- test_a.py --\n", "pytest -x", " |  | pytest -x OPTIONS test_a.py"},
		{"-- main.py --\n", "", "no_tests"},
	} {
		if got := describe(t, c.archive, c.command); got != c.want {
			t.Errorf("%q with %q\n got %s\nwant %s", c.archive, c.command, got, c.want)
		}
	}
}
