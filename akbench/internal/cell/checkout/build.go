package checkout

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// build runs the task's build steps on the tree in root. As in grading, they have no network.
func (st *Start) build(ctx context.Context, tools toolchains, root string) error {
	if len(st.Task.Build) == 0 {
		return nil
	}
	scratch, err := os.MkdirTemp("", "akbench-build-")
	if err != nil {
		return err
	}
	defer workspace.Discard(scratch)
	spec, err := st.offlineSpec(tools, root, scratch)
	if err := errors.Join(err, os.MkdirAll(st.goModules(), 0o755)); err != nil {
		return err
	}
	spec.Env = append(spec.Env, "CI=true")
	for _, step := range st.Task.Build {
		spec.Dir = filepath.Join(root, step.Dir())
		if err := st.mustRun(ctx, spec, step.Run, "sh", "-c", step.Run); errors.Is(err, ErrSetupFailed) {
			return stageError{err, ErrBuildFailed}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Rebuilds returns the build steps whose output the changes may have made stale: all from the first one
// whose folder they touch.
func (st *Start) Rebuilds(changes ...workspace.Diff) []toolchain.Step {
	steps := st.Task.Build
	first := len(steps)
	for _, c := range slices.Concat(changes...) {
		if toolchain.IsTest(c.Path) || path.Ext(c.Path) == ".snap" || isReleaseNote(c.Path) {
			continue
		}
		holds := func(dir string) bool { return dir == "." || strings.HasPrefix(c.Path, dir+"/") }
		at := slices.IndexFunc(steps, func(step toolchain.Step) bool { return holds(step.Dir()) })
		if workDir := st.subdir(); at >= 0 {
			first = min(first, at)
		} else if workDir == "." || !holds(workDir) {
			first = 0 // Any build may read it.
		}
	}
	return steps[first:]
}

func isReleaseNote(name string) bool {
	return strings.HasPrefix(name, ".changeset/") || path.Base(name) == "CHANGELOG.md"
}

// BuildsFor returns what another suite may need built, beyond what the task's own steps have.
func (st *Start) BuildsFor(suite toolchain.Suite) []toolchain.Step {
	steps := st.project().Builds(suite, toolchain.BuildDependencies, st.Paths())
	return slices.DeleteFunc(steps, func(step toolchain.Step) bool { return slices.Contains(st.Task.Build, step) })
}
