package grade

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/shared/attempt"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// inCopy calls use with a fresh copy of the task to which changes have been applied.
func (e *evaluator) inCopy(changes []workspace.Diff, use func(*testrun.Shell) error) error {
	fresh := attempt.Fresh{
		Copy:   e.start.Copier(e.box, cmp.Or(e.options.Reuse, e.options.Scratch, os.TempDir()), false),
		Subdir: subdir(e.start), Scratch: e.options.Scratch, Reuse: e.options.Reuse,
	}
	if e.start.UsesGit {
		fresh.Commit = e.start.MakeRepository
	}
	return fresh.With(changes, func(root, scratch string) error {
		t, err := e.newShell(root, scratch)
		if err != nil {
			return err
		}
		t.BuildFirst(root, e.start.Rebuilds(changes...))
		return use(t)
	})
}

func (e *evaluator) newShell(root, dir string) (t *testrun.Shell, err error) {
	t = &testrun.Shell{Box: e.box, Dir: dir}
	if t.Spec, err = e.start.Confine(root, dir); err != nil {
		return nil, err
	}
	t.Spec.Limits = e.options.Resources.Limits(e.options.Timeout)
	var pythonPath []string
	for _, entry := range slices.Concat([]string{".", "src"}, e.input.PythonPath) {
		pythonPath = append(pythonPath, filepath.Join(t.Spec.Dir, entry))
	}
	t.Spec.Env = append(t.Spec.Env, "PYTHONPATH="+strings.Join(pythonPath, string(os.PathListSeparator)),
		"CI=true", "NO_COLOR=1",
		// There is no network, and a test that installs something would wait for it for over a minute.
		"npm_config_fetch_retries=0", "PIP_RETRIES=0")
	return t, nil
}

// runTests runs the tests in a fresh copy with the changes applied. A limit
// above 0 shortens the evaluator's.
func (e *evaluator) runTests(
	ctx context.Context, r testrun.Runner, limit time.Duration, changes ...workspace.Diff,
) (*testrun.Result, error) {
	run := new(testrun.Result)
	return run, e.inCopy(changes, func(t *testrun.Shell) error {
		if limit > 0 {
			t.Spec.Limits.Time = min(t.Spec.Limits.Time, limit)
		}
		err := r.Run(ctx, t, e.filesAfter(changes), run)
		run.Log = t.Log.Bytes()
		return err
	})
}

// filesAfter lists the files in the working folder once the changes are applied.
func (e *evaluator) filesAfter(changes []workspace.Diff) []string {
	untouched := e.index().inWorkDir
	present := map[string]bool{}
	for _, c := range slices.Concat(changes...) {
		if name, inside := fromWorkDir(e.start, c.Path); inside {
			present[path.Clean(name)] = c.New != nil
		}
	}
	files := make([]string, 0, len(untouched)+len(present))
	for _, name := range slices.Sorted(maps.Keys(present)) {
		at, found := slices.BinarySearch(untouched, name)
		if files, untouched = append(files, untouched[:at]...), untouched[at:]; found {
			untouched = untouched[1:]
		}
		if present[name] {
			files = append(files, name)
		}
	}
	return append(files, untouched...)
}
