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

// calls returns the assertions that are made by calling receiver's functions.
func calls(receiver string, falseCalls ...string) (assertions []assertion) {
	for _, call := range falseCalls {
		function, _, _ := strings.Cut(call, "(")
		assertions = append(assertions, assertion{mark: receiver + function + "(", statement: receiver + call})
	}
	return assertions
}

func languageOf(extension string) *language {
	switch extension {
	case ".go":
		return golang()
	case ".py":
		return python()
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return javascript()
	}
	return nil
}

var golang = sync.OnceValue(func() *language {
	return &language{
		header:     regexp.MustCompile(`^()func (Test\w*)\(t \*testing\.T\) \{\s*$`),
		closer:     "}",
		closes:     regexp.MustCompile(`^\}\s*$`),
		uncopyable: regexp.MustCompile(`\breturn\b`),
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
		word:       regexp.MustCompile(`\w+[:,]?`),
		joiner:     " ",
		spareWords: []string{"empty", "twice", "again"},
		assertions: slices.Concat(nodeAssertions(), matchers()),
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

// matchers are those of Jest, Vitest and Chai.
func matchers() []assertion {
	assertions := calls(").", "toBe([$b]);", "toEqual([$b]);", "toStrictEqual([$b]);", "toMatchObject([$b]);",
		"toContain($b);",
		"toHaveLength($b);", "toBeNull();", "toBeUndefined();", "toBeFalsy();", "to.equal([$b]);", "to.deep.equal([$b]);")
	for i := range assertions {
		assertions[i].statement = "expect([$a]" + assertions[i].statement
	}
	return append(assertions,
		assertion{mark: ").toBeTruthy(", statement: "expect($a > $b).toBeTruthy();"},
		assertion{mark: ").toBeCloseTo(", statement: "expect($a).toBeCloseTo($b);"},
		assertion{mark: ").toMatch(", statement: "expect('$a').toMatch(/$b/);"},
		assertion{mark: ").toThrow(", statement: "expect(() => $a).toThrow();"})
}
