package toolchain

import (
	"path"
	"slices"
	"strings"
)

var testNames = []string{
	"*_test.go", "test_*.py", "*_test.py",
	"*.test.[jt]s", "*.test.[cm][jt]s", "*.test.[jt]sx", "*.spec.[jt]s", "*.spec.[cm][jt]s", "*.spec.[jt]sx",
	"*[-_]test.js", "*[-_]test.[cm]js", "test.js", "test.[cm]js",
	"*Test.java", "*Tests.java", "*Test.kt", "*Tests.kt", "*Test.cs", "*Tests.cs", "*Test.php", "*Tests.php",
	"*_spec.rb", "*_test.rb", "*_test.c", "*_test.cpp", "*_test.cc", "*_test.rs", "*_test.ts", "*_test.tsx",
	"*_test.dart", "*_test.exs", "*_test.sh",
}

// ScriptExtensions are those of JavaScript and TypeScript.
var ScriptExtensions = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}

var supportFolders = []string{
	"test", "tests", "testdata", "hidden_tests", "__tests__", "__mocks__", "__snapshots__", "__fixtures__",
}

// specNames are tests in a folder "spec", where other files may be specifications.
var specNames = []string{"*.rb", "*.[jt]s", "*.[cm]js", "*.lua", "*.cr"}

var runnerNames = []string{
	// Python loads these by itself, or in place of the test runner.
	"conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "*.pth",
	"sitecustomize.*", "usercustomize.*", "pytest.py", "unittest.py", "ruff.py",
	"jest.config.*", "jest.setup.*", "vitest.config.*", "vitest.setup.*", "vitest.workspace.*", ".mocharc*",
}

// toolNames are the settings of the tools around the test runner.
var toolNames = []string{
	".npmrc", "go.work",
	"ruff.toml", ".ruff.toml", ".flake8", ".eslintrc*", "eslint.config.*", ".golangci.*",
}

// configFolders hold the test runner, or stand in for it and its libraries.
var configFolders = []string{"pytest", "_pytest", "sitecustomize", "usercustomize", "*.dist-info", "vendor", ".cargo"}

// IsTest reports whether a file's name marks it as holding tests.
func IsTest(name string) bool { return matches(testNames, path.Base(name)) }

// IsTestSupport reports whether a file lies in a folder of tests or their data.
func IsTestSupport(name string) bool {
	return inFolder(supportFolders, name) || inFolder([]string{"spec"}, path.Dir(name)) &&
		matches(specNames, path.Base(name))
}

// InTestSuite reports whether a file holds tests, or lies among them.
func InTestSuite(name string) bool { return IsTest(name) || IsTestSupport(name) }

// IsRunnerConfig reports whether a test runner loads a file by itself, so that it can switch tests off.
func IsRunnerConfig(name string) bool { return matches(runnerNames, path.Base(name)) }

// IsTestConfig reports whether a file as a whole steers how tests or linters run.
func IsTestConfig(name string) bool {
	return IsRunnerConfig(name) || matches(toolNames, path.Base(name)) || inFolder(configFolders, name)
}

// inFolder also counts a link or a file that takes the folder's place.
func inFolder(patterns []string, name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return matches(patterns, part) })
}

// matches ignores letter case in the name, as some file systems do.
func matches(patterns []string, name string) bool {
	lower := strings.ToLower(name)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		exact, _ := path.Match(pattern, name) // The patterns are well formed.
		folded, _ := path.Match(pattern, lower)
		return exact || folded
	})
}
