package draft

import (
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// testsPlaceholder stands in a test command for the hidden test files.
const testsPlaceholder = "{tests}"

const (
	goEvaluator    = "go_test_evaluator"
	junitEvaluator = "junit_evaluator"
)

// runner is how a task's tests are run.
type runner struct {
	dir            string // the working folder, from the top
	evaluator      string
	command, tools []string
	// suite is what is known of the tests, which tells how to install and build for them.
	suite toolchain.Suite
	// setup is what the runner needs done first, where that is no install.
	setup string
}

// runner detects how to run the tests among hidden, unless a command is given.
func (c *Change) runner(hidden []string, options Options) (runner, error) {
	tests := slices.DeleteFunc(slices.Clone(hidden), func(name string) bool { return !toolchain.IsTest(name) })
	for _, name := range hidden { // A changed snapshot stands for its test.
		test := strings.TrimSuffix(strings.Replace(name, "__snapshots__/", "", 1), ".snap")
		if test != name && toolchain.IsTest(test) && c.after.paths[test] && !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	for _, suite := range c.after.Suites(hidden) {
		for _, name := range suite.Files {
			if suite.Named && !slices.Contains(tests, name) {
				tests = append(tests, name)
			}
		}
	}
	if len(tests) == 0 {
		tests = slices.DeleteFunc(slices.Clone(hidden), func(name string) bool {
			return path.Base(name) == "conftest.py"
		})
	}
	for _, name := range options.AlsoRun {
		if c.after.paths[name] && !slices.Contains(tests, name) {
			tests = append(tests, name)
		}
	}
	detected := c.detectRunner(slices.DeleteFunc(slices.Clone(tests), c.needsBrowser))
	switch {
	case options.TestCommand != "":
		return givenRunner(options.TestCommand, tests, detected)
	case detected.evaluator == "":
		return runner{}, ErrUnknownRunner.New("cannot tell how to run %s", hidden[0]).
			WithHint("give --test-command, with %s for the JUnit XML that it writes", testrun.ReportPlaceholder)
	}
	return detected, nil
}

// detectRunner goes by the test that lies closest to the changed code, since a change may touch several packages' tests.
func (c *Change) detectRunner(tests []string) (detected runner) {
	for _, name := range slices.SortedStableFunc(slices.Values(tests), func(a, b string) int {
		return c.foldersSharedWithCode(b) - c.foldersSharedWithCode(a)
	}) {
		switch ext := path.Ext(name); {
		case detected.evaluator != "":
		case ext == ".go" || ext == ".golden" || strings.Contains("/"+name, "/testdata/"):
			detected = c.goRunner(name)
		case ext == ".py":
			detected = c.pytestRunner(name, withExtensions(tests, ".py"))
		case slices.Contains(toolchain.ScriptExtensions, ext):
			detected = c.nodeRunner(name, withExtensions(tests, toolchain.ScriptExtensions...))
		case ext == ".rs":
			detected = c.cargoRunner(name, withExtensions(tests, ".rs"))
		case ext == ".java" || ext == ".kt":
			detected = c.mavenRunner(name, withExtensions(tests, ".java", ".kt"))
		}
	}
	return detected
}

// foldersSharedWithCode returns the depth of the innermost folder that holds both a test and some changed code.
func (c *Change) foldersSharedWithCode(test string) int {
	for dir := path.Dir(test); dir != "."; dir = path.Dir(dir) {
		if slices.ContainsFunc(c.Diff, func(file workspace.Change) bool {
			return strings.HasPrefix(file.Path, dir+"/") && !isHidden(file)
		}) {
			return 1 + strings.Count(dir, "/")
		}
	}
	return 0
}

// needsBrowser recognises the tests of Playwright, which are named like those of the package's own runner.
func (c *Change) needsBrowser(test string) bool {
	return slices.Contains(toolchain.ScriptExtensions, path.Ext(test)) && strings.Contains(c.after.Read(test), "@playwright/test")
}

func withExtensions(names []string, extensions ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.Contains(extensions, path.Ext(name))
	})
}

// allBelow returns those of names that lie in dir, as paths from there that no program takes for a flag.
func allBelow(dir string, names []string) (inside []string) {
	for _, name := range names {
		if name, ok := grade.Below(dir, name); ok {
			inside = append(inside, grade.FileArgument(name))
		}
	}
	return inside
}

// goRunner tests the packages that the change touches.
func (c *Change) goRunner(test string) runner {
	ofPackage := func(name string) string {
		owner, _, _ := strings.Cut("/"+name, "/testdata/")
		if owner != "/"+name {
			return path.Join(".", owner, "x_test.go")
		}
		return name
	}
	module, found := c.after.PackageOf(ofPackage(test), toolchain.Go)
	setup := ""
	if !found {
		if setup = c.after.moduleSetup(); setup == "" {
			return runner{}
		}
	}
	tested := map[string]bool{}
	for name := range c.after.paths {
		if strings.HasSuffix(name, "_test.go") {
			tested[path.Dir(name)] = true
		}
	}
	var packages []string
	for _, file := range c.Diff {
		name := ofPackage(file.Path)
		owner, _ := c.after.PackageOf(name, toolchain.Go)
		if rel, _ := grade.Below(module, name); path.Ext(name) == ".go" && tested[path.Dir(name)] && owner == module {
			packages = append(packages, strings.TrimSuffix("./"+path.Dir(rel), "/."))
		}
	}
	if len(packages) == 0 {
		return runner{}
	}
	slices.Sort(packages)
	return runner{
		dir: module, evaluator: goEvaluator, tools: []string{"go"}, setup: setup,
		command: append([]string{"go", "test"}, slices.Compact(packages)...),
	}
}

