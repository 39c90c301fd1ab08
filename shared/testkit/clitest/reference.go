package clitest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/shared/cliapp"
)

// Reference checks that the page at path is the command reference of app, and
// that every command has a summary and examples that are valid calls.
func Reference(t *testing.T, app *cliapp.App, path string) {
	t.Helper()
	var page strings.Builder
	for _, topic := range app.Manual() {
		if topic.Summary == "" || len(topic.Examples) == 0 {
			t.Errorf("%q needs a summary and an example", topic.Synopsis)
		}
		for _, example := range topic.Examples {
			if checkCalls(t, app, topic.Synopsis, example) == 0 {
				t.Errorf("the example %q does not call %s", example, app.Name)
			}
		}
		writeTopic(&page, app.Name, topic)
	}
	Golden(t, path, page.String())
}

// checkCalls checks each call of app in a shell line, and returns their number.
func checkCalls(t *testing.T, app *cliapp.App, source, line string) int {
	t.Helper()
	calls := callsIn(t, app, source, line)
	for _, args := range calls {
		if err := app.Check(args); err != nil {
			t.Errorf("%s: %s: %v", source, line, err)
		}
	}
	return len(calls)
}

// callsIn returns the arguments of each call of app in a shell line.
func callsIn(t *testing.T, app *cliapp.App, source, line string) (calls [][]string) {
	t.Helper()
	if !strings.Contains(line, app.Name+" ") {
		return nil
	}
	line, _, _ = strings.Cut(line, " # ")
	words, err := shellquote.Split(line)
	if err != nil {
		t.Errorf("%s: %s: %v", source, line, err)
	}
	for len(words) > 0 {
		end := slices.IndexFunc(words, isShellOperator)
		if end < 0 {
			end = len(words)
		}
		command := words[:end]
		for len(command) > 0 && strings.Contains(command[0], "=") {
			command = command[1:]
		}
		if len(command) > 0 && command[0] == app.Name {
			calls = append(calls, command[1:])
		}
		words = words[min(end+1, len(words)):]
	}
	return calls
}

func isShellOperator(word string) bool {
	return slices.Contains([]string{"|", "||", "&&", "&", ";", "<", ">", ">>", "2>"}, word)
}

func writeTopic(page *strings.Builder, tool string, topic cliapp.Topic) {
	if topic.Name == "" {
		fmt.Fprintf(page,
			"# %s commands\n\nThis page is generated from `%s --help`. Flags may stand before or after arguments.\n",
			tool, tool)
	} else {
		fmt.Fprintf(page, "\n## %s\n\n`%s`: %s.\n", topic.Name, topic.Synopsis, topic.Summary)
	}
	if topic.Description != "" {
		fmt.Fprintf(page, "\n%s\n", strings.ReplaceAll(topic.Description, "<", `\<`))
	}
	writeEntries(page, "Command", topic.Commands)
	writeEntries(page, "Flag", topic.Flags)
	fmt.Fprintf(page, "\n```sh\n%s\n```\n", strings.Join(topic.Examples, "\n"))
}

func writeEntries(page *strings.Builder, heading string, entries []cliapp.Entry) {
	if len(entries) == 0 {
		return
	}
	escape := strings.NewReplacer("|", `\|`, "<", `\<`).Replace
	fmt.Fprintf(page, "\n| %s | Meaning |\n|---|---|\n", heading)
	for _, entry := range entries {
		fmt.Fprintf(page, "| `%s` | %s |\n", escape(entry.Term), escape(entry.Meaning))
	}
}
