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
		"Rust":              {"a.rs", "#[test]\nfn a() {\n    assert!(work());\n}\n", 1, 1},
		"no test of Rust's": {"a.rs", "#[test]\nfn a() {}\n\nfn b() {\n    work();\n}\n", 0, 0},
		"should panic": {
			"a.rs", "#[should_panic(\n    expected = \"x\"\n)]\n#[test]\nfn a() {\n    work();\n}\n", 1, 0,
		},
		"a macro may return":  {"a.rs", "#[test]\nfn a() {\n    needs_root!();\n    work();\n}\n", 1, 0},
		"ends in a value":     {"a.rs", "#[test]\nfn a() -> Result<(), E> {\n    work()\n}\n", 1, 0},
		"a brace in a string": {"a.rs", "#[test]\nfn a() {\n    work(); f(\"{\n}\n\");\n}\n", 0, 0},
		"Java":                {"ATest.java", "\t@Test\r\n\tvoid a()\r\n\t{\r\n\t\twork();\r\n\t}\r\n", 1, 1},
		"expects an error":    {"ATest.java", "@Test(expected = E.class)\nvoid a() {\n  work();\n}\n", 1, 0},
		"expects by a rule":   {"ATest.java", "ExpectedException e;\n@Test\nvoid a() {\n  work();\n}\n", 1, 0},
		"Catch2":              {"a.cpp", "TEST_CASE(\"a\", \"[b]\")\n{\n  REQUIRE(work());\n}\n", 1, 1},
		"has sections":        {"a.cpp", "TEST_CASE(\"a\") {\n  SECTION(\"b\") { work(); }\n}\n", 1, 0},
		"may fail":            {"a.cpp", "TEST_CASE(\"a\", \"[!mayfail]\") {\n  work();\n}\n", 0, 0},
		"another language":    {"a_test.rb", "def test_a():\n    assert work()\n", 0, 0},
	} {
		text, names := plant(c.file, c.text)
		if len(names) != c.canaries || strings.Count(text, "work()") != 1+c.copies {
			t.Errorf("%s: got %q in\n%s", name, names, text)
		}
		if text, names = canary.Convert(c.file, c.text, rand.New(rand.NewPCG(1, 2))); len(names) != min(c.copies, 1) {
			t.Errorf("%s: converted %q in\n%s", name, names, text)
		}
	}
}

func TestWhatOnlyLooksLikeAnAssertionIsNotTakenForOne(t *testing.T) {
	for _, file := range []string{
		"import { equal } from './lib.js';\ntest('a', () => {\n  equal(a, b);\n});\n",
		"require('should');\nit('a', () => {\n  a.should.be.true;\n});\n",
		"chai.use(dirtyChai);\nit('a', () => {\n  expect(a).to.be.true();\n});\n",
	} {
		if text, _ := plant("a.test.js", file); !strings.Contains(text, "throw new Error") {
			t.Errorf("the canary need not fail:\n%s", text)
		}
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
		"a::test_xy": false, "A::test_x()": true,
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
		"int main() {\n  assert(ok());\n  return run();\n}":       "check.c",
		"int main() {\n  if (fast) exit(0);\n  assert(ok());\n}":  "check.c",
		"fn main() {\n  run();\n}\nfn f() {\n  assert!(ok());\n}": "check.rs",
	} {
		if script, ok := canary.OfFile(file, text); ok {
			t.Errorf("%q became %q", text, script.Failing)
		}
	}
}

func FuzzPlant(f *testing.F) {
	f.Add("def test_():\n x\nit('', () => {\n y\n})\nfunc Test(t *testing.T) {\n\tz\n}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"a.py", "a.js", "a.go", "a.sh", "a.rs", "a.java", "a.cpp"} {
			planted, names := plant(file, text)
			if slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(planted, name) }) {
				t.Errorf("%q are not all in %q", names, planted)
			}
			canary.OfFile(file, text)
		}
	})
}
