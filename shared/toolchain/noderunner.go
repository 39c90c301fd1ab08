package toolchain

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// testScripts are the usual names of a package's scripts that run its tests, the most telling first.
var testScripts = []string{"test:unit", "unit", "test", "test:node", "test:run", "test:ci"}

// unknownRunners write no report by themselves.
var unknownRunners = []string{"ava", "tap", "tape", "jasmine", "uvu", "karma"}

// keptOptions are those of a test script that the tests cannot load without. Each is true if it takes a value.
var keptOptions = map[TestRunner]map[string]bool{
	Vitest: {"--config": true, "-c": true, "--environment": true, "--dom": false, "--globals": false},
	Jest:   {"--config": true, "-c": true, "--env": true, "--forceExit": false, "--runInBand": false, "-i": false},
	Mocha: {
		"--config": true, "--require": true, "-r": true, "--import": true, "--loader": true, "--ui": true, "-u": true,
		"--timeout": true, "-t": true, "--file": true, "--exit": false, "--node-option": true, "-n": true,
	},
	NodeTest: {
		"--import": true, "--require": true, "-r": true, "--loader": true, "--conditions": true, "--expose-gc": false,
		"--experimental-strip-types": false, "--experimental-transform-types": false,
		"--experimental-test-module-mocks": false,
	},
	BunTest: {"--preload": true},
}

// nodeTestHome returns the closest package, from dir upward, that says how its tests are run. Many workspaces
// say so only at the top.
func (p Project) nodeTestHome(dir string) string {
	root := p.nodeRoot(dir)
	for above := range upward(dir) {
		if in := p.In(above); in.Has("package.json") {
			if _, scripted := in.scriptedSuite(); scripted || in.configuredRunner() != "" {
				return above
			}
		}
		if above == root {
			break
		}
	}
	return dir
}

// withNodeRunner also asks the packages above, since a workspace often declares one runner for all.
func (p Project) withNodeRunner(suite Suite) Suite {
	own := p.In(suite.Dir)
	if scripted, found := own.scriptedSuite(); found {
		suite.Runner, suite.Env, suite.Options = scripted.Runner, scripted.Env, scripted.Options
		return suite
	}
	if suite.Runner = own.configuredRunner(); suite.Runner != "" {
		return suite
	}
	for above := range upward(suite.Dir) {
		manifest := p.In(above).NodePackage()
		for _, runner := range []TestRunner{Vitest, Jest, Mocha} {
			if manifest.Uses(string(runner)) {
				suite.Runner = runner
				return suite
			}
		}
		if slices.ContainsFunc(unknownRunners, manifest.Uses) {
			return suite
		}
	}
	if suite.Runner = NodeTest; p.In(p.nodeRoot(suite.Dir)).nodeManager() == "bun" {
		suite.Runner = BunTest
	}
	return suite
}

// configuredRunner returns the runner whose settings lie at the top of the project.
func (p Project) configuredRunner() TestRunner {
	has := func(stem string) bool {
		return slices.ContainsFunc([]string{"ts", "mts", "js", "mjs", "cjs", "json", "yml", "yaml"},
			func(ext string) bool { return p.Has(stem + "." + ext) })
	}
	switch manifest := p.NodePackage(); {
	case has("vitest.config") || has("vitest.workspace"):
		return Vitest
	case has("jest.config") || manifest.Jest != nil:
		return Jest
	case has(".mocharc") || manifest.Mocha != nil:
		return Mocha
	}
	return ""
}

// scriptedSuite returns the runner that the package's test scripts start, with its variables and options.
func (p Project) scriptedSuite() (suite Suite, found bool) {
	for _, words := range p.testCommands() {
		if suite, _, found = readTestCommand(words); found {
			return suite, true
		}
	}
	return Suite{}, false
}

// testCommands returns the words of each command in the package's test scripts, the most telling first.
func (p Project) testCommands() (commands [][]string) {
	scripts := p.NodePackage().Scripts
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(scripts)), func(name string) bool {
		return !strings.HasPrefix(name, "test") && name != "mocha" && name != "jest"
	})
	for _, name := range slices.Concat(testScripts, others) {
		for _, command := range strings.FieldsFunc(scripts[name], func(r rune) bool { return r == '&' || r == ';' }) {
			words, _ := shellquote.Split(command) // A script that cannot be read names no runner.
			commands = append(commands, words)
		}
	}
	return commands
}

// readTestCommand also returns the words that follow the runner.
func readTestCommand(words []string) (suite Suite, args []string, found bool) {
	for i, word := range words {
		rest := words[i+1:]
		switch program := strings.TrimSuffix(path.Base(word), ".js"); {
		case isAssignment(word):
			suite.Env = append(suite.Env, word)
		case word == "--experimental-vm-modules":
			suite.Env = append(suite.Env, "NODE_OPTIONS="+word)
		case program == "vitest", program == "jest", program == "mocha", program == "_mocha":
			suite.Runner = TestRunner(strings.TrimPrefix(program, "_"))
		case program == "bun" && len(rest) > 0 && rest[0] == "test":
			suite.Runner = BunTest
		case program == "node" && slices.Contains(rest, "--test"):
			suite.Runner = NodeTest
		case program == "tsx" && slices.Contains(rest, "--test"):
			suite.Runner, suite.Options = NodeTest, []string{"--import=tsx"}
		case slices.Contains(unknownRunners, word):
			return Suite{}, nil, true
		}
		if suite.Runner != "" {
			suite.Options = append(suite.Options, keepOptions(rest, keptOptions[suite.Runner])...)
			return suite, rest, true
		}
	}
	return Suite{}, nil, false
}

// isAssignment passes over a value that only a shell could work out.
func isAssignment(word string) bool {
	if !strings.Contains(word, "=") {
		return false
	}
	matches, _ := regexp.MatchString("^[A-Z_][A-Z0-9_]*=[^$`]*$", word)
	return matches
}

func keepOptions(words []string, kept map[string]bool) (options []string) {
	for i, word := range words {
		name, _, joined := strings.Cut(word, "=")
		switch takesValue, known := kept[name]; {
		case !known:
		case joined || !takesValue:
			options = append(options, word)
		case i+1 < len(words):
			options = append(options, word, words[i+1])
		}
	}
	return options
}
