package glob

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSplitAndExpand(t *testing.T) {
	for list, want := range map[string][]string{
		"*.{ts,tsx}, 'a/**'":     {"*.ts", "*.tsx", "a/**"},
		"{a,b/{c, d}}/x":         {"a/x", "b/c/x", "b/d/x"},
		`[a,b].go,\{lit\},open{`: {"[a,b].go", `\{lit\}`, "open{"},
		" , ":                    nil,
	} {
		got, err := Expand(Split(list))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", list, err, diff)
		}
	}
	if _, err := Expand([]string{strings.Repeat("{a,b}", 64)}); !errors.Is(err, ErrTooMany) {
		t.Errorf("2^64 patterns gave %v", err)
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		list, path string
		want       bool
	}{
		{"*.ts", "a.ts", true},
		{"*.ts", "src/a.ts", false},
		{"./src/", "src/deep/a.ts", true},
		{"src/**,!src/gen/**", "src/gen/a.ts", false},
	} {
		if got := Match(Split(c.list), c.path); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.list, c.path, got)
		}
	}
	if moved := Under("app/[id]", []string{"*.ts", "!x.ts"}); !Match(moved, "app/[id]/a.ts") ||
		Match(moved, "app/[id]/x.ts") {
		t.Errorf("Under gave %q", moved)
	}
}

func FuzzExpand(f *testing.F) {
	f.Add("a/{b,{c,d}}/*.{ts,tsx},[x,y]")
	f.Fuzz(func(t *testing.T, list string) {
		expanded, err := Expand(Split(list))
		if again, _ := Expand(expanded); err == nil && !cmp.Equal(expanded, again) {
			t.Errorf("%q expands to %q, and then to %q", list, expanded, again)
		}
	})
}
