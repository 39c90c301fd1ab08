package mine

import (
	"bufio"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/workspace"
)

func isKnownCommit(hex string) bool { return hex == "abc1234" }

var messages = map[string]string{
	"Since commit 1234abcd\n\nTickets:\n- #1\n- #2":   "Since [removed]",
	"Parse dates (#12)":                               "Parse dates",
	"Parse dates, fixes #12 and #13":                  "Parse dates",
	"A\r\n\r\nFixes: owner/repo#3\r\n\r\nB":           "A\n\nB",
	"A\n\nSigned-off-by: N <n@example.com>\nCc: x":    "A",
	"A\nSee https://example.com/o/r/pull/7#note.":     "A",
	"As in [the fix](https://example.com/o/pull/7).":  "As in the fix.",
	"Broken since #5 and abc1234, unlike ff00ff00":    "Broken since [removed] and [removed], unlike ff00ff00",
	"Accept `#333` as https://example.com/spec says":  "Accept `#333` as https://example.com/spec says",
	"```\nget https://example.com/o/commit/1\n```":    "```\nget [removed]\n```",
	"A\n<!-- say\nwhy -->\n- [x] I ran the tests\nB":  "A\n\nB",
	"Undo " + strings.Repeat("0f", 20) + " for C# 12": "Undo [removed] for C# 12",
}

func TestCleanRemovesWhatLeadsToTheFix(t *testing.T) {
	for message, want := range messages {
		if got := clean(message, isKnownCommit); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func change(before, after string) workspace.Diff {
	return workspace.Diff{{Old: &workspace.File{Data: []byte(before)}, New: &workspace.File{Data: []byte(after)}}}
}

func TestFairness(t *testing.T) {
	c := candidate{code: change("", "// Half rounds down.\nfunc Half(n int) int {\n\treturn n >> 1\n}\n")}
	for text, want := range map[string]Reason{
		"Add func Half(n int) int {, which rounds down": "",
		"半分の値を切り捨てて返す":                                  "",
		"fix bug":                                       VagueMessage,
		"Address review comments, update the tests":     VagueMessage,
		"Half should simply `return n>>1` for speed":    MessageHasPatch,
		"Halve numbers like so:\ndiff --git a/x b/x":    MessageHasPatch,
	} {
		if got, _ := errors.AsType[rejectionError](c.checkFair(text)); got.reason != want {
			t.Errorf("%q: got %q, want %q", text, got.reason, want)
		}
	}
}

func TestTitlesShowNoTraceOfAReference(t *testing.T) {
	h := &History{ids: func() []string { return []string{"abc1234"} }}
	for subject, want := range map[string]string{
		"Fix #12: crash on empty input":          "Fix: crash on empty input",
		"#12 - Parse dates":                      "Parse dates",
		"Rename Foo to Bar, as asked in #3":      "Rename Foo to Bar, as asked",
		"Parse dates (regression from #1, #2)":   "Parse dates",
		"Restore colours lost in abc1234 on Mac": "Restore colours lost on Mac",
		"Fix issue #7":                           "Dates are off by one",
		"Keep [brackets] (and these)":            "Keep [brackets] (and these)",
	} {
		if got := h.title(subject, prompt{text: request + "# Dates are off by one\n\nMore."}); got != want {
			t.Errorf("%q: got %q, want %q", subject, got, want)
		}
	}
}

func TestReadLog(t *testing.T) {
	var got []commit
	readLog(bufio.NewReader(strings.NewReader("/m/a b/3/Merge\x00/a/b/2/x/y\x00\nf\x00d/g\x00/b//2/x/y\x00\nf\x00")),
		func(c commit) bool {
			got = append(got, c)
			return true
		})
	want := []commit{
		{id: "m", subject: "Merge", parents: 2},
		{id: "a", subject: "x/y", parents: 1, files: []string{"f", "d/g"}},
		{id: "b", subject: "x/y", files: []string{"f"}, repeats: true},
	}
	if d := cmp.Diff(want, got, cmp.AllowUnexported(commit{})); d != "" {
		t.Error(d)
	}
}

func FuzzMessages(f *testing.F) {
	for message := range messages {
		f.Add(message)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cleaned := clean(text, isKnownCommit)
		if link := forgeLinks().FindString(cleaned); link != "" && strings.Contains(text, link) {
			t.Errorf("%q kept %q", text, link)
		}
		c := candidate{code: change("", text), tests: change("", text)}
		_, _, _ = c.checkFair(cleaned), c.checkWorthRunning(), withoutGaps(cleaned)
		_, _ = c.withDemands("")
		readLog(bufio.NewReader(strings.NewReader(text)), func(commit) bool { return true })
	})
}
