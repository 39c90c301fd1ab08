// Package clitest tests the tools as users run them: through their real binaries.
package clitest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// go test starts in the package's folder, which tests may then leave.
var startDir, _ = os.Getwd()

// Root returns the top folder of the checkout.
func Root() string {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return dir
		}
	}
	panic("no go.work in or above " + startDir)
}

// Require returns the path of an outside program, or ends the test as [Missing] does.
func Require(t testing.TB, program string) string {
	t.Helper()
	if slices.Contains(toolchains, filepath.Base(program)) {
		Slow(t, "it runs "+program)
	}
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" is not installed")
	}
	return path
}

// toolchains take a good part of a second each time that they build or test something.
var toolchains = []string{"go", "node", "npm", "python3", "pytest", "cargo", "mvn", "java", "javac", "c++", "g++"}

// Slow skips a test under -short.
func Slow(t testing.TB, why string) {
	t.Helper()
	if testing.Short() {
		t.Skip(why)
	}
}

// Exhaustive reports whether a test that repeats itself over many like cases takes them all, as in CI, or a sample.
func Exhaustive() bool { return os.Getenv("CI") != "" }

// Missing skips a test that cannot run here. In CI, where all must run, it fails.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s, and CI may skip nothing", reason)
	}
	t.Skipf("%s; scripts/test sets up what the tests need", reason)
}

// Golden compares got with the file at path. UPDATE_GOLDEN=1 rewrites the file instead.
func Golden(t testing.TB, path, got string) {
	t.Helper()
	if updating() {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777),
			os.WriteFile(path, []byte(got), 0o666)); err != nil {
			t.Fatal(err)
		}
		return
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; run this test with UPDATE_GOLDEN=1", err)
	}
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("%s is out of date (-file +now); run this test with UPDATE_GOLDEN=1:\n%s", path, diff)
	}
}

func updating() bool { return os.Getenv("UPDATE_GOLDEN") != "" }
