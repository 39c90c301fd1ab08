package importer

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
	"github.com/rigkit-dev/rigkit/shared/file/tomlfile"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const noReference = "the reference needs a library that the exercise does not declare, so these have no solution, " +
	"and every hidden test is required"

// languages gives each language's way of running its tests. It may adjust the
// exercise's files, as by switching on the tests that Exercism ships skipped.
var languages = map[string]func(*exercise) task.Spec{
	"go": func(*exercise) task.Spec {
		return task.Spec{Evaluators: []string{"go_test_evaluator"}, Tools: []string{"go"}}
	},
	"python": func(*exercise) task.Spec {
		return task.Spec{Evaluators: []string{"pytest_evaluator"}, Tools: []string{"python3"}}
	},
	"javascript": javascript,
	"rust":       rust,
	"java":       java,
	"cpp":        cpp,
}

func junit(tools, setup []string, command ...string) task.Spec {
	const id = "junit_evaluator"
	return task.Spec{Evaluators: []string{id}, EvaluatorInputs: map[string]task.EvaluatorInput{
		id: {Command: command},
	}, Tools: tools, Setup: setup}
}

// shell runs a script in which $0 is the report's path.
func shell(script string) []string { return []string{"sh", "-c", script, testrun.ReportPlaceholder} }

func (e *exercise) editTests(pattern, replacement string) {
	matcher := regexp.MustCompile(pattern)
	for name := range e.hidden {
		e.hidden.set(name, matcher.ReplaceAllString(e.hidden.text(name), replacement))
	}
}

func javascript(e *exercise) task.Spec {
	e.editTests(`\bx(test|it|describe)\(`, "$1(")
	// Linters and type declarations would double what every run has to copy.
	var manifest map[string]json.RawMessage
	var tools map[string]string
	if json.Unmarshal(e.visible["package.json"].Content(), &manifest) == nil &&
		json.Unmarshal(manifest["devDependencies"], &tools) == nil {
		maps.DeleteFunc(tools, func(name, _ string) bool {
			return strings.Contains(name, "eslint") || strings.HasPrefix(name, "@types/")
		})
		manifest["devDependencies"], _ = json.Marshal(tools) // what was just decoded encodes
		text, _ := json.MarshalIndent(manifest, "", "  ")
		e.visible.set("package.json", string(text)+"\n")
	}
	return junit([]string{"node", "npm"}, []string{toolchain.NpmInstall},
		slices.Concat(draft.JestCommand, e.config.Files.Test)...)
}

func rust(e *exercise) task.Spec {
	crates := func(name string) []string {
		var manifest struct{ Dependencies map[string]any }
		_ = tomlfile.Unmarshal(e.all[name].Content(), &manifest) // cargo explains a broken one better
		return slices.Collect(maps.Keys(manifest.Dependencies))
	}
	declared := crates("Cargo.toml")
	if slices.ContainsFunc(crates(".meta/Cargo-example.toml"), func(crate string) bool {
		return !slices.Contains(declared, crate)
	}) {
		e.notes = append(e.notes, noReference)
	}
	var setup []string
	if len(declared) > 0 {
		setup = []string{"cargo fetch"}
	}
	// Only the files under tests/ count: the reference's own unit tests are not
	// the agent's to pass. The JUnit format is behind a nightly switch.
	return junit([]string{"cargo", "rustc", "cc"}, setup,
		shell(`RUSTC_BOOTSTRAP=1 cargo test --offline --no-fail-fast --test '*' -- --include-ignored -Z unstable-options --format junit >"$0"`)...)
}

func java(e *exercise) task.Spec {
	e.editTests(`(?m)^[ \t]*@(Disabled|Ignore)\b.*\r?\n`, "")
	e.notes = append(e.notes,
		"the Gradle wrapper is not used: Maven fetches the libraries, and javac and JUnit's console run the tests")
	libraries := []string{"org.junit.platform:junit-platform-console-standalone:1.10.0"}
	for _, m := range regexp.MustCompile(`(?i)implementation\s+["']([\w.-]+:[\w.-]+:[\w.-]+)["']`).
		FindAllStringSubmatch(e.all.text("build.gradle"), -1) {
		libraries = append(libraries, m[1])
	}
	maps.DeleteFunc(e.visible, func(name string, _ *workspace.File) bool { return strings.Contains(name, "gradle") })

	var pom strings.Builder
	pom.WriteString(
		"<project>\n  <modelVersion>4.0.0</modelVersion>\n  " +
			"<groupId>exercise</groupId><artifactId>exercise</artifactId><version>1</version>\n  <dependencies>\n")
	for _, library := range libraries {
		part := strings.Split(library, ":")
		fmt.Fprintf(&pom,
			"    <dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>\n",
			part[0], part[1], part[2])
	}
	e.visible.set("pom.xml", pom.String()+"  </dependencies>\n</project>\n")
	return junit([]string{"java", "javac", "mvn"},
		[]string{
			`mvn --quiet --batch-mode -Dmaven.repo.local="$HOME/m2" dependency:copy-dependencies -DoutputDirectory=lib`,
		},
		shell(`classes=$(mktemp -d) && javac -encoding UTF-8 -proc:none -cp 'lib/*' -d "$classes" $(find src -name '*.java') && `+
			`java -cp "lib/*:$classes" org.junit.platform.console.ConsoleLauncher --scan-classpath "$classes" --reports-dir "$0"`)...)
}

func cpp(e *exercise) task.Spec {
	e.notes = append(e.notes, "CMake is not used: c++ builds the tests directly, and warnings are not errors")
	delete(e.visible, "CMakeLists.txt")
	for name := range e.hidden {
		if strings.Contains(e.hidden.text(name), "<boost/") {
			e.notes = append(e.notes, "these need Boost's headers")
		}
	}
	sources := slices.DeleteFunc(slices.Concat(e.config.Files.Test, e.editable()), func(name string) bool {
		return path.Ext(name) != ".cpp"
	})
	// Catch's main takes most of the time, and so is built once. The program's
	// name is part of every test's.
	return junit([]string{"c++"}, []string{"c++ -std=c++17 -c test/tests-main.cpp -o test/tests-main.o"},
		append(shell(
			`program=$(mktemp -d)/tests && c++ -std=c++17 -pthread -DEXERCISM_RUN_ALL_TESTS "$@" test/tests-main.o -o "$program" && "$program" -r junit -o "$0"`), sources...)...)
}
