package bind

import (
	"os"
	"slices"
	"testing"
)

func TestWorkersGetAScriptThatFollowsTheInterpretersFlags(t *testing.T) {
	p := valid(t, planner(t), "agent: {id: a}")
	p.Variants[0].agent.Descriptor.Command = []string{"python3", "-u", "agent.py", "secret.txt"}
	for _, name := range []string{"agent.py", "secret.txt"} {
		if err := os.WriteFile(p.project.Path(name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := p.Files(); !slices.Equal(got, []string{p.project.Path("agent.py")}) {
		t.Errorf("got %q", got)
	}
}
