package grade

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// widenGo turns a "go test" of single packages into one of the module. It returns
// nil for any other command: a pattern with ... is its author's idea of the suite.
func widenGo(command []string) []string {
	isPackage := func(word string) bool { return word == "." || strings.HasPrefix(word, "./") }
	if len(command) < 2 || command[0] != "go" || command[1] != "test" ||
		slices.ContainsFunc(command, func(word string) bool {
			return isPackage(word) && strings.HasSuffix(word, "...")
		}) {
		return nil
	}
	first := slices.IndexFunc(command, isPackage)
	if first < 0 {
		return nil
	}
	return slices.Concat(command[:first], []string{"./..."}, slices.DeleteFunc(slices.Clone(command[first:]), isPackage))
}

// widen turns a command that names some of the hidden files into one that runs the
// other tests among files. If it overlaps, it runs the named ones too. It is nil
// if there is nothing more to run. Paths start at the working folder.
func widen(command, hidden, files []string) (wide []string, overlaps bool) {
	if len(command) == 3 && command[0] == "sh" && command[1] == "-c" {
		if script := widenScript(command[2], hidden, files); script != "" {
			return []string{"sh", "-c", script}, false
		}
		return nil, false
	}
	if command[0] == "cargo" || command[0] == "mvn" {
		wide = slices.DeleteFunc(slices.Clone(command), picksTests)
		if len(wide) < len(command) {
			return wide, true
		}
	}
	isNamed := func(word string) bool { return slices.Contains(hidden, path.Clean(word)) }
	named := where(command[1:], func(word string) bool { return isNamed(word) && toolchain.InTestSuite(word) })
	if len(named) == 0 {
		return nil, false
	}
	at := slices.Index(command[1:], named[0]) + 1
	wide = slices.DeleteFunc(slices.Clone(command), func(word string) bool { return slices.Contains(named, word) })
	if slices.ContainsFunc(wide, findsItsTests) {
		return slices.DeleteFunc(wide, func(word string) bool { return word == "--runTestsByPath" }), true
	}
	if others := otherTests(named, files); len(others) > 0 {
		return slices.Insert(wide, at, others...), false
	}
	return nil, false
}

// picksTests recognises the options with which a drafted command of Cargo or Maven chooses its tests.
func picksTests(word string) bool {
	return word == "--tests" || word == "--also-make" || slices.ContainsFunc([]string{"--test=", "-Dtest=", "--projects="},
		func(option string) bool { return strings.HasPrefix(word, option) })
}

// findsItsTests recognises the runners that, given no file, run what the project's settings call its suite.
func findsItsTests(word string) bool {
	return slices.Contains([]string{"pytest", "jest", "vitest", "bun"}, path.Base(word))
}

// widenScript replaces the hidden files where a shell script lists them, and is empty if it does not.
func widenScript(script string, hidden, files []string) string {
	var named, words []string
	const before, after = `([\s"'=])`, `($|[\s"';)|&>])`
	for _, name := range where(hidden, toolchain.InTestSuite) {
		word := regexp.QuoteMeta(shellquote.Join(FileArgument(name)))
		if listed, _ := regexp.MatchString(before+word+after, script); listed {
			named, words = append(named, name), append(words, word)
		}
	}
	others := otherTests(named, files)
	if len(others) == 0 {
		return ""
	}
	list := regexp.MustCompile(fmt.Sprintf("%s(?:%s)(?: (?:%[2]s))*%s", before, strings.Join(words, "|"), after))
	return list.ReplaceAllString(script, "${1}"+strings.ReplaceAll(shellquote.Join(others...), "$", "$$")+"${2}")
}

// otherTests returns the files that hold tests as the named ones do, apart from those.
func otherTests(named, files []string) (others []string) {
	for _, file := range files {
		isLike := func(test string) bool {
			return language(test) == language(file) && (toolchain.IsTest(file) || standsBeside(file, test))
		}
		isNamed := func(test string) bool { return path.Clean(test) == file }
		if slices.ContainsFunc(named, isLike) && !slices.ContainsFunc(named, isNamed) && !toolchain.IsTestConfig(file) &&
			!strings.Contains("/"+file, "/node_modules/") {
			others = append(others, FileArgument(file))
		}
	}
	return others
}

// standsBeside recognises a test with no telling name, such as test/unit/parse.js, by the folder that it shares with a
// known one.
func standsBeside(file, test string) bool {
	rest, below := strings.CutPrefix(file, path.Dir(test)+"/")
	return below && toolchain.IsTestSupport(test) && !isTestAid(rest)
}

// isTestAid reports whether a file lies in a folder of what tests use.
func isTestAid(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
		return slices.Contains([]string{"fixtures", "helpers", "support", "testdata", "mocks"}, strings.Trim(folder, "_"))
	})
}

// language returns a file's extension, and one for all that Node runs.
func language(name string) string {
	if ext := path.Ext(name); !slices.Contains(toolchain.ScriptExtensions, ext) {
		return ext
	}
	return ".js"
}

// FileArgument keeps a program from taking a file for a flag.
func FileArgument(name string) string {
	if strings.HasPrefix(name, "-") {
		return "./" + name
	}
	return name
}
