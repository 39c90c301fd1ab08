package toolchain_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

func projectOfFiles(files map[string]string) toolchain.Project {
	return toolchain.Project{
		Has:  func(name string) bool { _, ok := files[name]; return ok },
		Read: func(name string) string { return files[name] },
	}
}

func TestSuitesOfAMonorepo(t *testing.T) {
	files := map[string]string{
		"go.work":               "go 1.22\nuse ./lib\n",
		"package.json":          `{"devDependencies": {"vitest": "1"}}`,
		"old/package.json":      `{"devDependencies": {"mocha": "1"}}`,
		"plain/package.json":    `{"scripts": {"test": "node --test"}}`,
		"lib/testdata/x/go.mod": "",
	}
	for name := range strings.FieldsSeq(`lib/go.mod lib/a_test.go lib/b/b_test.go lib/testdata/x/x_test.go
		tool/go.mod tool/a_test.go untested/go.mod untested/a.go py/pyproject.toml py/tests/test_a.py
		web/package.json web/a.test.ts web/node_modules/x/x.test.js old/test/a.js plain/a.test.js
		crate/Cargo.toml crate/src/lib.rs spec/a_spec.rb`) {
		files[name] = ""
	}
	var got []string
	for _, s := range projectOfFiles(files).Suites(slices.Sorted(maps.Keys(files))) {
		got = append(got, fmt.Sprintf("%s: %q %v %d", s, s.Runner, s.Env, len(s.Files)))
	}
	if diff := cmp.Diff([]string{
		`the Ruby tests at the top: "" [] 1`,
		`the Rust tests in crate: "cargo" [] 1`,
		`the Go tests in lib: "go" [GOWORK=auto] 2`,
		`the JavaScript tests in old: "mocha" [] 1`,
		`the JavaScript tests in plain: "node" [] 1`,
		`the Python tests in py: "pytest" [] 1`,
		`the Go tests in tool: "go" [GOWORK=off] 1`,
		`the JavaScript tests in web: "vitest" [] 1`,
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestModuleThatDownloadsItsSibling(t *testing.T) {
	const requires = "\nrequire example.com/lib v1.0.0\n"
	project := projectOfFiles(map[string]string{
		"go.work":          "use (\n./lib\n./member\n)\n",
		"lib/go.mod":       "module example.com/lib\n",
		"member/go.mod":    "module member" + requires,
		"replacing/go.mod": "module replacing" + requires + "replace example.com/lib => ../lib\n",
		"pinned/go.mod":    "module pinned" + requires,
	})
	for dir, want := range map[string]bool{"lib": false, "member": false, "replacing": false, "pinned": true} {
		if got := project.DownloadsAnyOf(dir, []string{"example.com/lib"}); got != want {
			t.Errorf("%s: got %t", dir, got)
		}
	}
}
