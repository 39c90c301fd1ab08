package match

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func expect(t *testing.T, terms Terms, want bool, prompts ...string) {
	t.Helper()
	for _, prompt := range prompts {
		if _, got := NewPrompt(prompt).Find(&terms); got != want {
			t.Errorf("%+v in %q = %v, want %v", terms, prompt, got, want)
		}
	}
}

func TestWords(t *testing.T) {
	for _, test := range []struct {
		term    string
		yes, no []string
	}{
		{"plan", []string{"Plans", "planned", "re-planning", "the plan's", "'plan'"}, []string{
			"planet", "planed", "plan_b",
		}},
		{"migrate", []string{"migrates", "migrated", "migrating"}, []string{"emigrate", "migration"}},
		{"retry", []string{"retries", "retried", "retrying"}, []string{"retro"}},
		{"crash", []string{"crashes", "crashed"}, []string{"crashpad"}},
		{"failing", []string{"failing"}, []string{"fail"}},
		{"can", []string{"can"}, []string{"can't", "cannot"}},
		{"doesn't work", []string{"doesn’t  work", "doesnt work"}, []string{"doesn't. Work", "doesn't\nwork"}},
		{"add|write * test", []string{"add tests", "write a few more tests"}, []string{
			"add one two three four tests", "add it, test it", "add", "rewrite tests",
		}},
		{"push --force", []string{"git push --force"}, []string{"push force"}},
		{"trade off", []string{"trade-offs"}, nil},
		{"c++", []string{"in C++."}, []string{"c"}},
		{"Тест", []string{"один тест"}, []string{"протестовать"}},
		{"テスト", []string{"単体テストを書いて", "a/b.goのテスト"}, nil},
	} {
		expect(t, Terms{Words: []string{test.term}}, true, test.yes...)
		expect(t, Terms{Words: []string{test.term}}, false, test.no...)
	}
}

func TestOpeners(t *testing.T) {
	terms := Terms{Openers: []string{"fix", "修正"}, Ignores: []string{"fix is"}}
	expect(t, terms, true, "Fix it", "ok, can you please fix it", "It broke. Fix it", "1. fix it", "- **Fix** it",
		"pull and fix it", "if so, fix it", "I think we should fix it", "i'd like you to fix it", "@a/b.go fix it",
		"it broke so let's fix it", "/team:fix 12", "[Image #1] please fix it", "はい、修正して", "fix is in. Fix the rest")
	expect(t, terms, false, "the fix", "fixed it", "how can we fix it", "don't fix it", "don't pull and fix it",
		"does it find and fix them?", "fix is in", "run `fix`", "prefix it", "")
}

func TestDataIsNoRequest(t *testing.T) {
	for _, prompt := range []string{
		"open @src/review/list.ts", "open (review.md)", `open C:\review\a`, "see https://example.com/?q=review",
		"hi <!-- a\nreview --> there",
		"why?\ndiff --git a/x b/x\n@@ -1 +1 @@\n review\n- review\n+ review",
		"why?\n-review(a)\n+review(b)",
		"2026-01-31 10:00:00 review failed", "[worker] review failed", "ERROR review failed", "a.go:3:1: review",
		"TypeError: review\n    at review (a.js:1:2)", "Error: a\r\nreview\r\nError: b", "$ make review", "> review it",
	} {
		expect(t, Terms{Openers: []string{"review"}, Words: []string{"review"}, Patterns: []string{"review"}}, false,
			prompt)
		expect(t, Terms{Triggers: []string{"review"}}, true, prompt)
	}
	expect(t, Terms{Openers: []string{"review"}}, true,
		"Error: a\nreview it", "+a\n+b\nreview it", "<!-- a --> review it", "- review it\n- ship it",
		"<!-- so, review it")
	expect(t, Terms{Pasted: []string{"FAIL"}}, true, "```\n--- FAIL: TestA\n```")
	expect(t, Terms{Pasted: []string{"FAIL"}}, false, "fail")
}

