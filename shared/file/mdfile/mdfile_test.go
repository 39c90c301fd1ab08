package mdfile

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestBlocks(t *testing.T) {
	// A letter for each line: prose, code, blank, heading, row, comment, or the start of an item.
	for text, want := range map[string]string{
		"# A\nb\n\nC\n===\n#d\n":                    "hp-hhp",
		"---\n# a\nb: c\n---\n# D\n":                "pppph",
		"<example>\n```\n# a\n```\n</example>\n":    "pcccp",
		"a\n\n      ```\n      b\n      ```\n# C\n": "p-ccch",
		"    a\n\n# B\n":                            "p-h",
		"- a\n  ```\nb\n\n  ```\n- c\n":             "icccci",
		"1. ```sh\n   a\n   ```\nb\n":               "iccp",
		"> ```\n> a\n\n# B\n":                       "cc-h",
		"<!--\n```\n-->\n# A\n":                     "mmmh",
		"a:\n| b |\n|---|\nc":                       "prrp",
		"# A\r\n\r\n```\r\nb\r\n```\r\nc\r\n":       "h-cccp",
	} {
		got := ""
		for block := range Blocks(text) {
			letter := "pc-hrm"[block.Kind:][:1]
			for range strings.Lines(block.Text) {
				if block.Item {
					got, block.Item = got+"i", false
				} else {
					got += letter
				}
			}
		}
		if got != want {
			t.Errorf("%q has the lines %s, want %s", text, got, want)
		}
	}
}

func TestSpans(t *testing.T) {
	long := strings.Repeat("x", maxParsed-4)
	for line, want := range map[string][]string{
		"a `b` c `d`\n":          {"b", "d"},
		"      - `indented`":     {"indented"},
		"``a ` b`` and `` `c ``": {"a ` b", "`c"},
		"a stray ` and [b](c)":   {"c"},
		"[`a`](b(c) 'd') ![e\nf](<g h>) [![i](j)](k) l](m)": {"a", "b(c)", "g h", "j", "k"},
		"\\`not code `code`":     {"code"},
		"`a` " + long + " `b c`": {"a", "b c"},
	} {
		var got []string
		for span := range (Block{Text: line}).Spans() {
			if span.Kind != Prose {
				got = append(got, span.Content())
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%.40q\n%s", line, diff)
		}
	}
}

func TestWithFenceClosed(t *testing.T) {
	for text, want := range map[string]string{
		"a\n```go\nb\n```":  "a\n```go\nb\n```",
		"a\n````go\nb\n```": "a\n````go\nb\n```\n````",
		"- ```\n  a":        "- ```\n  a\n  ```",
		"> ```\n> a":        "> ```\n> a",
		"  ~~~\n  b":        "  ~~~\n  b\n  ~~~",
	} {
		if diff := cmp.Diff(want, WithFenceClosed(text)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestImports(t *testing.T) {
	text := "See @a.md, and me@b.md.\n`not\n@c.md`\n> ```\n> @d.md\n> ```\n- @e/f.md\n"
	if diff := cmp.Diff([]string{"a.md", "e/f.md"}, Imports(text)); diff != "" {
		t.Error(diff)
	}
}

func FuzzPartsAddUpToTheText(f *testing.F) {
	f.Add("\t a `b` `` ` `` \\` ` ` ```c\r\n[d](e)\n---\n-\t```\n\tf\n```\n> <!-- g\n|h|\n#\n")
	f.Fuzz(func(t *testing.T, text string) {
		var joined strings.Builder
		for block := range Blocks(text) {
			for span := range block.Spans() {
				joined.WriteString(span.Text)
			}
		}
		if joined.String() != text {
			t.Errorf("%q became %q", text, joined.String())
		}
		if closed := WithFenceClosed(strings.TrimRight(text, "\n")); WithFenceClosed(closed) != closed {
			t.Errorf("%q is still open", closed)
		}
	})
}
