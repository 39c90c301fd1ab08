package canary

import (
	"regexp"
	"slices"
	"sync"
)

// In these languages one canary that does not compile takes all the others with it. So a test
// is copied only if its annotations and macros, which may hide a return, are all known.

var closingBrace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\}\s*$`) })

var rust = sync.OnceValue(func() *language {
	const marker = `#\[(\w+::)?test(\(.*\))?\]`
	return &language{
		header:   regexp.MustCompile(`^([ \t]*)(?:pub )?(?:async )?fn (\w+)\(\)(?: -> [^{]+)?\s*\{\s*$`),
		marker:   regexp.MustCompile(marker),
		closer:   "}",
		closes:   closingBrace(),
		harmless: regexp.MustCompile(marker + `|\b(assert(_eq|_ne)?|vec|format|e?println|matches|panic|json)!`),
		// The last is a body that ends in an expression, which no statement may follow.
		uncopyable: regexp.MustCompile(`\breturn\b|#\[|\w!\s*[(\[{]|\(\) ->|[^;}\s]\s*$`),
		fixtures:   regexp.MustCompile(`\(\) -> [^{]*[^{\s]`),
		longQuotes: []string{`"`},
		word:       regexp.MustCompile(`_*[^_]+`),
		spareWords: []string{"_empty", "_twice", "_order"},
		assertions: calls("assert", "_eq!($a, $b);", "_ne!($a, $a);", "!($a > $b);"),
		failure:    `panic!("got $a, want $b");`,
	}
})

var java = sync.OnceValue(func() *language {
	junit := []string{
		"assertEquals($a, $b);", "assertTrue($a > $b);", "assertFalse($a < $b);", `assertNull("$a");`,
		"assertNotNull(null);", "assertArrayEquals(new int[] {$a}, new int[] {$b});",
		"assertThrows(Exception.class, () -> {});",
	}
	assertJ := []string{
		"assertThat($a).isEqualTo($b);", "assertThatThrownBy(() -> {});",
		"assertThatExceptionOfType(Exception.class).isThrownBy(() -> {});",
	}
	return &language{
		header:         regexp.MustCompile(`^([ \t]*)(?:@Test )?(?:public )?(?:final )?void (\w+)\(\)[\w ,.]*\s*\{\s*$`),
		marker:         regexp.MustCompile(`@Test\b`),
		closer:         "}",
		closes:         closingBrace(),
		harmless:       regexp.MustCompile(`@(Test\s|DisplayName\b|Order\b|SuppressWarnings\b|Override\b)`),
		uncopyable:     regexp.MustCompile(`\b(return|throw|org)\b|while \(true|for \(;;|\.expect\w*\(|(?m:^\s*@)`),
		uncopyableFile: regexp.MustCompile(`\bExpected[A-Z]|\bclass \w+ extends\b|ExceptionHandler\b`),
		longQuotes:     []string{`"""`},
		word:           regexp.MustCompile(`\w[a-z0-9]*`),
		spareWords:     []string{"Empty", "Twice", "Order"},
		assertions: slices.Concat(
			staticCalls("org.junit", "Assert", junit),
			staticCalls("org.junit.jupiter.api", "Assertions", junit),
			staticCalls("org.assertj.core.api", "Assertions", assertJ)),
		failure: `throw new AssertionError("got $a, want $b");`,
	}
})

// staticCalls name their class in full, since a test's own method of the same name would hide an imported one.
func staticCalls(pkg, class string, falseCalls []string) []assertion {
	imported := regexp.MustCompile(`import (static )?` + regexp.QuoteMeta(pkg) + `\.(` + class + `\b|\*)`)
	assertions := calls("", falseCalls...)
	for i, a := range assertions {
		assertions[i].statement, assertions[i].imported = pkg+"."+class+"."+a.statement, imported
	}
	return assertions
}

// cpp returns what the frameworks of C++ share.
func cpp(header string) *language {
	return &language{
		header: regexp.MustCompile(`^([ \t]*)` + header + `\s*\{\s*$`),
		closer: "}",
		closes: closingBrace(),
		harmless: regexp.MustCompile(`\b(TEST|REQUIRE|CHECK|EXPECT|ASSERT)(_(CASE|F|EQ|NE|[LG][TE]|TRUE|FALSE|STREQ|` +
			`NEAR|THAT|(NO_?)?THROWS?(_AS)?))?\(`),
		uncopyable: regexp.MustCompile(`\breturn\b|\b[A-Z][A-Z_]{2,} ?\(|(?m:^\s*#)`),
		longQuotes: []string{`"`},
	}
}

// catch2 serves for doctest too. A tag with "!" may turn a failure into a pass.
var catch2 = sync.OnceValue(func() *language {
	l := cpp(`TEST_CASE\( ?"([^"]*)"(?:, "[^"!]*")? ?\)`)
	l.word, l.joiner, l.spareWords = regexp.MustCompile(`[A-Za-z0-9]+`), " ", []string{"empty", "twice", "again"}
	for _, macro := range []string{"REQUIRE", "CHECK"} {
		l.assertions = append(l.assertions, calls(macro, "($a == $b);", "_FALSE($a < $b);")...)
	}
	l.failure = `FAIL("got $a, want $b");`
	return l
})

var googleTest = sync.OnceValue(func() *language {
	l := cpp(`TEST(?:_F)?\(\w+, (\w+)\)`)
	l.word, l.spareWords = regexp.MustCompile(`\w[a-z0-9]*`), []string{"Empty", "Twice", "Order"}
	for _, macro := range []string{"EXPECT_", "ASSERT_"} {
		l.assertions = append(l.assertions,
			calls(macro, "EQ($a, $b);", "NE($a, $a);", "TRUE($a > $b);", "FALSE($a < $b);", `STREQ("$a", "$b");`)...)
	}
	l.failure = `FAIL() << "got $a, want $b";`
	return l
})
