package grade

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// A suiteRunner runs a suite of the repository in that suite's folder, and not in the task's.
type suiteRunner struct {
	testrun.Runner
	start *checkout.Start
	suite toolchain.Suite
}

// newSuiteRunner returns nil for a suite, one of all, whose runner is not recognised.
func newSuiteRunner(start *checkout.Start, suite toolchain.Suite, all []toolchain.Suite) testrun.Runner {
	r := suiteRunner{start: start, suite: suite}
	command := testrun.SuiteCommand(suite)
	switch suite.Runner {
	case "":
		return nil
	case toolchain.GoTest:
		r.Runner = testrun.GoTest{}
		return r
	case toolchain.NodeTest, toolchain.Mocha: // Their own search misses files, or enters other packages.
		for _, name := range r.files() {
			if suite.Runner == toolchain.NodeTest || !isTestAid(name) {
				command = append(command, FileArgument(name))
			}
		}
	case toolchain.Pytest:
		for _, other := range all {
			if dir, nested := Below(suite.Dir, other.Dir); nested && other.Dir != suite.Dir &&
				other.Runner == suite.Runner {
				command = append(command, "--ignore="+dir)
			}
		}
	case toolchain.Jest, toolchain.Vitest, toolchain.BunTest, toolchain.CargoTest, toolchain.Surefire:
	}
	r.Runner = testrun.Reporting{Given: command}
	return r
}

// files returns the suite's test files, from its folder.
func (r suiteRunner) files() (files []string) {
	for _, name := range r.suite.Files {
		name, _ = Below(r.suite.Dir, name)
		files = append(files, name)
	}
	return files
}

// Run implements [testrun.Runner].
func (r suiteRunner) Run(ctx context.Context, t *testrun.Shell, _ []string, into *testrun.Result) error {
	up, err := filepath.Rel(subdir(r.start), ".")
	if err != nil {
		return err
	}
	root, workDir := filepath.Join(t.Spec.Dir, up), t.Spec.Dir
	t.Spec.Dir = filepath.Join(root, r.suite.Dir)
	var bins []string
	for _, bin := range r.start.InstalledBins(r.suite.Dir) {
		bins = append(bins, filepath.Join(root, bin))
	}
	t.Spec.Path = append(bins, t.Spec.Path...)
	// The task's own package comes last, for a suite that imports it.
	imports := []string{t.Spec.Dir, filepath.Join(t.Spec.Dir, "src"), workDir, filepath.Join(workDir, "src")}
	t.Spec.Env = slices.Concat(t.Spec.Env, r.suite.Env,
		[]string{"PYTHONPATH=" + strings.Join(imports, string(os.PathListSeparator))})

	err = r.Runner.Run(ctx, t, r.files(), into)
	// Many suites reach their neighbours' sources through an alias, so a build waits until it proves to be needed.
	if err == nil && into.Ended.Exceeded == "" && !into.Ended.OK() {
		if builds := r.start.BuildsFor(r.suite); len(builds) > 0 {
			t.BuildFirst(root, builds)
			*into = testrun.Result{}
			err = r.Runner.Run(ctx, t, r.files(), into)
		}
	}
	if failure, missing := errors.AsType[*sandbox.StartError](err); missing {
		fmt.Fprintln(&t.Log, failure)
		into.Ended, err = sandbox.Result{ExitCode: 127}, nil
	}
	return err
}
