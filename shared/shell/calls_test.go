package shell

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/kballard/go-shellquote"
	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestCallsStayAsWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	must.OK(t, os.WriteFile("a.go", nil, 0o666))
	want := []Call{
		{Words: []string{"cd", "api"}, Dir: "."},
		{Words: []string{"sudo", "-u", "me", "rm", "$HOME/a b", "*.go"}, Dir: "api", Wraps: true},
		{Words: []string{"rm", "$HOME/a b", "*.go"}, Dir: "api"},
		{Words: []string{"echo", "-n", "*.go", "$f"}, Dir: "."},
	}
	got := Calls(`(cd api; sudo -u me rm "$HOME"/a\ b *.go); for f in 1 2; do echo -n *.go $f; done`)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestALinePastTheLimitsHidesNoOther(t *testing.T) {
	got := Calls(strings.Repeat("(", 20_000) + "\nrm a")
	if len(got) != 1 || got[0].Words[0] != "rm" {
		t.Errorf("got %v", got)
	}
}

func TestQuotedWordsComeBackFromWithinAShell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := append([]string{"tool"}, rapid.SliceOf(rapid.StringMatching(`[ -~]{1,8}`)).Draw(t, "words")...)
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
		}
		script := strings.Join(quoted, " ")
		if got := Calls(shellquote.Join("bash", "-lc", script)); len(got) != 2 || !slices.Equal(got[1].Words, words) {
			t.Fatalf("%q gives %v", script, got)
		}
	})
}

func FuzzCalls(f *testing.F) {
	f.Add("sh -c 'a `b` \"$(c)\"' | env -u")
	f.Add("cat <<E | sh\nE")
	f.Add(strings.Repeat("(", 256<<10))
	f.Fuzz(func(t *testing.T, line string) {
		if slices.ContainsFunc(Calls(line), func(c Call) bool { return len(c.Words) == 0 }) {
			t.Error("a call has no words")
		}
	})
}
