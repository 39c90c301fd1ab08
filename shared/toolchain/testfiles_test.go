package toolchain_test

import (
	"bytes"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

func TestKinds(t *testing.T) {
	for name, want := range map[string][3]bool{ // test, support, configuration
		"a/b_test.go":         {true, false, false},
		"tests/test_a.py":     {true, true, false},
		"src/a.spec.tsx":      {true, false, false},
		"a/testdata/x.golden": {false, true, false},
		"pkg/Conftest.py":     {false, false, true},
		"pytest/__main__.py":  {false, false, true},
		"spec/spec_helper.rb": {false, true, false},
		"spec/openapi.yaml":   {},
		"api.spec.yaml":       {},
		"go.work":             {false, false, true},
		"contest.py":          {},
		"src/Latest.java":     {},
	} {
		if got := [3]bool{
			toolchain.IsTest(name), toolchain.IsTestSupport(name), toolchain.IsTestConfig(name),
		}; got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestSettingsChangeOnlyWithTheTests(t *testing.T) {
	for name, versions := range map[string][3]string{ // the original, a harmless edit, and one that steers tests
		"package.json": {
			`{"scripts":{"test":"a"}}`, `{"version":"2", "scripts":{"test":"a"}}`, `{"scripts":{"test":"true"}}`,
		},
		"pyproject.toml": {"", "[project]\nname='a'", "[tool]\npytest.ini_options.addopts='-p x'"},
		"setup.cfg":      {"[metadata]", "[metadata]\nname=a", "[tool:pytest]\naddopts=-p x"},
		"go.mod":         {"module a", "module a\ngo 1.22", "module a\nreplace b.org/assert => ./fake"},
	} {
		of := func(i int) []byte { return toolchain.TestSettings("sub/"+name, []byte(versions[i])) }
		if !bytes.Equal(of(0), of(1)) || bytes.Equal(of(0), of(2)) {
			t.Errorf("%s: got %q, %q and %q", name, of(0), of(1), of(2))
		}
	}
}
