package hook

import (
	"testing"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/testkit/inputtest"
)

func FuzzAHookGoesInAndComesOut(f *testing.F) {
	f.Add([]byte(
		`{"hooks": {"UserPromptSubmit": [{"hooks": [{"command": "other"}, ` +
			`{"command": "rigmode attach claude-code"}]}, 1]}} // mine`))
	f.Add([]byte(`{"version": 1, "hooks": {"beforeSubmitPrompt": []}}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, a := range []*agent.Agent{agent.ClaudeCode, agent.Cursor} {
			with, err := registryOf(a).add(content, command{Slot: Slot{a, agent.User}, program: "/bin/rigmode"})
			if err != nil {
				continue
			}
			if entries, err := registryOf(a).find(with); err != nil || len(entries) != 1 {
				t.Fatalf("%s has %d hooks, %v", with, len(entries), err)
			}
			without, _, err := registryOf(a).remove(with)
			if entries, _ := registryOf(a).find(without); err != nil || len(entries) != 0 {
				t.Errorf("%s still has the hook, %v", without, err)
			}
		}
	})
}

func TestPayloadsAsShellsPassThem(t *testing.T) {
	for _, saving := range inputtest.Savings {
		got, err := ReadPrompt(agent.ClaudeCode, []byte(saving.Save("{\"prompt\":\n\"café\"}\n")))
		if err != nil || got.Text != "café" {
			t.Errorf("%s: got %q, %v", saving.Name, got.Text, err)
		}
	}
}
