package toolchain

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// Stack is one language's toolchain as the repository uses it. A command that it lacks is empty.
type Stack struct {
	Name string
	// Description comes from the file Manifest.
	Description, Manifest      string
	Install, Build, Test, Lint string
	// Setup holds the GitHub Actions that provide the toolchain.
	Setup []Action
}

// Action is a step of a GitHub workflow, with its inputs as "key: value".
type Action struct {
	Uses string
	With []string
}

// Commands are those of the whole repository: one for each stack, or the task runner's.
type Commands struct{ Install, Build, Test, Lint []string }

// Stacks returns how the project uses each of its toolchains.
func (p Project) Stacks() []Stack {
	var stacks []Stack
	for _, t := range p.Toolchains() {
		if stack := t.stack(p); stack != nil {
			stacks = append(stacks, *stack)
		}
	}
	return stacks
}

// Commands returns the project's commands. A target of its task runner wins
// over the toolchain's own command, since it is what the maintainers run.
func (p Project) Commands(stacks []Stack) Commands {
	tasks := runnerTasks(p)
	choose := func(of func(Stack) string, targets ...string) (commands []string) {
		for _, target := range targets {
			if command := tasks[target]; command != "" {
				return []string{command}
			}
		}
		for _, stack := range stacks {
			if command := of(stack); command != "" {
				commands = append(commands, command)
			}
		}
		return commands
	}
	commands := Commands{
		// A target named "install" mostly installs the product on the system.
		Install: choose(func(s Stack) string { return s.Install }, "deps", "install-deps", "install-dev"),
		Build:   choose(func(s Stack) string { return s.Build }, "build"),
		Test:    choose(func(s Stack) string { return s.Test }, "test", "tests"),
		Lint:    choose(func(s Stack) string { return s.Lint }, "lint"),
	}
	none := func(Stack) string { return "" }
	if commands.Build == nil && len(stacks) == 0 {
		commands.Build = choose(none, "all")
	}
	if commands.Test == nil {
		commands.Test = choose(none, "check")
	}
	return commands
}

// runnerTasks maps the targets of Make, just and Task to the commands that run them.
func runnerTasks(p Project) map[string]string {
	tasks := map[string]string{}
	for _, runner := range []struct {
		program string
		files   []string
		targets func(string) []string
	}{
		{"task", []string{"Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml"}, taskTargets},
		{"just", []string{"justfile", "Justfile", ".justfile"}, justRecipes},
		{"make", []string{"GNUmakefile", "Makefile", "makefile"}, makeTargets},
	} {
		if at := slices.IndexFunc(runner.files, p.Has); at >= 0 {
			for _, target := range runner.targets(p.Read(runner.files[at])) {
				tasks[target] = runner.program + " " + target
			}
		}
	}
	return tasks
}

// ruleHeads returns the words before the colon of each unindented line that is no assignment.
func ruleHeads(text string) (heads [][]string) {
	for line := range strings.Lines(text) {
		head, rest, ok := strings.Cut(line, ":")
		if ok && head != "" && !strings.ContainsAny(head[:1], " \t#") &&
			!strings.HasPrefix(strings.TrimLeft(rest, ":"), "=") {
			heads = append(heads, strings.Fields(head))
		}
	}
	return heads
}

func makeTargets(text string) []string {
	return slices.Concat(slices.DeleteFunc(ruleHeads(text), func(words []string) bool {
		return strings.Contains(strings.Join(words, ""), "=")
	})...)
}

// justRecipes returns the recipes that run without arguments.
func justRecipes(text string) (names []string) {
	required := func(parameter string) bool { return parameter[0] != '*' && !strings.ContainsAny(parameter, `="'`) }
	for _, words := range ruleHeads(text) {
		if len(words) > 0 && !slices.ContainsFunc(words[1:], required) {
			names = append(names, strings.TrimPrefix(words[0], "@"))
		}
	}
	return names
}

func taskTargets(text string) (names []string) {
	document, err := yamlfile.ParseOne("Taskfile", text)
	if err != nil || document.Get("tasks") == nil {
		return nil
	}
	for _, key := range document.Get("tasks").Keys() {
		names = append(names, key.Text)
	}
	return names
}
