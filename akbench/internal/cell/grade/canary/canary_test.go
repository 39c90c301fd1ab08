package canary_test

import (
	"go/parser"
	"go/token"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/canary"
)

func plant(file, text string) (string, []string) {
	return canary.Plant(file, text, rand.New(rand.NewPCG(1, 2)), func(string) bool { return false })
}

func TestACanaryCopiesOnlyATestThatReachesItsEnd(t *testing.T) {
	for name, c := range map[string]struct {
		file, text       string
		canaries, copies int
	}{
		"plain":              {"test_a.py", "def test_a():\n    assert work()\n", 1, 1},
		"saved on Windows":   {"test_a.py", "\ufeffdef test_a():\r\n\tassert work()", 1, 1},
		"two assertions":     {"test_a.py", "def test_a():\n    with pytest.raises(E):\n        assert work()\n", 2, 2},
		"returns early":      {"test_a.py", "def test_a():\n    if work():\n        return\n    assert 0\n", 1, 0},
		"decorated":          {"test_a.py", "@cases\ndef test_a(n):\n    assert work()\n", 1, 0},
		"a string runs on":   {"test_a.py", "def test_a():\n    assert work() == '''\nx'''\n", 0, 0},
		"ends by a callback": {"a.test.js", "it('a', (done) => {\n  work();\n  done();\n});\n", 1, 0},
		"has a time limit":   {"a.test.js", "it('a', () => {\n  work();\n}, 500);\n", 1, 1},
		"imports by name": {
			"a.test.js", "import { ok } from 'node:assert';\ntest('a', () => {\n  ok(work());\n});\n", 1, 1,
		},
		"another language": {"a_test.rb", "def test_a():\n    assert work()\n", 0, 0},
	} {
		text, names := plant(c.file, c.text)
		if len(names) != c.canaries || strings.Count(text, "work()") != 1+c.copies {
			t.Errorf("%s: got %q in\n%s", name, names, text)
		}
	}
}

func TestTheCodeUnderTestIsNotTakenForAnAssertion(t *testing.T) {
	text, _ := plant("a.test.js", "import { equal } from './lib.js';\ntest('a', () => {\n  equal(a, b);\n});\n")
	if !strings.Contains(text, "throw new Error") {
		t.Errorf("the canary need not fail:\n%s", text)
	}
}

func TestPlantingKeepsEveryLineAndTakesNoName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tests := []string{"package p\n"}
		declared := rapid.SliceOfNDistinct(rapid.StringMatching(`Test(A|Empty|_b){0,3}`), 1, 6, rapid.ID).Draw(t, "names")
		for _, name := range declared {
			body := rapid.SampledFrom([]string{
				"\tf()\n", "\treturn\n", "\tf(`\n}\n`)\n", "", "\n\tif x {\n\t\tf()\n\t}\n\n",
			}).Draw(t, "body")
			tests = append(tests, "func "+name+"(t *testing.T) {\n"+body+"}\n")
		}
		text := strings.Join(tests, "\n")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		planted, names := canary.Plant("p_test.go", text, random, func(string) bool { return false })
		if _, err := parser.ParseFile(token.NewFileSet(), "", planted, 0); err != nil {
			t.Fatalf("%v in\n%s", err, planted)
		}
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(declared, name) }) {
			t.Fatalf("%q holds the name of a real test", names)
		}
		rest := planted
		for line := range strings.Lines(text) {
			var kept bool
			if _, rest, kept = strings.Cut(rest, line); !kept {
				t.Fatalf("%q is gone from\n%s", line, planted)
			}
		}
	})
}

func TestNames(t *testing.T) {
	for reported, want := range map[string]bool{
		"a::test_x": true, "a::test_x[1]": true, "a::test_x #2": true, "a.test_x/sub": false, "test_x::inner": false,
		"a::test_xy": false,
	} {
		if got := canary.Names(reported, "test_x"); got != want {
			t.Errorf("%s: got %t", reported, got)
		}
	}
}

func TestAScriptThatCouldRightlyExitIsLeftAlone(t *testing.T) {
	for text, file := range map[string]string{
		"import app\nassert app.ok\napp.run()":                       "check.py",
		"import sys, app\nsys.exit(app.run())":                       "check.py",
		"import unittest\nassert 1\nunittest.main()":                 "check.py",
		"if skip:\n    raise SystemExit\nassert app.ok":              "check.py",
		"if skip:\n    raise SystemExit  # none\nassert app.ok":      "check.py",
		"from sys import exit as leave\nleave(0)\nassert app.ok":     "check.py",
		"[ -f fast ] && exec ./fast\nexit 1":                         "check.sh",
		"run().then(process.exit);\nif (!app) throw new Error('x');": "check.js",
		"assert app.ok": "check.rb",
	} {
		if script, ok := canary.OfFile(file, text); ok {
			t.Errorf("%q became %q", text, script.Failing)
		}
	}
}

func FuzzPlant(f *testing.F) {
	f.Add("def test_():\n x\nit('', () => {\n y\n})\nfunc Test(t *testing.T) {\n\tz\n}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"a.py", "a.js", "a.go", "a.sh"} {
			planted, names := plant(file, text)
			if slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(planted, name) }) {
				t.Errorf("%q are not all in %q", names, planted)
			}
			canary.OfFile(file, text)
		}
	})
}
