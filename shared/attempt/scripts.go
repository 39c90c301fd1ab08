package attempt

import (
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/shell"
)

// scriptsOf returns the files that decide what a command does. Without a
// solution to tell, only its name shows that a script is not the work itself.
func scriptsOf(command []string, hasSolution bool) (scripts []string) {
	checkWords := []string{"test", "check", "verify", "grade", "gradlew", "mvnw"}
	for _, call := range shell.CallsOf(command) {
		script := call.Words[ScriptIndex(call.Words)]
		named := func(word string) bool { return strings.Contains(script, word) }
		switch {
		case call.Wraps:
		case path.Base(call.Words[0]) == "make":
			for _, name := range []string{"Makefile", "makefile", "GNUmakefile"} {
				scripts = append(scripts, path.Join(call.Dir, name))
			}
		case !path.IsAbs(script) && (hasSolution || slices.ContainsFunc(checkWords, named)):
			scripts = append(scripts, path.Join(call.Dir, script))
		}
	}
	return scripts
}
