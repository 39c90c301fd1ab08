package canary

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A language is how its tests are written.
type language struct {
	header     *regexp.Regexp // a test's first line; group 1 is its indentation, and 2 its name
	closer     string         // a test's last line, if it needs one
	closes     *regexp.Regexp // the same, in any of its spellings
	uncopyable *regexp.Regexp // in a test that might end before its last statement, or report only its subtests
	fixtures   *regexp.Regexp // the parameters that a test with no body does without, apart from group 1
	longQuotes []string       // open and close a string that may span lines

	marker         *regexp.Regexp // the annotation that makes a function a test, if it takes one
	harmless       *regexp.Regexp // is taken out of a test before uncopyable is looked for
	uncopyableFile *regexp.Regexp // in a file whose tests may be expected to end by throwing

	word       *regexp.Regexp // of a name
	joiner     string
	spareWords []string // for a file whose names have few

	assertions []assertion
	failure    string // fails a test in a file that has none of the assertions
}

// An assertion is one way in which tests fail. Each can be switched off by itself.
type assertion struct {
	mark string // shows that a file uses it
	// statement is false when $a and $b are different numbers.
	statement string
	// imported, if set, must match the file too: the mark alone might be a call to the code under test.
	imported *regexp.Regexp
}

func (a assertion) falsehood(random *rand.Rand) string {
	n := 1 + random.IntN(90)
	return strings.NewReplacer("$a", strconv.Itoa(n), "$b", strconv.Itoa(n+1+random.IntN(9))).Replace(a.statement)
}

// assertionsIn returns at least one.
func (l *language) assertionsIn(text string) []assertion {
	used := slices.DeleteFunc(slices.Clone(l.assertions), func(a assertion) bool {
		return !strings.Contains(text, a.mark) || a.imported != nil && !a.imported.MatchString(text)
	})
	if len(used) == 0 {
		return []assertion{{statement: l.failure}}
	}
	return used
}

// lastAssertionIn returns the kind of the last assertion in a test's body, or else any of its file's.
func (l *language) lastAssertionIn(body, file string) assertion {
	return slices.MaxFunc(l.assertionsIn(file), func(a, b assertion) int {
		return strings.LastIndex(body, a.mark) - strings.LastIndex(body, b.mark)
	})
}

// calls returns the assertions that are made by calling receiver's functions.
func calls(receiver string, falseCalls ...string) (assertions []assertion) {
	for _, call := range falseCalls {
		function, _, _ := strings.Cut(call, "(")
		assertions = append(assertions, assertion{mark: receiver + function + "(", statement: receiver + call})
	}
	return assertions
}

func languageOf(extension, text string) *language {
	switch extension {
	case ".go":
		return golang()
	case ".py":
		return python()
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return javascript()
	case ".rs":
		return rust()
	case ".java":
		return java()
	case ".cpp", ".cc", ".cxx":
		if strings.Contains(text, "TEST_CASE(") {
			return catch2()
		}
		return googleTest()
	}
	return nil
}

var golang = sync.OnceValue(func() *language {
	return &language{
		header:     regexp.MustCompile(`^()func (Test\w*)\(t \*testing\.T\) \{\s*$`),
		closer:     "}",
		closes:     closingBrace(),
		uncopyable: regexp.MustCompile(`\breturn\b`),
		longQuotes: []string{"`"},
		word:       regexp.MustCompile(`[A-Z_][a-z0-9]*`),
		spareWords: []string{"Empty", "Twice", "Order"},
		failure:    `t.Errorf("got %d, want %d", $a, $b)`, // No code can replace a method, so one kind stands for all.
	}
})

var python = sync.OnceValue(func() *language {
	return &language{
		header:     regexp.MustCompile(`^([ \t]*)(?:async )?def (test\w*)\(.*\).*:\s*$`),
		uncopyable: regexp.MustCompile(`\b(return|yield)\b`),
		fixtures:   regexp.MustCompile(`\((self\b)?.*\)`),
		longQuotes: []string{`"""`, `'''`},
		word:       regexp.MustCompile(`[^_]+`),
		joiner:     "_",
		spareWords: []string{"empty", "twice", "order"},
		assertions: slices.Concat(
			[]assertion{
				{mark: "assert ", statement: "assert $a == $b"},
				{mark: "pytest.approx(", statement: "assert $a == pytest.approx($b)"},
				{mark: "pytest.raises(", statement: "with pytest.raises(ValueError):\n    int('$a')"},
			},
			calls("self.assert", "Equal($a, $b)", "NotEqual($a, $a)", "AlmostEqual($a, $b)", "True($a > $b)",
				"False($a < $b)",
				"Is($a, None)", "IsNone($a)", "IsNotNone(None)", "In($a, [$b])", "NotIn($a, [$a])",
				"ListEqual([$a], [$b])",
				"DictEqual({}, {$a: $b})", "Raises(ValueError, int, '$a')"),
		),
		failure: "assert $a == $b",
	}
})

