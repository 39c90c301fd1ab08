package lint

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A runner is a program that runs commands which the project defines.
type runner string

// The runners whose commands are recognised. npmRunner stands for pnpm, yarn and bun too.
const (
	npmRunner  runner = "npm"
	makeRunner runner = "make"
	justRunner runner = "just"
)

var (
	separators = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&&|\|\||[;|]`) })
	plainName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w(?:[\w:.-]*\w)?$`) })
	plainPath  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\w.][\w.@+-]*(?:/[\w.@+-]+)*/?$`)
	})
	placeholders = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`\.\.\.|XX|NNN|YYYY|(?i:\b(?:foo|bar|baz|xxx+|xyz|x|n|path/to|name|file(?:name)?|target|script|command|feature)\b(?:$|[./])|\b(?:my|your|some|example|new)[-_]|[-_]name\b)|\b(?:My|Your|Name|Nome?|Nombre)[A-Z]|[a-z]Name\b`)
	})
)

var interpreters = []string{"sh", "bash", "zsh", "source", "python", "python3", "node", "tsx", "ts-node", "ruby", "pwsh"}

// inCommandLine finds the project commands and scripts that a shell line runs.
// A line in prose may hold placeholders such as <name>, which a shell parser would refuse.
func inCommandLine(text string) []reference {
	text, _, _ = strings.Cut(strings.TrimPrefix(text, "$ "), " #")
	var found []reference
	for _, part := range separators().Split(text, -1) {
		words := strings.Fields(part)
		for len(words) > 0 && strings.Contains(words[0], "=") {
			words = words[1:]
		}
		if len(words) > 2 && words[1] == "run" && (words[0] == "uv" || words[0] == "poetry") {
			words = words[2:]
		}
		if m, ok := inCommand(words); ok {
			found = append(found, m)
		}
	}
	return found
}

func inCommand(words []string) (reference, bool) {
	if len(words) > 0 && strings.HasPrefix(words[0], "./") {
		return script(words[0])
	}
	if len(words) < 2 {
		return reference{}, false
	}
	switch program := words[0]; {
	case program == "make":
		// With -C or -f the targets are those of some other file.
		elsewhere := slices.Contains(words, "-C") || slices.Contains(words, "-f")
		m, ok := projectCommand(makeRunner, words[1])
		return m, ok && !elsewhere
	case program == "just":
		return projectCommand(justRunner, words[1])
	case slices.Contains(packageManagers, program):
		return inPackageCommand(program, words[1:])
	case slices.Contains(interpreters, program):
		return script(words[1])
	}
	return reference{}, false
}

func projectCommand(program runner, name string) (reference, bool) {
	return reference{Kind: commandReference, Runner: program, Target: name}, plainName().MatchString(name) &&
		!isPlaceholder(name)
}

// script recognises a script by its extension; without one, ./app is more
// likely something that the build makes.
func script(word string) (reference, bool) {
	p, ok := asPath(word)
	return reference{Kind: pathReference, Target: p}, ok && path.Ext(p) != ""
}

// asPath returns the relative path that code spells, without a trailing line
// number, anchor or test name.
func asPath(code string) (string, bool) {
	if i := strings.IndexAny(code, ":#"); i >= 0 {
		code = code[:i]
	}
	return code, strings.Contains(strings.TrimSuffix(code, "/"), "/") && plainPath().MatchString(code) &&
		!isPlaceholder(code)
}

// isPlaceholder reports whether name is there to be replaced, like my-feature or foo.
func isPlaceholder(name string) bool { return placeholders().MatchString(name) }
