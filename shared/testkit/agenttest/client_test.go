package agenttest

import (
	"os"
	"path/filepath"
	"testing"
)

func TestMain(m *testing.M) {
	Isolate()
	os.Exit(m.Run())
}

func TestClientsFollowNeutralSteps(t *testing.T) {
	Each(t, func(t *testing.T, c Client) {
		dir, home := t.TempDir(), t.TempDir()
		model := NewServer(t, Steps(
			Write("a.txt", "one\ntwo\n"),
			Edit("a.txt", "two", "three"),
			Shell("tr a-z A-Z < a.txt > b.txt"),
			Read("b.txt"),
			Say("done"),
		))
		out := c.Run(t, model, Session{Dir: dir, Home: home, Prompt: "first <prompt>"})

		if got, _ := os.ReadFile(filepath.Join(dir, "b.txt")); string(got) != "ONE\nTHREE\n" || out.ExitCode != 0 {
			t.Fatalf("b.txt = %q after %+v", got, out)
		}
		if got := len(model.AllRequests()); got != 5 {
			t.Errorf("%d requests, want one for each step", got)
		}
		if got := model.First(t).Count("first <prompt>"); got != 1 {
			t.Errorf("the prompt arrived %d times", got)
		}
		if model.Last(t).Count("THREE") == 0 {
			t.Error("the file that was read did not reach the model")
		}

		out = c.Run(t, model, Session{Dir: dir, Home: home, Prompt: "second prompt", Continue: true})
		if last := model.Last(t); last.Count("first <prompt>") == 0 || last.Count("second prompt") == 0 {
			t.Errorf("the conversation was not continued: %+v", out)
		}
	})
}
