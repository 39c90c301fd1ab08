package toolchain_test

import (
	"fmt"
	"maps"
	"path"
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

func TestSuiteHoldsTheFilesThatItsPackageRuns(t *testing.T) {
	all := []string{"src/a.spec.ts", "test/b.js", "test/deep/c.test.js", "test/types.test.ts"}
	for _, c := range []struct{ scripts, file, settings, want string }{
		{`"test": "mocha -R spec --check-leaks"`, "", "", "b"},
		{`"test": "mocha --recursive ./test/"`, "", "", "bc"},
		{`"test": "c8 mocha -r test/b.js 'test/**/*.test.js'", "test:src": "mocha src/*.{ts,js}"`, "", "", "ac"},
		{`"test": "mocha --extension ts,js test"`, "", "", "bt"},
		{`"test": "mocha"`, ".mocharc.yml", "\ufeffspec:\r\n  - src/*.ts\r\n  - 'test/b.js'\r\nexit: true\r\n", "ab"},
		{`"test": "mocha"`, ".mocharc.cjs", `module.exports = {spec: ['**/*.{spec,test}.ts'], bail: true}`, "at"},
		{`"test": "mocha"}, "mocha": {"spec":"test/deep","exit":true`, "", "", "c"},
		{`"test": "node --import tsx --test src/*.ts"`, "", "", "a"},
		{`"test": "node --test"`, "", "", "abct"},
		{`"test": "tsc && mocha built/test"`, "", "", "abct"},
		{`"test": "vitest src"`, "", "", "abct"},
	} {
		project := projectOfFiles(map[string]string{"package.json": `{"scripts": {` + c.scripts + `}}`, c.file: c.settings})
		var got []byte
		for _, name := range project.Suites(all)[0].Files {
			got = append(got, path.Base(name)[0])
		}
		if string(got) != c.want {
			t.Errorf("%s %s: got %s, want %s", c.scripts, c.settings, got, c.want)
		}
	}
}
