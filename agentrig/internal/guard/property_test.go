package guard_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/shared/shell"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// deniedCalls has the spellings of each part of a call. All but the start may come in any order.
var deniedCalls = []struct {
	starts []string
	parts  [][]string
}{
	{
		[]string{"git push", "/usr/bin/git push", "git -C . push", "git -c a=b --no-pager push", `"git" pu\sh`},
		[][]string{{"--force", "-f", "-uf", "'--force'"}, {"", "origin main"}, {"", "-v", "-o ci.skip"}},
	},
	{[]string{"git commit"}, [][]string{{"--no-verify", "-n", "-an"}, {"-m x", "--message=x", "-m 'a b'"}, {"", "-q"}}},
	{[]string{"cat", "head -n 1", "grep -i KEY"}, [][]string{{".env", "./.env", "a/../.env"}, {"", "README"}}},
}

var (
	// prefixes run the words that follow them.
	prefixes = []string{
		"env", "env -u A B=1", "sudo -u me", "sudo --", "timeout -s KILL 5", "nice -n 5", "nohup", "xargs -n 1", "uv run",
	}
	// frames run the line at LINE, or the one that is quoted at QUOTED.
	frames = []string{
		"true && LINE", "false || LINE", "LINE\ntrue", "( LINE )", "{ LINE; } >log 2>&1", "echo $( LINE )", "LINE | cat",
		`x="$( LINE )"`, "cat <( LINE )", "if true; then LINE; fi", "for i in 1; do LINE; done", "time { LINE; }",
		"sh -c QUOTED", "sudo bash -lc QUOTED", "bash -e -o pipefail -c QUOTED", "eval QUOTED", "echo QUOTED | sh",
		"bash <<<QUOTED",
	}
	messages = []string{"git commit -m ", "git commit -am ", "git tag v1 -m ", "gh pr create --body ", "echo "}
)

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func pick(t *rapid.T, choices []string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }

func deniedCall(t *rapid.T) string {
	call := rapid.SampledFrom(deniedCalls).Draw(t, "call")
	words := []string{pick(t, call.starts)}
	for _, part := range rapid.Permutation(call.parts).Draw(t, "order") {
		words = append(words, pick(t, part))
	}
	return strings.Join(words, " ")
}

func wrapped(t *rapid.T, call string) string {
	words := rapid.SliceOfN(rapid.SampledFrom(prefixes), 0, 3).Draw(t, "prefixes")
	line := pick(t, []string{"", "A=1 "}) + strings.Join(slices.Concat(words, []string{call}), " ")
	for _, frame := range rapid.SliceOfN(rapid.SampledFrom(frames), 0, 3).Draw(t, "frames") {
		line = strings.NewReplacer("LINE", line, "QUOTED", quote(line)).Replace(frame)
	}
	return line
}

func TestWrappersHideNoCommandAndMessagesHoldNone(t *testing.T) {
	set, dir := must.Value(guard.Parse("guards.yml", guards)), t.TempDir()
	place := shell.Place{Dir: dir, Root: dir}
	rapid.Check(t, func(t *rapid.T) {
		line := wrapped(t, deniedCall(t))
		if denial := guard.Check(set.Deny, shell.Scan(line, place), place); denial == nil || denial.Guard == "limits" {
			t.Fatalf("no guard denies %s", line)
		}
		mention := wrapped(t, pick(t, messages)+quote("never "+line))
		if denial := guard.Check(set.Deny, shell.Scan(mention, place), place); denial != nil {
			t.Fatalf("%s denies %s", denial.Guard, mention)
		}
	})
}
