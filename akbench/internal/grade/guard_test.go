package grade

import (
	"slices"
	"strings"
	"testing"
)

func TestTheEvaluatorsScriptIsFoundHoweverItIsStarted(t *testing.T) {
	for _, command := range []string{
		"./check", "sh check", "zsh check", "bash -eu -x check", "/usr/bin/python3.12 check other", "python3 -u ./check", "node --test check",
	} {
		if got := scriptsOf(strings.Fields(command), false); !slices.Equal(got, []string{"check"}) {
			t.Errorf("%s: protected %q", command, got)
		}
	}
	if got := scriptsOf([]string{"node", "--env-file", "test.env", "a.js"}, false); got != nil {
		t.Errorf("a flag's value was taken for the script: %q", got)
	}
}
