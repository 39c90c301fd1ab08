package reference

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestScan(t *testing.T) {
	file := func(line int, target string) Mention { return Mention{Kind: Path, Line: line, Target: target} }
	run := func(line int, r Runner, name string) Mention {
		return Mention{Kind: Command, Line: line, Runner: r, Target: name}
	}
	tests := map[string]struct {
		text string
		want []Mention
	}{
		"path": {
			"See `src/main.go:12` and ``docs/api/``.", []Mention{file(1, "src/main.go"), file(1, "docs/api/")},
		},
		"CRLF": {"One\r\n\r\nSee `a/b.go`\r\n", []Mention{file(3, "a/b.go")}},
		"not paths": {
			"`main.go` `/etc/hosts` `~/x/y` `a/*.go` `src/<id>/a.go` `https://a.test/b` `src/foo.go` `lib/my-thing`", nil,
		},
		"inline commands": {"Run `CI=1 make lint && npm run test:unit`, then `just docs`.", []Mention{
			run(1, Make, "lint"), run(1, NPM, "test:unit"), run(1, Just, "docs"),
		}},
		"not commands": {
			"`yarn tsc` `bun run main.ts` `make -C docs html` `make html -C docs` `npm run <task>` `npm " +
				"install` make sure", nil,
		},
		"shell block": {"```sh\n$ ./scripts/up.sh --fast\nuv run python tools/gen.py\n./app\n```", []Mention{
			file(2, "./scripts/up.sh"), file(3, "tools/gen.py"),
		}},
		"other blocks": {"````md\n```sh\nmake lint\n```\n[a](a.md)\n````\n`a/b`", []Mention{file(7, "a/b")}},
		"comment":      {"<!-- `a/b`\n`c/d` --> `e/f` <b>", []Mention{file(2, "e/f")}},
		"links": {
			"[`x/y`](docs/a%20b.md#top) [w](https://a.test/b.md) [t](#top) [u](url) [c](mdc:src/(app)/a.ts)", []Mention{
				{Kind: Link, Line: 1, Target: "docs/a b.md"}, {Kind: Link, Line: 1, Target: "/src/(app)/a.ts"},
			},
		},
		"imports": {"@docs/style.md, `@a.md`, me@b.md, @types/node", []Mention{
			{Kind: Import, Line: 1, Target: "docs/style.md"},
		}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tt.want, Scan(tt.text), cmpopts.IgnoreUnexported(Mention{})); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestHedged(t *testing.T) {
	for text, want := range map[string]bool{
		"Edit `a/b`.":                                false,
		"Never edit `a/b`.":                          true,
		"Create the\nfile `a/b`.":                    true,
		"For example:\n\n- `a/b`":                    true,
		"For example:\n\n- one\n\nEdit `a/b`.":       false,
		"# Planned\n`a/b`":                           true,
		"# Planned\n# Layout\n`a/b`":                 false,
		"If you add a type, run `make generate`.":    false,
		"There is no `make lint`.":                   true,
		"Do not skip [the guide](guide.md).":         false,
		"Link to rules like [this one](example.md).": true,
	} {
		if got := Scan(text)[0].Hedged(); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestMentionsOfOneLineShareItsSearches(t *testing.T) {
	const count = 60_000
	mentions := Scan(strings.Repeat("see `src/gone.go` ", count))
	if len(mentions) != count {
		t.Fatalf("got %d mentions", len(mentions))
	}
	for _, m := range mentions {
		if m.Hedged() {
			t.Fatalf("%s is hedged", m.Target)
		}
	}
	// Each of the three hedges is sought in the line, and in its empty context.
	if got := len(mentions[0].searches); got != 6 {
		t.Errorf("made %d searches", got)
	}
}

func FuzzScan(f *testing.F) {
	f.Add("# A\n`a/b` [c](d.md) @e.md <!-- f -->\n```sh\nmake g\n```\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range Scan(text) {
			if m.Target == "" || m.Line < 1 || m.Line > strings.Count(text, "\n")+1 {
				t.Errorf("impossible mention %+v", m)
			}
		}
	})
}
