package attempt

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	interpreter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((ba|da|z)?sh|python[\d.]*|node|ruby|perl)$`)
	})
	// bareFlag matches the interpreters' common flags that do not take a file as their value.
	bareFlag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(-[euvwxsBEIO]+|--test)$`) })
)

var scriptExtensions = []string{".sh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl"}

// ScriptIndex returns which word of a command names what it runs: the script
// that an interpreter is given, or else the program, which is word 0.
func ScriptIndex(command []string) int {
	if len(command) == 0 || !interpreter().MatchString(filepath.Base(command[0])) {
		return 0
	}
	mayBeValue := false
	for i := 1; i < len(command); i++ {
		switch word := command[i]; {
		case word == "-c", word == "-m": // the code is in the next word, or in a module
			return 0
		case strings.HasPrefix(word, "-"):
			mayBeValue = !bareFlag().MatchString(word) && !strings.Contains(word, "=")
		case mayBeValue && !slices.Contains(scriptExtensions, filepath.Ext(word)):
			mayBeValue = false
		default:
			return i
		}
	}
	return 0
}
