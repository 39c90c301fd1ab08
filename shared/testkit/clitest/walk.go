package clitest

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/shared/cliapp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// Walk calls every command of a tool with --json: with a wrong flag, with
// made-up arguments, and as each example in its help does.
type Walk struct {
	App *cliapp.App
	// Plain names the commands that have no --json.
	Plain []string
	// Places are the situations to try, by name. Each command gets a shell of its own.
	Places map[string]func(*testing.T) *Shell
	// Skip, if set, leaves out a call, such as one that serves until it is stopped.
	Skip func(args []string) bool
}

// PlacesAfter returns a place for each script: a new shell in which it has run.
func PlacesAfter(tool string, scripts map[string]string) map[string]func(*testing.T) *Shell {
	places := map[string]func(*testing.T) *Shell{}
	for name, script := range scripts {
		places[name] = func(t *testing.T) *Shell {
			shell := NewShell(t, tool)
			shell.carryOn(t, script)
			return shell
		}
	}
	return places
}

// Run demands of each call one JSON object on stdout, which agrees with the
// exit status, and on failure has a code, a message and a next step.
func (w Walk) Run(t *testing.T) {
	t.Helper()
	manual := w.App.Manual()
	for _, topic := range manual[1:] {
		hasJSON := slices.ContainsFunc(slices.Concat(topic.Flags, manual[0].Flags), func(flag cliapp.Entry) bool {
			return flag.Term == "--json"
		})
		switch {
		case slices.Contains(w.Plain, topic.Name):
			continue
		case !hasJSON:
			t.Errorf("%s has no --json", topic.Name)
			continue
		}
		for name, place := range w.Places {
			t.Run(topic.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				shell := place(t)
				for _, args := range w.calls(t, topic) {
					call := shellquote.Join(slices.Concat([]string{w.App.Name, "--json"}, args)...)
					checkDocument(t, call, shell.Try(t, call))
				}
			})
		}
	}
}

func (w Walk) calls(t *testing.T, topic cliapp.Topic) [][]string {
	t.Helper()
	bare, full := strings.Fields(topic.Name), strings.Fields(topic.Name)
	for _, argument := range strings.Fields(topic.Synopsis)[1+len(bare):] {
		if full = append(full, "no-such-thing"); !strings.HasPrefix(argument, "[") {
			bare = append(bare, "no-such-thing")
		}
	}
	calls := [][]string{append(slices.Clone(bare), "--no-such-flag"), full, bare}
	for _, example := range topic.Examples {
		calls = append(calls, callsIn(t, w.App, topic.Synopsis, example)...)
	}
	calls = slices.CompactFunc(calls, slices.Equal)
	if w.Skip != nil {
		calls = slices.DeleteFunc(calls, w.Skip)
	}
	return calls
}

func checkDocument(t *testing.T, call string, result Result) {
	t.Helper()
	document := output.Outcome{OK: true} // a document that cannot fail may leave "ok" out
	if err := json.Unmarshal([]byte(result.Stdout), &document); err != nil || !strings.HasPrefix(result.Stdout, "{") {
		t.Errorf("%s: stdout is not one JSON object (%v):\n%s%s", call, err, result.Stdout, result.Stderr)
		return
	}
	switch problem := document.Error; {
	case document.OK != (result.Status == exitcode.Done):
		t.Errorf("%s: exit status %d, but ok is %t:\n%s", call, result.Status, document.OK, result.Stdout)
	case !document.OK && (problem == nil || problem.Code == "" || problem.Message == "" || problem.Hint == "" ||
		problem.Hint == exitcode.UnforeseenHint):
		t.Errorf("%s: a failure needs a code, a message and a hint of its own, and has %+v", call, problem)
	}
}
