package checkout

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// ErrMissingToolchain is a task that needs a program which is
// not installed. That says nothing about any agent.
const ErrMissingToolchain exitcode.Kind = "toolchain_missing"

// Require checks that the programs are installed, here or by the task's setup.
func (st *Start) Require(programs ...string) error {
	for _, name := range programs {
		if st.Base != nil && st.provides(name) {
			continue
		}
		if _, err := st.store.box.LookPath(name); err != nil {
			return ErrMissingToolchain.New("it needs %s, which is not installed", name).
				WithHint("install %s and put it on PATH, or leave this task out", name)
		}
	}
	return nil
}

func (st *Start) provides(name string) bool {
	if !filepath.IsAbs(name) && strings.Contains(name, "/") || st.tools.python.provides(name) {
		return true
	}
	return slices.ContainsFunc(installedBins, func(bin string) bool { return st.Has(st.inWorkDir(bin + "/" + name)) })
}

// installedBins are where a setup puts programs.
var installedBins = []string{".venv/bin", "venv/bin", "node_modules/.bin"}

// packageHomes holds the downloads of the package managers that must write
// beside them, and so need a copy for each run.
const packageHomes = ".akbench-packages"

// toolchains is what a task's files and commands show it to need.
type toolchains struct {
	programs []string
	path     []string // from the top of a copy
	python   python
	packages bool // packageHomes is in use
}

func (t toolchains) usesGo() bool { return slices.Contains(t.programs, "go") }

// detectToolchains looks at the tree through has, which takes a path from its top.
func (st *Start) detectToolchains(ctx context.Context, has func(string) bool) (toolchains, error) {
	t := toolchains{programs: append([]string{"git"}, st.Task.Tools...)}
	top := toolchain.Project{Has: has}
	for _, found := range append(top.Toolchains(), top.In(st.inWorkDir(".")).Toolchains()...) {
		t.programs = append(t.programs, found.Programs...)
	}
	for _, suite := range st.runnableSuites() {
		t.programs = append(t.programs, suite.Toolchain.Programs...)
	}
	for _, command := range st.Task.Setup {
		if words := strings.Fields(command); len(words) > 0 {
			t.programs = append(t.programs, words[0])
		}
	}
	slices.Sort(t.programs)
	t.programs = slices.Compact(t.programs)
	t.packages = len(st.Task.Setup) > 0 && (slices.Contains(t.programs, "cargo") || slices.Contains(t.programs, "java"))
	for _, bin := range installedBins {
		// A folder that the setup did not make would be the agent's to fill.
		if bin = st.inWorkDir(bin); st.Base == nil || st.Has(bin) {
			t.path = append(t.path, bin)
		}
	}
	var err error
	t.python, err = st.choosePython(ctx)
	return t, err
}

// inWorkDir turns a path from the working folder into one from the top.
func (st *Start) inWorkDir(name string) string {
	return path.Join(filepath.ToSlash(st.Task.Repository.Subdir), name)
}

// Confine returns the sandbox for a copy of the start in root, with no network
// and no command yet. The task's toolchains and dependencies work in it.
// scratch is a folder for this run's caches, which is made if it is needed.
func (st *Start) Confine(root, scratch string) (sandbox.Spec, error) {
	spec := st.spec(st.tools, root)
	if st.tools.packages {
		spec.Env = append(spec.Env, "CARGO_NET_OFFLINE=true")
	}
	if !st.tools.usesGo() {
		return spec, nil
	}
	spec.Env = append(spec.Env, "GOPROXY=off", "GOMODCACHE="+st.goModules())
	spec.ReadOnly = append(spec.ReadOnly, st.goModules())
	return spec, st.store.linkGoCache(&spec, filepath.Join(scratch, "go-build"))
}

// spec returns what the setup's sandbox and the runs' have in common.
func (st *Start) spec(tools toolchains, root string) sandbox.Spec {
	spec := sandbox.Spec{Dir: st.WorkDir(root), Writable: []string{root}, Tools: slices.Clone(tools.programs)}
	if source, local := st.Task.SourcePath(); local {
		spec.Hide = []string{source}
	}
	for _, dir := range tools.path {
		spec.Path = append(spec.Path, filepath.Join(root, dir))
	}
	tools.python.addTo(&spec)
	if tools.usesGo() {
		spec.Env = append(spec.Env, "GOTOOLCHAIN=local", "GOFLAGS=-modcacherw -buildvcs=false")
	}
	if homes := filepath.Join(root, packageHomes); tools.packages {
		spec.Env = append(spec.Env, "CARGO_HOME="+homes+"/cargo", "GRADLE_USER_HOME="+homes+"/gradle",
			"MAVEN_OPTS=-Dmaven.repo.local="+homes+"/maven")
	}
	return spec
}

// downloads is the folder of the packages fetched for this task's repository.
// Each has its own, since another's dependencies may include this one's future.
func (st *Start) downloads() string {
	return filepath.Join(st.store.dir, "packages", folderName(st.Task.Repository.Source))
}

func existsIn(root string) func(string) bool {
	return func(name string) bool { return fspath.Taken(filepath.Join(root, name)) }
}