func (c *Change) pytestRunner(test string, tests []string) runner {
	dir, _ := c.after.PackageOf(test, toolchain.Python)
	return runner{
		dir: dir, evaluator: junitEvaluator, tools: []string{"python3"},
		command: append(testrun.ReportingCommand(toolchain.Pytest), allBelow(dir, tests)...),
		suite:   toolchain.Suite{Dir: dir, Toolchain: toolchain.Python},
	}
}

// suiteRunner returns the runner of test's suite, with all of that suite to run. Its files are those among tests.
func (c *Change) suiteRunner(test string, tests []string, tools ...string) (r runner, found bool) {
	for _, suite := range c.after.Suites(tests) {
		if command := testrun.SuiteCommand(suite); command != nil && slices.Contains(suite.Files, test) {
			return runner{dir: suite.Dir, evaluator: junitEvaluator, tools: tools, command: command, suite: suite}, true
		}
	}
	return runner{}, false
}

func (c *Change) nodeRunner(test string, tests []string) runner {
	r, found := c.suiteRunner(test, tests, "node")
	if !found {
		return r
	}
	if r.suite.Runner == toolchain.Jest {
		r.command = append(r.command, byPath)
	}
	r.command = append(r.command, allBelow(r.dir, r.suite.Files)...)
	return r
}

// cargoRunner runs the programs of the crate's tests folder that the files belong to.
func (c *Change) cargoRunner(test string, tests []string) runner {
	r, found := c.suiteRunner(test, tests, "cargo")
	if !found {
		return r
	}
	var targets []string
	crate := c.after.In(r.dir)
	for _, name := range allBelow(path.Join(r.dir, "tests"), r.suite.Files) {
		target, _, _ := strings.Cut(strings.TrimSuffix(name, ".rs"), "/")
		// With autotests off, the manifest makes its own programs of the files.
		if strings.Contains(crate.Read("Cargo.toml"), "autotests") ||
			!crate.Has("tests/"+target+".rs") && !crate.Has("tests/"+target+"/main.rs") {
			targets = nil
			break
		}
		targets = append(targets, "--test="+target)
	}
	if targets == nil {
		targets = []string{"--tests"}
	}
	r.command = append(r.command, slices.Compact(targets)...)
	return r
}

// mavenRunner runs the test classes from the top of their reactor, which first builds the modules that they need.
func (c *Change) mavenRunner(test string, tests []string) runner {
	r, found := c.suiteRunner(test, tests, "java", "mvn")
	if !found {
		return r
	}
	r.command = append(r.command, "-Dtest="+strings.Join(toolchain.JavaClasses(r.suite.Files), ","))
	var modules []string
	for _, name := range r.suite.Files {
		module, _ := c.after.PackageOf(name, toolchain.Maven)
		module, _ = grade.Below(r.dir, module+"/.")
		modules = append(modules, path.Clean(module))
	}
	if modules = slices.Compact(modules); !slices.Contains(modules, ".") {
		r.command = append(r.command, "--projects="+strings.Join(modules, ","), "--also-make")
	}
	return r
}

// byPath has Jest take the names that follow as files, and not as patterns.
const byPath = "--runTestsByPath"

// JestCommand runs the test files that follow it.
var JestCommand = append(testrun.ReportingCommand(toolchain.Jest), byPath)

// givenRunner reads the user's command, which runs at the top. To pytest and
// "go test" it adds what makes them report.
func givenRunner(command string, tests []string, detected runner) (runner, error) {
	words, err := shellquote.Split(command)
	if err != nil || len(words) == 0 {
		return runner{}, exitcode.Usage("cannot read the test command %q", command).
			WithHint("quote it as you would for sh")
	}
	r := detected
	r.dir, r.evaluator, r.command = ".", junitEvaluator, words
	tests = allBelow(".", tests)
	reports := strings.Contains(command, testrun.ReportPlaceholder)
	needsShell := strings.Contains(words[0], "=") || strings.ContainsAny(command, "|&;<>$`*")
	switch {
	case needsShell && reports:
		script := strings.ReplaceAll(command, testsPlaceholder, shellquote.Join(tests...))
		r.command = []string{"sh", "-c", script}
		return r, nil
	case reports:
	case !needsShell && len(words) > 1 && words[0] == "go" && words[1] == "test":
		r.evaluator = goEvaluator
	case !needsShell && slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == "pytest" }):
		if r.command = slices.Concat(words, testrun.PytestOptions); !slices.Contains(words, testsPlaceholder) {
			r.command = append(r.command, allBelow(".", withExtensions(tests, ".py"))...)
		}
	default:
		return runner{}, exitcode.Usage("the test command %q writes no report", command).
			WithHint("have it write JUnit XML to %s; only pytest and go test need no telling", testrun.ReportPlaceholder)
	}
	if i := slices.Index(r.command, testsPlaceholder); i >= 0 {
		r.command = slices.Replace(r.command, i, i+1, tests...)
	}
	return r, nil
}
