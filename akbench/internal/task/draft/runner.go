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
)

// testsPlaceholder stands in a test command for the hidden test files.
const testsPlaceholder = "{tests}"

const (
	goEvaluator    = "go_test_evaluator"
	junitEvaluator = "junit_evaluator"
)

// runner is how a task's tests are run.
type runner struct {
	dir                   string // the working folder, from the top
	evaluator             string
	command, setup, tools []string
}

// runner detects how to run the tests among hidden, unless a command is given.
func (c *Change) runner(hidden []string, options Options) (runner, error) {
	tests := slices.DeleteFunc(slices.Clone(hidden), func(name string) bool { return !toolchain.IsTest(name) })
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
	var detected runner
	for _, name := range tests {
		switch ext := path.Ext(name); {
		case detected.evaluator != "":
		case ext == ".go" || ext == ".golden" || strings.Contains("/"+name, "/testdata/"):
			detected = c.goRunner(name)
		case ext == ".py":
			detected = c.pytestRunner(name, withExtensions(tests, ".py"))
		case slices.Contains(toolchain.ScriptExtensions, ext):
			detected = c.nodeRunner(name, withExtensions(tests, toolchain.ScriptExtensions...))
		}
	}
	switch {
	case options.TestCommand != "":
		return givenRunner(options.TestCommand, tests, detected)
	case detected.evaluator == "":
		return runner{}, ErrUnknownRunner.New("cannot tell how to run %s", hidden[0]).
			WithHint("give --test-command, with %s for the JUnit XML that it writes", testrun.ReportPlaceholder)
	}
	return detected, nil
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
	if !found {
		return runner{}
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
		dir: module, evaluator: goEvaluator, tools: []string{"go"},
		command: append([]string{"go", "test"}, slices.Compact(packages)...),
	}
}

func (c *Change) pytestRunner(test string, tests []string) runner {
	dir, _ := c.after.PackageOf(test, toolchain.Python)
	r := runner{
		dir: dir, evaluator: junitEvaluator, tools: []string{"python3"},
		command: append(testrun.ReportingCommand(toolchain.Pytest), allBelow(dir, tests)...),
	}
	if install := c.after.In(dir).TestRequirements(); install != nil {
		if !slices.Contains(install, "pytest") {
			install = append(install, "pytest")
		}
		r.setup = []string{"pip install --quiet " + shellquote.Join(install...)}
	}
	return r
}

func (c *Change) nodeRunner(test string, tests []string) runner {
	dir, _ := c.after.PackageOf(test, toolchain.Node)
	manifest := c.after.In(dir).NodePackage()
	r := runner{dir: dir, evaluator: junitEvaluator, tools: []string{"node"}}
	if r.command = testrun.ReportingCommand(manifest.TestRunner()); r.command == nil {
		return runner{}
	} else if manifest.TestRunner() == toolchain.Jest {
		r.command = slices.Clone(JestCommand)
	}
	r.command = append(r.command, allBelow(dir, tests)...)
	if manifest.HasDependencies() {
		r.setup = []string{NpmInstall}
		if c.after.In(dir).HasNpmLock() {
			r.setup = []string{"npm ci --no-audit --no-fund"}
		}
	}
	return r
}

// JestCommand runs the test files that follow it.
var JestCommand = append(testrun.ReportingCommand(toolchain.Jest), "--runTestsByPath")

// NpmInstall installs a package's dependencies where there is no lock file, and makes none.
const NpmInstall = "npm install --no-audit --no-fund --no-package-lock"

// givenRunner reads the user's command, which runs at the top. To pytest and
// "go test" it adds what makes them report.
func givenRunner(command string, tests []string, detected runner) (runner, error) {
	words, err := shellquote.Split(command)
	if err != nil || len(words) == 0 {
		return runner{}, exitcode.Usage("cannot read the test command %q", command).
			WithHint("quote it as you would for sh")
	}
	r := runner{dir: ".", evaluator: junitEvaluator, tools: detected.tools, command: words}
	if detected.dir == "." {
		r.setup = detected.setup
	}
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
