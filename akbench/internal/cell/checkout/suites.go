package checkout

import (
	"context"
	"log/slog"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// Suites returns the repository's test suites, if they guard the task. added holds further files, such as hidden tests.
func (st *Start) Suites(added ...workspace.Diff) []toolchain.Suite {
	if st.Base == nil || !st.Task.GuardsWholeSuite() {
		return nil
	}
	files := map[string]bool{}
	for _, name := range st.Paths() {
		files[name] = true
	}
	for _, c := range slices.Concat(added...) {
		if files[c.Path] = true; c.New == nil {
			delete(files, c.Path)
		}
	}
	return st.project().Suites(slices.Sorted(maps.Keys(files)))
}

// runnableSuites returns those of the guarding suites whose runner is recognised.
func (st *Start) runnableSuites() []toolchain.Suite {
	hidden, _ := workspace.Overlay(st.Task.Path(st.Task.HiddenTests), st.subdir()) // There may be none.
	return slices.DeleteFunc(st.Suites(st.Solution, hidden), func(s toolchain.Suite) bool { return s.Runner == "" })
}

func (st *Start) project() toolchain.Project {
	return toolchain.Project{Has: st.Has, Read: func(name string) string {
		file, _ := st.File(name) // Unreadable says as little as empty.
		return string(file.Content())
	}}
}

// InstalledBins returns the folders of programs that the setup made in dir and above, the closest first.
func (st *Start) InstalledBins(dir string) (bins []string) {
	for ; ; dir = path.Dir(dir) {
		for _, bin := range installedBins {
			// Once the setup has run, a folder that it did not make would be the agent's to fill.
			if bin = path.Join(dir, bin); st.Base == nil || st.Has(bin) {
				bins = append(bins, bin)
			}
		}
		if dir == "." {
			return bins
		}
	}
}

// otherGoModules returns the guarding suites whose dependencies are fetched apart from the working folder's.
// It leaves out a module that needs a release of one of own: the downloads serve every task of the
// repository, and that release may hold the answer to an earlier one.
func (st *Start) otherGoModules(own []string) []toolchain.Suite {
	return slices.DeleteFunc(st.runnableSuites(), func(s toolchain.Suite) bool {
		return s.Toolchain != toolchain.Go || s.Dir == st.subdir() || st.project().DownloadsAnyOf(s.Dir, own)
	})
}

// fetchOtherModules lets no failure sink the task, since grading names each suite that cannot run.
func (st *Start) fetchOtherModules(ctx context.Context, spec sandbox.Spec, root string, needs goNeeds) error {
	for _, module := range needs.others {
		within := spec
		within.Dir, within.Env = filepath.Join(root, module.Dir), slices.Concat(spec.Env, module.Env)
		if err := st.fetchModule(ctx, within, module.Dir, needs.imports); err != nil {
			slog.Debug("cannot fetch a module's dependencies", "task", st.Task.UID(), "folder", module.Dir, "error", err)
		}
	}
	return ctx.Err()
}
