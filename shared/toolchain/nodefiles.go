package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// NeedsFiles reports whether the runner has to be told a suite's files, and loads whatever it is told.
func (r TestRunner) NeedsFiles() bool { return r == Mocha || r == NodeTest }

// namedFiles returns those of a suite's files that the package itself gives to its runner. The others are
// tests of types, tests for a browser and the like, and Mocha stops at the first file that it cannot load.
func (p Project) namedFiles(suite Suite) []string {
	if !suite.Runner.NeedsFiles() {
		return nil
	}
	patterns := p.In(suite.Dir).testPatterns(suite.Runner)
	return slices.DeleteFunc(slices.Clone(suite.Files), func(name string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := doublestar.Match(pattern, strings.TrimPrefix(name, suite.Dir+"/")) // A bad one matches nothing.
			return matches
		})
	})
}

// testPatterns returns globs of the files that the package's scripts and settings give to a runner.
func (p Project) testPatterns(runner TestRunner) (patterns []string) {
	settings := ""
	if runner == Mocha {
		settings = p.mochaSettings()
	}
	for _, words := range p.testCommands() {
		scripted, args, _ := readTestCommand(words)
		if scripted.Runner != runner {
			continue
		}
		places := append(operands(args, runner), specsIn(settings)...)
		switch {
		case len(places) > 0:
		case runner == Mocha:
			places = []string{"test"}
		default: // Node searches the whole package.
			return nil
		}
		options := strings.Join(args, " ") + settings
		inFolder := "*.{js,cjs,mjs}"
		if strings.Contains(options, "extension") {
			inFolder = "*"
		}
		if runner == NodeTest || strings.Contains(options, "recursive") {
			inFolder = "**/" + inFolder
		}
		for _, place := range places {
			patterns = append(patterns, path.Clean(place), path.Clean(place)+".js", path.Join(place, inFolder))
		}
	}
	return patterns
}

// otherValueOptions take a value, and are not among the keptOptions.
var otherValueOptions = []string{
	"--reporter", "-R", "--reporter-option", "--reporter-options", "-O", "--extension", "--ignore", "--exclude",
	"--grep", "-g", "--slow", "-s", "--retries", "--jobs", "-j", "--test-reporter", "--test-reporter-destination",
}

// operands returns the arguments that are neither options nor their values.
func operands(args []string, runner TestRunner) (found []string) {
	for i, word := range args {
		isValue := i > 0 && (keptOptions[runner][args[i-1]] || slices.Contains(otherValueOptions, args[i-1]))
		if !isValue && !strings.HasPrefix(word, "-") {
			found = append(found, word)
		}
	}
	return found
}

// mochaSettings returns the text of Mocha's settings, in whichever language they are written.
func (p Project) mochaSettings() (text string) {
	for _, ext := range []string{"cjs", "js", "yaml", "yml", "jsonc", "json"} {
		text += p.text(".mocharc."+ext) + "\n"
	}
	return text + mochaField().FindString(p.text("package.json"))
}

var (
	mochaField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"mocha"\s*:\s*\{(?:"[^"]*"|[^"}])*`) })
	// specValue matches a list in brackets, a YAML list, or one value.
	specValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\bspec["']?\s*:(\s*\[[^\]]*|(?:\s*- +\S+)+|\s*\S+)`)
	})
	specWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:[\w./*@]|\{[^}]*\})(?:[-\w./*@]|\{[^}]*\})*`) })
)

// specsIn returns the files, folders and globs that Mocha's settings list under spec.
func specsIn(settings string) []string {
	match := specValue().FindStringSubmatch(settings)
	if match == nil {
		return nil
	}
	return specWord().FindAllString(match[1], -1)
}
