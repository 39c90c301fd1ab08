package lint

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestFindReferences(t *testing.T) {
	file := func(line int, target string) reference {
		return reference{Kind: pathReference, Line: line, Target: target}
	}
	run := func(line int, r runner, name string) reference {
		return reference{Kind: commandReference, Line: line, Runner: r, Target: name}
	}
	tests := map[string]struct {
		text string
		want []reference
	}{
		"path": {
			"See `src/main.go:12` and ``docs/api/``.", []reference{file(1, "src/main.go"), file(1, "docs/api/")},
		},
		"CRLF": {"One\r\n\r\nSee `a/b.go`\r\n", []reference{file(3, "a/b.go")}},
		"not paths": {
			"`main.go` `/etc/hosts` `~/x/y` `a/*.go` `src/<id>/a.go` `https://a.test/b` `src/foo.go` `lib/my-thing`", nil,
		},
		"inline commands": {"Run `CI=1 make lint && npm run test:unit`, then `just docs`.", []reference{
			run(1, makeRunner, "lint"), run(1, npmRunner, "test:unit"), run(1, justRunner, "docs"),
		}},
		"not commands": {
			"`yarn why` `bun run main.ts` `make -C docs html` `make html -C docs` `npm run <task>` `npm " +
				"install -g a` `bun test` `pnpm 9` make sure", nil,
		},
		"shell block": {"```sh\n$ ./scripts/up.sh --fast\nuv run python tools/gen.py\n./app\n```", []reference{
			file(2, "./scripts/up.sh"), file(3, "tools/gen.py"),
		}},
		"other blocks": {"````md\n```sh\nmake lint\n```\n[a](a.md)\n````\n`a/b`", []reference{file(7, "a/b")}},
		"comment":      {"<!-- `a/b`\n`c/d` --> `e/f` <b>", []reference{file(2, "e/f")}},
		"links": {
			"[`x/y`](docs/a%20b.md#top) [w](https://a.test/b.md) [t](#top) [u](url) [c](mdc:src/(app)/a.ts)", []reference{
				{Kind: linkReference, Line: 1, Target: "docs/a b.md"},
				{Kind: linkReference, Line: 1, Target: "/src/(app)/a.ts"},
			},
		},
		"imports": {"@docs/style.md, `@a.md`, me@b.md, @types/node", []reference{
			{Kind: importReference, Line: 1, Target: "docs/style.md"},
		}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tt.want, findReferences(tt.text), cmpopts.IgnoreUnexported(reference{})); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestMayBeAbsent(t *testing.T) {
	for text, want := range map[string]bool{
		"Edit `a/b`.": false,
		"| Kind | Example |\n|---|---|\n| Test | `a/b` |": true,
		"| Kind | Place |\n|---|---|\n| Test | `a/b` |":   false,
		"Never edit `a/b`.":                                   true,
		"Create the\nfile `a/b`.":                             true,
		"For example:\n\n- `a/b`":                             true,
		"For example:\n\n- one\n\nEdit `a/b`.":                false,
		"# Planned\n`a/b`":                                    true,
		"# Planned\n# Layout\n`a/b`":                          false,
		"If you add a type, run `make generate`.":             false,
		"There is no `make lint`.":                            true,
		"Do not skip [the guide](guide.md).":                  false,
		"linkReference to rules like [this one](example.md).": true,
	} {
		if got := findReferences(text)[0].mayBeAbsent(); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestReferencesOfOneLineShareItsSearches(t *testing.T) {
	const count = 60_000
	references := findReferences(strings.Repeat("see `src/gone.go` ", count))
	if len(references) != count {
		t.Fatalf("got %d references", len(references))
	}
	for _, m := range references {
		if m.mayBeAbsent() {
			t.Fatalf("%s may be absent", m.Target)
		}
	}
	// Each of the three word sets is sought in the line, and in its empty context.
	if got := len(references[0].searches); got != 6 {
		t.Errorf("made %d searches", got)
	}
}

func FuzzFindReferences(f *testing.F) {
	f.Add("# A\n`a/b` [c](d.md) @e.md <!-- f -->\n```sh\nmake g\n```\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range findReferences(text) {
			if m.Target == "" || m.Line < 1 || m.Line > strings.Count(text, "\n")+1 {
				t.Errorf("impossible reference %+v", m)
			}
		}
	})
}