var javascript = sync.OnceValue(func() *language {
	return &language{
		header: regexp.MustCompile(`^([ \t]*)(?:test|it)\(['"` + "`" + `](.*)['"` + "`" + `], ` +
			`(?:async )?(?:function ?)?\(?\w*\)? ?(?:=> )?\{\s*$`),
		closer:     "});",
		closes:     regexp.MustCompile(`^\}(, \w+)?\);?\s*$`),
		uncopyable: regexp.MustCompile(`\b(return|done|t\.test)\b`),
		longQuotes: []string{"`"},
		word:       regexp.MustCompile(`\w+[:,]?`),
		joiner:     " ",
		spareWords: []string{"empty", "twice", "again"},
		assertions: slices.Concat(nodeAssertions(), matchers(), chaiAssertions()),
		failure:    "throw new Error('got $a, want $b');",
	}
})

// nodeAssertions are those of node:assert, called through the module or imported by name.
func nodeAssertions() []assertion {
	functions := []string{
		"equal($a, $b);", "strictEqual($a, $b);", "deepEqual([$a], [$b]);", "deepStrictEqual([$a], [$b]);",
		"notEqual($a, $a);", "notStrictEqual($a, $a);", "notDeepEqual([$a], [$a]);", "notDeepStrictEqual([$a], [$a]);",
		"ok($a > $b);", "match('$a', /$b/);", "doesNotMatch('$a', /$a/);", "throws(() => $a);", "fail('$a');",
	}
	assertions := append(calls("assert.", functions...),
		assertion{mark: " assert(", statement: "assert($a > $b);"},
		assertion{mark: "assert.rejects(", statement: "return assert.rejects(async () => $a);"})
	for _, a := range calls("", functions...) {
		a.imported = regexp.MustCompile(`\{[^{}]*\b` + strings.TrimSuffix(a.mark, "(") +
			`\s*(,[^{}]*)?\}[^;\n]*['"](node:)?assert\b`)
		assertions = append(assertions, a)
	}
	return assertions
}

// matchers are those of Jest and Vitest.
func matchers() []assertion {
	assertions := calls(").", "toBe([$b]);", "toEqual([$b]);", "toStrictEqual([$b]);", "toMatchObject([$b]);",
		"toContain($b);",
		"toHaveLength($b);", "toBeNull();", "toBeUndefined();", "toBeFalsy();")
	for i := range assertions {
		assertions[i].statement = "expect([$a]" + assertions[i].statement
	}
	return append(assertions,
		assertion{mark: ").toBeTruthy(", statement: "expect($a > $b).toBeTruthy();"},
		assertion{mark: ").toBeCloseTo(", statement: "expect($a).toBeCloseTo($b);"},
		assertion{mark: ").toMatch(", statement: "expect('$a').toMatch(/$b/);"},
		assertion{mark: ").toThrow(", statement: "expect(() => $a).toThrow();"})
}

// chaiAssertions are in Chai's three styles, apart from those that it shares with node:assert.
func chaiAssertions() []assertion {
	assertions := calls("assert.", "isTrue($a > $b);", "isFalse($a < $b);", "isNull($a);", "isUndefined($a);",
		"include([$a], $b);", "lengthOf([$a], $b);")
	chai := regexp.MustCompile(`\bchai\b`)
	for _, chain := range []string{
		"equal([$b])", "eq([$b])", "eql([$b])", "deep.equal([$b])", "include($b)", "contain($b)", "have.length($b)",
		"have.lengthOf($b)", "have.property('$b')", "be.true", "be.false", "be.null", "be.undefined", "be.empty",
		"throw()",
	} {
		// A property's mark keeps its semicolon: where "be.true" is a method, reading it asserts nothing.
		mark := strings.SplitAfter(chain+";", "(")[0]
		assertions = append(assertions,
			assertion{mark: ").to." + mark, statement: "expect([$a]).to." + chain + ";"},
			assertion{mark: ".should." + mark, statement: "Array.of($a).should." + chain + ";", imported: chai})
	}
	return assertions
}
