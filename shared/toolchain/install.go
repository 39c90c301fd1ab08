package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// NpmInstall installs a package's dependencies where there is no lock file, and makes none.
const NpmInstall = "npm install --no-audit --no-fund --no-package-lock"

// An Install is how a suite gets its dependencies. The zero Install is for a suite that needs none.
type Install struct {
	// Dir is where its commands run, from the top: that of the workspace, if there is one.
	Dir string
	// Shared needs only the project's [Project.Skeleton], and Rest then completes it among the code. Either may be empty.
	Shared, Rest string
	// Whole does the work of both among the code, with the project's own install scripts. It also takes a
	// JavaScript lock file that has fallen behind package.json.
	Whole string
	// HasScripts is set if Whole may do something for the tests that Shared and Rest do not.
	HasScripts bool
	// Program is the package manager, if it has to be on this machine already.
	Program string
}

// InstallOf returns how the dependencies of a suite are installed. files lists the whole repository.
func (p Project) InstallOf(suite Suite, files []string) Install {
	switch suite.Toolchain {
	case Node:
		return p.nodeInstall(p.nodeRoot(suite.Dir), files)
	case Python:
		return p.pythonInstall(suite.Dir)
	case Cargo:
		return Install{Dir: p.cargoRoot(suite.Dir), Shared: "cargo fetch", Whole: "cargo fetch", Program: "cargo"}
	case Maven:
		// Surefire fetches its adapter for a test framework only once it has a test to run.
		const test = "mvn -B -q test -Dmaven.test.failure.ignore=true -Dsurefire.failIfNoSpecifiedTests=false"
		tests := slices.DeleteFunc(slices.Clone(files), func(name string) bool {
			return !IsTest(name) || !strings.Contains("/"+name, "/src/test/") || !below(suite.Dir, name)
		})
		const enough = 2 // for one to be older than the commit
		classes := JavaClasses(slices.Concat(tests[:min(len(tests), enough)], suite.Files[:min(len(suite.Files), 1)]))
		rest := test + " " + shellquote.Join("-Dtest="+strings.Join(slices.Compact(slices.Sorted(slices.Values(classes))), ","))
		return Install{Dir: suite.Dir, Shared: "mvn -B -q test", Rest: rest, Whole: rest, Program: "mvn"}
	}
	return Install{}
}

// MayFetchReleaseOf reports whether installing in dir could fetch the newest release of the package in other,
// since dir names it and has no lock file. Such a release may be later than the project's own code.
func (p Project) MayFetchReleaseOf(dir, other string) bool {
	in := p.In(dir)
	if in.hasAny("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "uv.lock", "poetry.lock", "Cargo.lock") {
		return false
	}
	var declared strings.Builder
	for _, name := range slices.Concat(pythonManifests, pythonSigns, Node.manifests, Cargo.manifests) {
		declared.WriteString(strings.ToLower(in.text(name)))
	}
	names := []string{p.In(other).NodePackage().Name, p.In(other).pyproject().Project.Name, path.Base(other)}
	return dir != other && slices.ContainsFunc(names, func(name string) bool {
		return len(name) > 1 && strings.Contains(declared.String(), strings.ToLower(name))
	})
}

// cargoRoot returns the workspace that the crate in dir belongs to, or else dir.
func (p Project) cargoRoot(dir string) string {
	for above := range upward(dir) {
		if strings.Contains(p.In(above).text("Cargo.toml"), "[workspace") {
			return above
		}
	}
	return dir
}

// JavaClasses returns the simple names of the classes in the files.
func JavaClasses(files []string) (classes []string) {
	for _, name := range files {
		classes = append(classes, strings.TrimSuffix(path.Base(name), path.Ext(name)))
	}
	return classes
}

func (p Project) nodeInstall(root string, files []string) Install {
	top := p.In(root)
	manager := top.nodeManager()
	install := Install{Dir: root}
	switch {
	case !top.NodePackage().HasDependencies() && len(top.workspacePatterns()) == 0:
		return Install{}
	case manager == "npm" && top.HasNpmLock():
		install.Shared, install.Whole = "npm ci --no-audit --no-fund", "npm install --no-audit --no-fund --no-save"
	case manager == "npm":
		install.Shared = NpmInstall
	case !top.hasAny("pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"):
		install.Shared = manager + " install"
		if manager != "bun" { // In CI, pnpm and Yarn would refuse to make one.
			install.Shared = "CI=false " + install.Shared
		}
	case manager == "yarn" && top.hasModernYarn():
		install.Shared, install.Whole = "yarn install --immutable", "yarn install --no-immutable"
	default:
		install.Shared = manager + " install --frozen-lockfile"
		install.Whole = manager + " install " +
			map[string]string{"pnpm": "--no-frozen-lockfile", "yarn": "--pure-lockfile", "bun": "--no-save"}[manager]
	}
	if install.Whole == "" {
		install.Whole = install.Shared
	}
	for _, dir := range p.workspaceMembers(root, files) {
		for _, name := range installScripts {
			script := p.In(dir).NodePackage().Scripts[name]
			install.HasScripts = install.HasScripts || script != "" && !onlyPatches(script) && !onlySetsUpGit(script)
		}
		// All but npm copy a folder that is named with file:, so they need its code.
		if text := p.In(dir).text("package.json"); strings.Contains(text, `"injected"`) ||
			manager != "npm" && strings.Count(text, `"file:`) > strings.Count(text, `.tgz"`) {
			install.Shared = ""
		}
	}
	return install
}

// installScripts are a package's own scripts that installing its dependencies runs.
var installScripts = []string{
	"preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare", "pnpm:devPreinstall",
}

func onlyPatches(script string) bool { return strings.TrimPrefix(script, "npx ") == "patch-package" }

func onlySetsUpGit(script string) bool {
	matches, _ := regexp.MatchString(`^[^&;]*\b(husky|simple-git-hooks|lefthook|only-allow|git config)\b[^&;]*$`, script)
	return matches
}

// hasModernYarn tells Yarn 2 and later from Yarn 1, whose options differ.
func (p Project) hasModernYarn() bool { return strings.Contains(p.text("yarn.lock"), "\n__metadata:") }

func (p Project) pythonInstall(dir string) Install {
	project := p.In(dir).pyproject()
	extra := firstSet(project.Project.Extras, slices.Concat(testSets, []string{"dev"})...)
	group := firstSet(project.Groups, testSets...)
	option := func(name, value string) string {
		if value == "" {
			return ""
		}
		return " " + shellquote.Join(name, value)
	}
	for above := range upward(dir) {
		in := p.In(above)
		isWorkspace := strings.Contains(in.text("pyproject.toml"), "[tool.uv.workspace]")
		if in.Has("uv.lock") && (above == dir || isWorkspace) {
			sync := "uv sync --frozen" + option("--extra", extra) + option("--group", group)
			if isWorkspace {
				sync += " --all-packages"
			}
			return Install{Dir: above, Shared: sync + " --no-install-workspace", Rest: sync, Whole: sync, Program: "uv"}
		}
	}
	if p.In(dir).Has("poetry.lock") {
		sync := "poetry install --no-interaction" + option("--extras", extra)
		return Install{Dir: dir, Shared: sync + " --no-root --no-directory", Rest: sync, Whole: sync, Program: "poetry"}
	}
	args := p.In(dir).TestRequirements()
	if args == nil {
		return Install{}
	}
	if !slices.Contains(args, "pytest") {
		args = append(args, "pytest")
	}
	return Install{Dir: dir, Whole: "pip install --quiet " + shellquote.Join(args...)}
}
