package attempt

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"
)

var (
	shellWithText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\S*/)?(ba|da|z)?sh( -\w+)* -\w*c\w*$`)
	})
	shellOperator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[;&|()\n]+`) })
)

// scriptsOf returns the files that decide what a command does. Without a
// solution to tell, only its name shows that a script is not the work itself.
func scriptsOf(command []string, hasSolution bool) []string {
	for len(command) > 0 && (slices.Contains([]string{"env", "exec", "!", "if", "then", "else"}, command[0]) ||
		strings.Contains(command[0], "=")) {
		command = command[1:]
	}
	if len(command) == 0 {
		return nil
	}
	for i := 2; i < len(command); i++ {
		if shellWithText().MatchString(strings.Join(command[:i], " ")) {
			return scriptsInShellText(command[i], hasSolution)
		}
	}
	if path.Base(command[0]) == "make" {
		return []string{"Makefile", "makefile", "GNUmakefile"}
	}
	script := command[ScriptIndex(command)]
	named := func(word string) bool { return strings.Contains(script, word) }
	if hasSolution || slices.ContainsFunc([]string{"test", "check", "verify", "grade", "gradlew", "mvnw"}, named) {
		return []string{path.Clean(script)}
	}
	return nil
}

// scriptsInShellText reads a list of simple commands. It follows cd, but expands nothing.
func scriptsInShellText(text string, hasSolution bool) (scripts []string) {
	dir := "."
	for _, part := range shellOperator().Split(text, -1) {
		words, _ := shellquote.Split(part) // an operator within quotes leaves the words before them
		if len(words) == 2 && words[0] == "cd" {
			dir = path.Join(dir, words[1])
			continue
		}
		for _, script := range scriptsOf(words, hasSolution) {
			scripts = append(scripts, path.Join(dir, script))
		}
	}
	return scripts
}
