package main

import (
	"os"
	"strings"
	"testing"
)

func TestInitUpgradesOnlyUneditedStarters(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const earlier = "internal/mode/starter/superseded/0.2.0"
	config := u.home + "/.config/rigmode"
	for _, err := range []error{
		os.RemoveAll(config), os.CopyFS(config, os.DirFS(earlier)),
		os.CopyFS(u.repo+"/.agents/modes", os.DirFS(earlier+"/modes")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	edited := u.command("cat", config+"/modes/debug.md") + "Mine.\n"
	u.write(config+"/modes/debug.md", edited)
	expect := func(count int, text string, args ...string) {
		t.Helper()
		if printed := u.rigmode(args...); strings.Count(printed, text) != count {
			t.Errorf("%q does not print %q %d times:\n%s", args, text, count, printed)
		}
	}

	expect(1, `run "rigmode init" to upgrade`, "check")
	expect(3, `run "rigmode init --project" to upgrade`, "check")
	expect(4, `"upgraded": true`, "init", "--json")
	if u.command("cat", config+"/modes/debug.md") != edited {
		t.Error("an edited mode was replaced")
	}
	expect(0, "# Mode: plan", "explain", "--json", "Implement the following plan: x") // though the team's is older
	expect(4, "upgraded  ", "init", "--project")
	expect(0, "newer version", "check")
	expect(5, "kept  ", "init")
}
