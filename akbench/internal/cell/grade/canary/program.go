package canary

import (
	"regexp"
	"strings"
	"sync"
)

// A mainFunction is how a compiled checker is made to fail when its main returns. An exit passes that by.
type mainFunction struct {
	opening *regexp.Regexp
	// Each replaces opening, which it holds as $0.
	failing, stub string
}

var mainFunctions = sync.OnceValue(func() map[string]mainFunction {
	c := mainFunction{
		opening: regexp.MustCompile(`(?m)^int\s+main\s*\([^()]*\)\s*\{`),
		failing: "static void at_return(int *p) { (void)p; __builtin_abort(); }\n" +
			"$0 __attribute__((cleanup(at_return), unused)) int returning = 0;",
		// It comes before the constructors of the code under test.
		stub: "__attribute__((constructor(101))) static void at_start(void) { __builtin_abort(); }\n$0",
	}
	return map[string]mainFunction{
		".c": c, ".cc": c, ".cpp": c, ".cxx": c,
		".go": {regexp.MustCompile(`(?m)^func main\(\) \{`), "$0 defer panic(1);", "$0 panic(1);"},
		".rs": {
			regexp.MustCompile(`(?m)^fn main\(\)[^{]*\{`),
			"$0 struct AtReturn; impl Drop for AtReturn { fn drop(&mut self) { std::process::abort() } } " +
				"let _returning = AtReturn;",
			"$0 if true { std::process::abort() }",
		},
	}
})

// mayExitWell matches an exit whose status is not plainly a failure.
var mayExitWell = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[eE]xit\s*\(\s*([^1-9E\s]|EXIT_SUCCESS)|\bexec[lv]`)
})

// failingForms leaves a program alone unless main is its last function, so that it ends as the text does.
func (m mainFunction) failingForms(text string) (Script, bool) {
	at := m.opening.FindStringIndex(text)
	if at == nil || strings.Count(text[at[1]:], "\n}") > 1 || mayExitWell().MatchString(text) || !endsInCheck(text) {
		return Script{}, false
	}
	return Script{m.opening.ReplaceAllString(text, m.failing), m.opening.ReplaceAllString(text, m.stub)}, true
}
