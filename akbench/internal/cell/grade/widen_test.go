package grade

import (
	"strings"
	"testing"
)

func TestWiden(t *testing.T) {
	t.Parallel()
	hidden := []string{"a.test.js", "my b.test.js", "tests/test_a.py", "run", "test/a.mjs"}
	files := []string{"a.test.js", "calc.js", "lib/$c.spec.ts", "node_modules/x/x.test.js", "tests/test_a.py",
		"test/a.mjs", "test/unit/b.js", "test/fixtures/server.js", "test/notes.md"}
	for command, want := range map[string]string{
		"jest|--json|--runTestsByPath|a.test.js|my b.test.js": "jest|--json",
		"vitest|run|a.test.js":                                "vitest|run",
		"uv|run|pytest|-q|tests/test_a.py":                    "uv|run|pytest|-q",
		"mocha|./a.test.js|--exit":                            "mocha|lib/$c.spec.ts|--exit",
		"sh|-c|CI=1 mocha a.test.js 'my b.test.js' >{report}": `sh|-c|CI=1 mocha lib/\$c.spec.ts >{report}`,
		`sh|-c|make test FILES="a.test.js" REPORT={report}`:   `sh|-c|make test FILES="lib/\$c.spec.ts" REPORT={report}`,
		"sh|-c|mocha data.test.js >{report}":                  "",
		"node|--test|test/a.mjs":                              "node|--test|a.test.js|lib/$c.spec.ts|test/unit/b.js",
		"cargo|test|--no-fail-fast|--test=a":                  "cargo|test|--no-fail-fast",
		"mvn|test|-Dtest=A|--projects=a|--also-make":          "mvn|test",
		"sh|run":               "",
		"nose|tests/test_a.py": "",
		"python|-m|pytest|--junitxml={report}|tests/test_z.py": "",
	} {
		if got, _ := widen(strings.Split(command, "|"), hidden, files); strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %s", command, got, want)
		}
	}
}

func TestWidenGo(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"go test . ./a":               "go test ./...",
		"go test -tags x ./a -short":  "go test -tags x ./... -short",
		"go test ./pkg/... ./cmd/one": "",
		"make test":                   "",
		"":                            "",
	} {
		if got := strings.Join(widenGo(strings.Fields(command)), " "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
