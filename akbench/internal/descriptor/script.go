package descriptor

import (
	"path/filepath"
	"regexp"
	"sync"
)

var (
	interpreter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^((ba|da|z)?sh|python[\d.]*|node|ruby|perl)$`) })
	// bareFlag matches the interpreters' common flags that do not take a file as their value.
	bareFlag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(-[euvwxsBEIO]+|--test)$`) })
)

// ScriptIndex returns which word of a command names what it runs: the script
// that an interpreter is given, or else the program, which is word 0.
func ScriptIndex(command []string) int {
	if len(command) == 0 || !interpreter().MatchString(filepath.Base(command[0])) {
		return 0
	}
	for i := 1; i < len(command); i++ {
		if !bareFlag().MatchString(command[i]) {
			return i
		}
	}
	return 0
}
