package checkout

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/attempt"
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
		if _, err := st.store.box.LookPath(name); err != nil && st.Images != nil {
			return ErrMissingToolchain.New("it needs %s in its container: %v", name, err).
				WithHint("add %s to the image, or leave this task out", name)
		} else if err != nil {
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
	return slices.ContainsFunc(st.InstalledBins(st.subdir()), func(bin string) bool {
		return st.Has(bin + "/" + name)
	}) || slices.ContainsFunc(st.tools.pinned, func(path string) bool { return filepath.Base(path) == name })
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
	packages bool     // packageHomes is in use
	pinned   []string // the programs that the repository asks for, where PATH has others first
	env      []string
}

func (t toolchains) usesGo() bool { return slices.Contains(t.programs, "go") }

// detectToolchains looks at the tree through top.
func (st *Start) detectToolchains(ctx context.Context, top toolchain.Project) (toolchains, error) {
	t := toolchains{programs: append([]string{"git"}, st.Task.Tools...)}
	for _, found := range append(top.Toolchains(), top.In(st.subdir()).Toolchains()...) {
		t.programs = append(t.programs, found.Programs...)
	}
	for _, suite := range st.runnableSuites() {
		t.programs = append(t.programs, suite.Toolchain.Programs...)
	}
	commands := st.Task.Commands()
	for _, command := range commands {
		if words := strings.Fields(command); len(words) > 0 {
			t.programs = append(t.programs, words[0])
		}
		if isOptional(command) {
			t.programs = append(t.programs, "npx")
		}
	}
	t.programs = append(t.programs, toolchain.ManagersIn(commands...)...)
	slices.Sort(t.programs)
	t.programs = slices.Compact(t.programs)
	t.packages = len(commands) > 0 && (slices.Contains(t.programs, "cargo") || slices.Contains(t.programs, "java"))
	t.path = st.InstalledBins(st.subdir())
	var err error
	if t.python, err = st.choosePython(ctx); err != nil {
		return t, err
	}
	if st.Images == nil { // An image brings its own.
		if t.pinned, err = st.pinnedPrograms(ctx, top, t); err != nil {
			return t, err
		}
	}
	if at := slices.IndexFunc(t.pinned, func(path string) bool { return filepath.Base(path) == "python3" }); at >= 0 {
		t.python, err = st.store.aliasPython(t.pinned[at])
	}
	t.env = managerSettings(toolchain.ManagersIn(commands...), t.python)
	if t.usesGo() && top.OutsideGoWorkspace(st.subdir()) {
		t.env = append(t.env, "GOWORK=off")
	}
	return t, err
}

// managerSettings keeps what the package managers install within the tree, from where each run gets it.
func managerSettings(managers []string, p python) (env []string) {
	for _, manager := range managers {
		env = append(env, map[string][]string{
			"yarn": {"YARN_NODE_LINKER=node-modules", "YARN_ENABLE_TELEMETRY=0"},
			// A copy's files have new times, which pnpm would take for a reason to install again.
			"pnpm":   {"pnpm_config_verify_deps_before_run=false"},
			"uv":     {"UV_LINK_MODE=copy", "UV_PYTHON_DOWNLOADS=never", "UV_PYTHON=" + p.interpreter},
			"poetry": {"POETRY_VIRTUALENVS_IN_PROJECT=true"},
		}[manager]...)
	}
	return env
}

// subdir is the working folder, as a path from the top.
func (st *Start) subdir() string { return path.Clean(filepath.ToSlash(st.Task.Repository.Subdir)) }

// Confine returns the sandbox for a copy of the start in root, with no network
// and no command yet. The task's toolchains and dependencies work in it.
// scratch is a folder for this run's caches, which is made if it is needed.
func (st *Start) Confine(root, scratch string) (sandbox.Spec, error) {
	spec, err := st.offlineSpec(st.tools, root, scratch)
	spec.Overlay = attempt.OverlayOf(root)
	return spec, err
}

func (st *Start) offlineSpec(tools toolchains, root, scratch string) (sandbox.Spec, error) {
	spec := st.spec(tools, root)
	if tools.packages {
		spec.Env = append(spec.Env, "CARGO_NET_OFFLINE=true")
	}
	if !tools.usesGo() {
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
	addPrograms(&spec, tools.pinned)
	spec.Env = slices.Clone(tools.env)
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
