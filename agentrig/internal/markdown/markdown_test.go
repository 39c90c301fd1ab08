package markdown

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNormalize(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"# T\ntext that\nwraps", "# T\n\ntext that wraps\n", true},
		{"* a\n* __b__ *c*", "- a\n- **b** _c_", true},
		{"1) a\n1) b", "1. a\n2. b", true},
		{"|a|b|\n|-|-|\n|1|2|", "| a | b |\n| --- | :-: |\n| 1 | 2 |", true},
		{"a*b snake_case", `a\*b snake\_case`, true},
		{"---\nx: 'a'\n---\nb", "---\nx: \"a\"\n---\n\nb", true},
		{"~~~py\nif a:\n  b\n~~~", "```py\nif a:\n  b\n```", true},
		{"```py\nif a:\n  b\n```", "```py\nif a:\nb\n```", false},
		{"do this", "do not this", false},
		{"a b", "ab", false},
		{"---\nglobs: a/*\n---\n", "---\nglobs: a/_\n---\n", false},
		{"---\nglobs: a\n---\n", "---\nglobs: b\n---\n", false},
	} {
		if same := Normalize(c.a) == Normalize(c.b); same != c.same {
			t.Errorf("%q and %q: the same is %v", c.a, c.b, same)
		}
	}
}

func TestRebase(t *testing.T) {
	locate := func(name string) (string, bool) {
		return name, name == "docs/a b.md" || name == "docs/x.md" || name == "docs"
	}
	for text, want := range map[string]string{
		`[x](x.md#top "title") ![y](<a b.md>) [z](a%20b.md)`: `[x](../docs/x.md#top "title") ![y](<../docs/a b.md>) [z](../docs/a%20b.md)`,
		"[ref]: x.md\n<img src=\"x.md\"> see @x.md.": "[ref]: ../docs/x.md\n<img src=\"../docs/x.md\"> see " +
			"@../docs/x.md.",
		"[`x`](./) `[x](x.md)`\n```\n[x](x.md)\n```":      "[`x`](../docs/) `[x](x.md)`\n```\n[x](x.md)\n```",
		"[a label that\nwraps](x.md) `and\n[code](x.md)`": "[a label that\nwraps](../docs/x.md) `and\n[code](x.md)`",
		"[a](gone.md) [b](/x.md) [c](#x) [d](mdc:x.md)":   "[a](gone.md) [b](/x.md) [c](#x) [d](mdc:x.md)",
	} {
		if diff := cmp.Diff(want, Rebase(text, "docs", "other", locate)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestNewPassages(t *testing.T) {
	known := "# A\n\n## Do\n\n- npm\n- Keep every function short and named well.\n\n```sh\nmake\n```\n\nAvoid:\n- " +
		"yarn\n\n1. Build it.\n2. Ship it.\n"
	for text, want := range map[string]string{
		known:                                 "",
		"# A\n## Do\n* npm\n* pnpm\n":         "## Do\n\n* pnpm",
		"## Never\n- npm\n":                   "## Never\n- npm",
		"## Do\n- npm\n  - with --save\n":     "## Do\n\n- npm\n  - with --save",
		"## Do\n```sh\nmake\n\nmake b\n```\n": "## Do\n\n```sh\nmake\n\nmake b\n```",
		"## Other\n- Keep every function short and named well.\n- x\n": "## Other\n- Keep every function short and " +
			"named well.\n- x",
		"- Keep every function short and named well.\n- x\n": "- x",
		"## Do\nPrefer:\n- yarn\n":                           "## Do\n\nPrefer:\n- yarn",
		"## Do\nAvoid:\n- yarn\n- bower\n":                   "## Do\n\nAvoid:\n\n- bower",
		"## Do\nAvoid:\n1. Build it.\n2. Test it.\n":         "## Do\n\nAvoid:\n\n1. Build it.\n2. Test it.",
	} {
		if diff := cmp.Diff(want, NewPassages(known, text)); diff != "" {
			t.Errorf("%q\n%s", text, diff)
		}
	}
}

func TestNewPassagesKeepsAnItemWithItsCode(t *testing.T) {
	const item = "- Run:\n  ```sh\n  make\n\n  make test\n  ```"
	if diff := cmp.Diff(item, NewPassages("- Run:\n  ```sh\n  make\n\n  make b\n  ```", item)); diff != "" {
		t.Error(diff)
	}
}

func TestRetarget(t *testing.T) {
	moved := func(name string) (string, bool) { return "new/a.md", name == "docs/old.md" }
	for text, want := range map[string]string{
		"[docs/old.md](old.md#top) @old.md [b](mdc:docs/old.md) [c](/docs/old.md)": "[docs/old.md](../new/a.md#top) " +
			"@../new/a.md [b](mdc:new/a.md) [c](/new/a.md)",
		"See `docs/old.md`, not `old.md` or `cat docs/old.md`.": "See `new/a.md`, not `old.md` or " +
			"`cat docs/old.md`.",
		"[a](other.md)\n```\n`docs/old.md`\n```": "[a](other.md)\n```\n" +
			"`docs/old.md`\n```",
	} {
		if diff := cmp.Diff(want, Retarget(text, "docs", moved)); diff != "" {
			t.Error(diff)
		}
	}
}

func FuzzNewPassagesLosesNoLine(f *testing.F) {
	f.Add("# A\n\n- x\n", "# B\n\n- x\n- y\n\n```\nz\n```\n[a](b) <!-- c --> @d")
	f.Fuzz(func(t *testing.T, known, text string) {
		Rebase(text, "a", "b", func(name string) (string, bool) { return name, true })
		both := known + "\n" + NewPassages(known, text)
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < 'a' || r > 'z' }) {
			if !strings.Contains(both, word) && !strings.Contains(Normalize(both), word) {
				t.Fatalf("%q is lost from %q", word, both)
			}
		}
	})
}