func TestTheBetterMatch(t *testing.T) {
	filler := strings.Repeat("Some text that was pasted. ", 60)
	a := Terms{Openers: []string{"add"}, Words: []string{"crash"}, Triggers: []string{"panic:"}}
	b := Terms{Openers: []string{"review", "add a note"}, Words: []string{"typo"}}
	for prompt, wantA := range map[string]bool{
		"a typo. Add it":                         true,
		"review it and add it":                   false,
		"add a note":                             false,
		"it crashes on a typo":                   true,
		"it crashes:\nReview the settings":       true,
		"it crashes\n\nReview it. " + filler:     true,
		"a typo\n\n" + filler + "\n\nAdd it":     false,
		"panic: nil\n\nthere is a typo":          false,
		"it says panic: nil, because of my typo": true,
	} {
		p := NewPrompt(prompt)
		hitA, okA := p.Find(&a)
		hitB, okB := p.Find(&b)
		if got := p.Rank(&a, hitA).Beats(p.Rank(&b, hitB)); got != wantA || !okA || !okB {
			t.Errorf("%.60q: %v beats %v = %v", prompt, hitA, hitB, got)
		}
	}
	expect(t, b, false, "summarize this:\nReview the settings", filler+"A typo. "+filler)
	if _, vetoed := NewPrompt("add this:\nnot yet").Veto(&Terms{Unless: []string{"not yet"}}); vetoed {
		t.Error("pasted text vetoes")
	}
}

func TestOpening(t *testing.T) {
	for prompt, want := range map[string]string{
		"OK, can you commit this now": "commit this", "yes": "yes", "Push, then wait": "push", "```\nx\n```": "",
	} {
		if got := NewPrompt(prompt).Opening(2); got != want {
			t.Errorf("%q opens with %q, want %q", prompt, got, want)
		}
	}
}

func joined(parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 9), func(s []string) string {
		return strings.Join(s, "")
	})
}

func skimAgrees(text, pattern string) bool {
	compiled, err := Compile(pattern)
	return mayMatch(text, pattern) || err != nil || !compiled.MatchString(text)
}

func TestSkimmingLosesNoMatch(t *testing.T) {
	patterns := joined("a", "B", "ab", " ", "|", "(", ")", "(?:", "(?i)", "(?P<n>", "(a|b)", "?", "*",
		"+", "{0,1}", "{2}",
		"[ab]", "[^]a]", `\b`, `\x61`, `\pL`, `\(`, ".", "^")
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			if text, pattern := joined("a", "b", " ").
				Draw(t, "text"), patterns.Draw(t, "pattern"); !skimAgrees(text, pattern) {
				t.Fatalf("%q matches %q", pattern, text)
			}
		}
	})
	if mayMatch("add a retry", `\b(ticket|issue) #?\d+`) {
		t.Error("a pattern whose words are missing would be compiled")
	}
}

func FuzzRequest(f *testing.F) {
	f.Add("add|write * test", "ok, can you (add a/b.go's test:\n+x\n<!-- é。")
	f.Add(`(?i)a{0}[)]|\p{L}b`, "/a: i want to。"+strings.Repeat("語", 500))
	f.Fuzz(func(t *testing.T, term, prompt string) {
		phrases, _ := ValidPhrases([]string{term})
		p := NewPrompt(prompt)
		if hit, ok := p.Find(&Terms{Openers: phrases, Words: phrases}); ok && hit.end > len(p.asked().text) {
			t.Errorf("%v lies outside %q", hit, p.asked().text)
		}
		if opening := p.Opening(2); !strings.Contains(p.asked().text, opening) {
			t.Errorf("%q is not in %q", opening, p.asked().text)
		}
		if len(term) < 100 && !skimAgrees(p.asked().text, term) {
			t.Errorf("%q matches %q", term, p.asked().text)
		}
	})
}
