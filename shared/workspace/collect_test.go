package workspace_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func TestCollectLeavesOutIgnoredBulk(t *testing.T) {
	base := build(t, `printf 'dist/\n/.next/cache\n!keep.log\n' >>.gitignore`)
	deep := strings.Repeat(strings.Repeat("n", 200)+"/", 4)
	for name, test := range map[string]struct{ script, want string }{
		"within the limits": {"mkdir dist; truncate -s 5M dist/app", "~a +dist/app []"},
		"a folder":          {"mkdir dist; truncate -s 35M dist/a dist/b; echo 1 >made.log", "~a +made.log [dist/]"},
		"part of a folder": {
			"mkdir -p .next/cache; truncate -s 70M .next/cache/x; echo 1 >.next/kept", "+.next/kept ~a [.next/cache/]",
		},
		"too many files":   {"mkdir d/dist; cd d/dist; seq 20001 | xargs touch", "~a [d/dist/]"},
		"too long a path":  {"mkdir -p dist/" + deep, "~a [dist/]"},
		"a rebuilt file":   {"truncate -s 70M old.log", "~a [old.log]"},
		"odd names":        {"truncate -s 70M ':(top)*.log'", "~a [:(top)*.log]"},
		"the agent's rule": {"echo out >d/.gitignore; truncate -s 70M d/out", "~a +d/.gitignore [d/out]"},
		"a deleted rule":   {"rm .gitignore; mkfifo .gitignore; truncate -s 70M x.log", "-.gitignore ~a [x.log]"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := checkout(t, base)
			mustSh(t, dir, "echo fix >a; "+test.script)
			diff, leftOut, err := base.Collect(t.Context(), dir, nil)
			must.OK(t, err)
			if got := fmt.Sprint(summary(diff), " ", leftOut); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestTooLargeNamesTheFiles(t *testing.T) {
	base := build(t, "")
	for script, want := range map[string]string{
		"mkdir d/out; truncate -s 40M d/out/a d/out/b; echo 1 >a": `"d/out/" (80.0 MiB in 2 files), "a"`,
		"truncate -s 90M big.log; truncate -s 70M big":            `the largest are "big" (70.0 MiB)`,
		"mkdir -p " + strings.Repeat("deep/", 160):                `the path that starts "deep/deep/`,
	} {
		dir := checkout(t, base)
		mustSh(t, dir, script)
		if _, _, err := base.Collect(t.Context(), dir, nil); !errors.Is(err, workspace.ErrTooLarge) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want it to say %s", err, want)
		}
	}
}
