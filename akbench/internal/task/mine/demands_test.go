package mine

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// changed returns the change of one file. An empty side does not exist.
func changed(name, before, after string) workspace.Diff {
	file := func(text string) *workspace.File {
		if text == "" {
			return nil
		}
		return &workspace.File{Data: []byte(text)}
	}
	return workspace.Diff{{Path: name, Old: file(before), New: file(after)}}
}

func numbered(format string, n int) (text string) {
	for i := range n {
		text += fmt.Sprintf(format+"\n", i)
	}
	return text
}

func TestThePromptGivesWhatTestsDemandToTheLetter(t *testing.T) {
	help := changed("a.go", "const help = `Usage:\n{{.Name}}\n`", "const help = `Usage:\n{{.Name}} | {{.Use}}\n`")
	for name, test := range map[string]struct {
		code, tests workspace.Diff
		want        string
	}{
		"a message": {
			changed("a.go", `fail("known problem")`,
				`fail("known problem"); fail("port %d is out of range"); fail("never looked for"); use("--stated")`),
			changed("a_test.go", "", `want("known problem", "port 0 is out of range", "--stated")`+"\n"+
				`t.Run("never looked for", f)`),
			"port %d is out of range",
		},
		"a line of a template": {
			changed("a.go", "const help = `Usage:\n`", "const help = `Usage:\nSee also: {{.More}}\n`"),
			changed("a_test.go", "", `has(out, "See also: x")`), "See also: {{.More}}",
		},
		"a help text": {
			help, changed("a_test.go", "want := `Usage:\nrun\n`", "want := `Usage:\nrun | starts it\n`"), "run | starts it",
		},
		"a golden file": {help, changed("testdata/help.golden", "Usage:\nrun\n", "Usage:\nrun | go\n"), "run | go"},
		"an example":    {help, changed("a_test.go", "", "f()\n// Output:\n// run | go\n}\n// Other."), "run | go"},
		"a layout": {
			changed("a.js", "return name", "return `${name} <${kind}>`"),
			changed("a.test.js", "", "expect(usage(a)).toBe('port <int>')\nexpect(b).toBe('other')"), "port <int>",
		},
		"help that logic lays out anew": {
			changed("a.go", "pad(2)", "pad(4)"), changed("a_test.go", "", "wantHelp := `\nrun    go\n`"), "run    go",
		},
		"a longer message": {
			changed("a.js", "fail(`too many: ${n}`)", "fail(`too many: ${n} (${all})`)"),
			changed("a.test.js", "is('error: too many: 1')", "is('error: too many: 1 (x)')"), "error: too many: 1 (x)",
		},
		"a template's words, not its logic": {
			changed("a.go", "h := `\n`", "h := `\nOther commands:{{range .All}}\n`"),
			changed("a_test.go", "", `has(out, "Other commands:")`), "Other commands:",
		},
		"a sample": {
			changed("examples/a.js", "", "add('--donate now')"), changed("a.test.js", "", "add('--donate now')"), "",
		},
		"an option": {
			changed("a.js", "f(opts.old)", "f(opts.old, opts.keepEmpty, opts.secret, path.sep)"),
			changed("a.test.js", "", "run({ old: 1, keepEmpty: true, own: path.sep })"), "keepEmpty",
		},
		"a new file": {
			changed("src/lib/index.ts", "", "run()"), changed("test/a.test.ts", "", `import "../src/lib"`), "src/lib/index.ts",
		},
		"output that follows from the code": {
			changed("a.go", "n := 1", "n := 2"), changed("a_test.go", "", "want := `one\ntwo\n`"), "",
		},
		"input": {help, changed("a_test.go", "", "input := `one\ntwo\n`"), ""},
	} {
		c := candidate{code: test.code, tests: test.tests}
		prompt, err := c.withDemands("Add --stated.")
		_, got, _ := strings.Cut(strings.TrimSuffix(prompt, "\n```"), "```text\n")
		if err != nil || got != test.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, test.want)
		}
	}

	c := candidate{code: help, tests: changed("a.snap", "", numbered("line %d", maxOutputLines+1))}
	_, err := c.withDemands("Show uses.")
	if got, _ := errors.AsType[rejectionError](err); got.reason != ExactOutput {
		t.Errorf("a long snapshot: %v", err)
	}
}

func TestEffort(t *testing.T) {
	calls, renamed := numbered("x = Parse(%d)", 30), numbered("x = Read(%d)", 30)
	follows := changed("a_test.go", "Parse(1)", "Read(1)")
	for name, test := range map[string]struct {
		code, tests workspace.Diff
		want        string
	}{
		"a rename":               {changed("a.go", "// Parse it.\n"+calls, "// Read all of it.\n"+renamed), follows, "trivial"},
		"a rename with an alias": {changed("a.go", calls, renamed+"var Parse = Read"), follows, "easy"},
		"another call":           {changed("a.go", "Parse(s)", "Read(s)"), changed("a_test.go", "", "check(1)"), "easy"},
		"a move":                 {append(changed("a.js", calls, ""), changed("b.js", "", calls)...), follows, "trivial"},
		"another order":          {changed("a.go", "a()\nb()", "b()\na()"), follows, "easy"},
		"a new wording": {
			changed("a.go", `fail("bad")`, `fail("no such port")`), changed("a_test.go", "", `want("no such port")`), "trivial",
		},
		"a corrected pattern": {
			changed("a.go", `match("[a-z]+")`, `match("[a-z0-9]+")`), changed("a_test.go", "", `check("a1")`), "easy",
		},
		"mostly comments": {changed("a.go", "a()", numbered("// Note %d.", 120)+"b(1)"), follows, "easy"},
		"real work":       {changed("a.go", "a()", calls), follows, "medium"},
		"much work":       {changed("a.go", "a()", numbered("f(%d)", 70)), follows, "hard"},
	} {
		c := candidate{code: test.code, tests: test.tests}
		got := string(c.difficulty())
		if rejection, ok := errors.AsType[rejectionError](c.checkWorthRunning()); ok {
			got = string(rejection.reason)
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
