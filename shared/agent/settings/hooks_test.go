package settings

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/agent"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestHooksOfAnyEventComeAndGo(t *testing.T) {
	originals := []string{
		"", "{}\n", `{"version":1}`, `{"hooks":{"Stop":[]}}`,
		"\uFEFF{\r\n\t\"a\": 1.0e0, // why\r\n\t\"hooks\": {\"PreToolUse\": [7, {\"command\": [1]}]}\r\n}",
		`{"hooks": {"Stop": [{"command": "theirs", "hooks": [{"command": "theirs"}]}]}}`,
	}
	agents := slices.DeleteFunc(slices.Clone(agent.All), func(a *agent.Agent) bool {
		return a.Hooks == nil || a.Hooks.Plugin
	})
	events := []string{"PreToolUse", "Stop"}
	rapid.Check(t, func(t *rapid.T) {
		form := rapid.SampledFrom(agents).Draw(t, "agent").Hooks
		original := []byte(rapid.SampledFrom(originals).Draw(t, "original"))
		file, added := must(ParseHooks(form, original)), map[string][]string{}
		for range rapid.IntRange(1, 4).Draw(t, "count") {
			event := rapid.SampledFrom(events).Draw(t, "event")
			h := NewHandler(form, Command{Scope: agent.Project, POSIX: "ours", Timeout: time.Second})
			h.Matcher = rapid.SampledFrom([]string{"", "Bash|Edit"}).Draw(t, "matcher")
			if err := file.Add(event, h); err != nil {
				t.Fatal(err)
			}
			added[event] = append(added[event], h.Matcher)
		}

		file = must(ParseHooks(form, file.Bytes()))
		for _, event := range events {
			var matchers []string
			ours := slices.DeleteFunc(file.Hooks(event), func(h Hook) bool { return h.Command+h.Bash != "ours" })
			for _, h := range ours {
				matchers = append(matchers, h.Matcher)
			}
			if err := file.Remove(ours...); err != nil || !slices.Equal(matchers, added[event]) {
				t.Fatalf("%s had the matchers %q, want %q; %v", event, matchers, added[event], err)
			}
		}
		tidied := file.Bytes()
		if bytes.Contains(tidied, []byte("ours")) ||
			bytes.Count(tidied, []byte("theirs")) != bytes.Count(original, []byte("theirs")) {
			t.Fatalf("%q was left of %q", tidied, original)
		}
		if undo, _ := NewUndo(tidied, original); !bytes.Equal(undo.Apply(tidied), original) {
			t.Fatalf("%q came back as %q", original, undo.Apply(tidied))
		}
	})
}

func TestAnUndoLeavesAnEditedFileAlone(t *testing.T) {
	undo, _ := NewUndo([]byte("{}"), []byte(`{"hooks":{}}`))
	if got := undo.Apply([]byte(`{"a":1}`)); string(got) != `{"a":1}` {
		t.Errorf("got %s", got)
	}
}

func TestEachAgentsHandler(t *testing.T) {
	c := Command{Name: "n", Scope: agent.Project, POSIX: "sh", PowerShell: "ps", Timeout: 2 * time.Second}
	for a, want := range map[*agent.Agent]string{
		agent.ClaudeCode: `{"type":"command","command":"sh","timeout":2}`,
		agent.Codex:      `{"type":"command","command":"sh","commandWindows":"ps","timeout":2}`,
		agent.Copilot:    `{"type":"command","bash":"sh","powershell":"ps","timeoutSec":2}`,
		agent.Cursor:     `{"command":"sh","timeout":2}`,
		agent.Gemini:     `{"name":"n","type":"command","command":"sh","timeout":2000}`,
	} {
		if got := must(json.Marshal(NewHandler(a.Hooks, c))); string(got) != want {
			t.Errorf("%s: got %s, want %s", a.ID, got, want)
		}
	}
}
