package toolchain

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A TestRunner is a program that runs a suite, by its usual name.
type TestRunner string

// The test runners that are recognised.
const (
	GoTest    TestRunner = "go"
	Pytest    TestRunner = "pytest"
	Jest      TestRunner = "jest"
	Vitest    TestRunner = "vitest"
	NodeTest  TestRunner = "node"
	Mocha     TestRunner = "mocha"
	BunTest   TestRunner = "bun"
	CargoTest TestRunner = "cargo"
	Surefire  TestRunner = "mvn"
)

// A Suite is the tests of one package in one language.
type Suite struct {
	Language string
	// Dir is the folder in which they run, from the top.
	Dir string
	// Toolchain is nil, and Runner is empty, if it is not recognised.
	Toolchain *Toolchain
	Runner    TestRunner
	// Env holds the variables that the runner needs.
	Env []string
	// Options are those that the package's own test script gives the runner.
	Options []string
	// Files hold the tests. Their paths start at the top.
	Files []string
	// Named is set if Files are those that the package's scripts or settings name, and no guess from their paths.
	Named bool
}

func (s Suite) String() string {
	if s.Dir == "." {
		return "the " + s.Language + " tests at the top"
	}
	return "the " + s.Language + " tests in " + s.Dir
}

// Suites sorts the tests among a repository's files into suites, ordered by folder and language.
func (p Project) Suites(files []string) []Suite {
	type key struct{ dir, language string }
	var suites []Suite
	index := map[key]int{}
	homes := map[key]string{}
	for _, name := range files {
		suite, isTest := p.suiteOf(name)
		if !isTest {
			continue
		}
		owner := key{suite.Dir, suite.Language}
		if homes[owner] == "" {
			homes[owner] = p.testHome(suite)
		}
		suite.Dir = homes[owner]
		at, known := index[key{suite.Dir, suite.Language}]
		if !known {
			at, index[key{suite.Dir, suite.Language}] = len(suites), len(suites)
			suites = append(suites, p.withRunner(suite))
		}
		suites[at].Files = append(suites[at].Files, name)
	}
	for i, suite := range suites {
		// If the package names none, its scripts have not been understood.
		if named := p.namedFiles(suite); len(named) > 0 {
			suites[i].Files, suites[i].Named = named, true
		}
	}
	slices.SortFunc(suites, func(a, b Suite) int {
		return cmp.Or(cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.Language, b.Language))
	})
	return suites
}

// foreignFolders hold other people's code, or what tests read and call.
var foreignFolders = append([]string{
	"vendor", "site-packages", "testdata", "fixtures", "__fixtures__", "__mocks__",
}, DependencyFolders...)

// otherLanguages names, by extension, those whose packages are not recognised.
var otherLanguages = map[string]string{
	".c": "C", ".cc": "C++", ".cpp": "C++", ".cs": "C#", ".dart": "Dart", ".exs": "Elixir", ".php": "PHP",
	".rb": "Ruby", ".sh": "shell",
}

// suiteOf returns the suite that a file belongs to, if it holds tests.
func (p Project) suiteOf(name string) (suite Suite, isTest bool) {
	ext := strings.ToLower(path.Ext(name))
	isScript := slices.Contains(ScriptExtensions, ext)
	// Rust keeps tests beside the code, and JavaScript often gives them no telling name.
	mayBeTest := IsTest(name) || ext == ".rs" || isScript && IsTestSupport(name) && !IsTestConfig(name)
	if !mayBeTest || inFolder(foreignFolders, name) {
		return Suite{}, false
	}
	in := func(language string, t *Toolchain) (Suite, bool) {
		dir, found := p.PackageOf(name, t)
		return Suite{Language: language, Dir: dir, Toolchain: t}, found
	}
	switch {
	case ext == ".go":
		return in("Go", Go)
	case ext == ".rs":
		return in("Rust", Cargo)
	case ext == ".py":
		suite, _ = in("Python", Python)
		return suite, true
	case isScript:
		suite, found := in("JavaScript", Node)
		return suite, found || IsTest(name)
	case ext == ".java" || ext == ".kt":
		if suite, found := in("JVM", Maven); found {
			return suite, true
		}
		suite, _ = in("JVM", Gradle)
		return suite, true
	}
	return Suite{Language: cmp.Or(otherLanguages[ext], ext), Dir: "."}, true
}

func (p Project) withRunner(suite Suite) Suite {
	switch suite.Toolchain {
	case Go:
		if suite.Runner, suite.Env = GoTest, []string{"GOWORK=auto"}; !p.InGoWorkspace(suite.Dir) {
			suite.Env = []string{"GOWORK=off"} // Go refuses a module that a go.work above it leaves out.
		}
	case Python:
		suite.Runner = Pytest
	case Node:
		return p.withNodeRunner(suite)
	case Cargo:
		suite.Runner = CargoTest
	case Maven:
		suite.Runner = Surefire
	}
	return suite
}

// testHome returns the folder from which the tests of a suite's package are run.
func (p Project) testHome(suite Suite) string {
	switch suite.Toolchain {
	case Node:
		return p.nodeTestHome(suite.Dir)
	case Maven:
		return p.mavenReactor(suite.Dir)
	}
	return suite.Dir
}

// mavenReactor returns the outermost project that lists the module in dir, since only there can modules find each other.
func (p Project) mavenReactor(dir string) string {
	for above := range upward(path.Dir(dir)) {
		module := strings.TrimPrefix(dir, above+"/")
		if pom := p.In(above).text("pom.xml"); strings.Contains(pom, module+"</module>") ||
			strings.Contains(pom, module+"/</module>") {
			dir = above
		}
	}
	return dir
}
