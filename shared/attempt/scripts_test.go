package attempt

import (
	"slices"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestTheEvaluatorsScriptIsFoundHoweverItIsStarted(t *testing.T) {
	for _, command := range []string{
		"./check", "sh check", "zsh check", "bash -eu -x check", "/usr/bin/python3.12 check other",
		"python3 -u ./check", "node --test check",
		"bash -o pipefail check", "python -W error check", "node --env-file=a check", "env CI=1 ./check",
		"timeout 60 ./check", "uv run python check", `sh -c "(cd a; true); ./check"`,
		"sh -c ./check", "bash -eu -c 'set -e; CI=1 python check 2>&1 | tail'", `sh -ec "cd a && exec ../check 'x;y'"`,
	} {
		if got := scriptsOf(must.Value(shellquote.Split(command)), false); !slices.Equal(got, []string{"check"}) {
			t.Errorf("%s: protected %q", command, got)
		}
	}
	if got := scriptsOf([]string{"python", "-m", "pylint", "check.py"}, false); got != nil {
		t.Errorf("a module's argument was taken for the script: %q", got)
	}
	if got := scriptsOf([]string{"node", "--no-warnings", "check.js"}, false); !slices.Equal(got, []string{"check.js"}) {
		t.Errorf("after an uncommon flag: protected %q", got)
	}
	if got := scriptsOf([]string{"node", "--env-file", "test.env", "a.js"}, false); got != nil {
		t.Errorf("a flag's value was taken for the script: %q", got)
	}
}
