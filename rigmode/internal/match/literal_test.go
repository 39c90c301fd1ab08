package match

import (
	"regexp"
	"strings"
	"testing"
)

func matches(term, prompt string) bool {
	_, ok := NewPrompt(prompt).Find(&Terms{Triggers: []string{term}})
	return ok
}

func TestTerms(t *testing.T) {
	tests := []struct {
		term    string
		yes, no []string
	}{
		{"pr", []string{"open a PR", "PRを作る", "pr2", "my_pr", "priority pr"}, []string{"priority", "april", ""}},
		{"pull request", []string{"Pull Request", "pullrequest", "pull\r\nrequest", "pull\u00a0request"}, []string{
			"pull the request", "pull  request",
		}},
		{"レビュー", []string{"コードレビューして", "レヒ\u3099ュー"}, []string{"レヒュー"}},
		{"fix(ui)", []string{"please fix(ui)now"}, []string{"fixui", "prefix(ui)"}},
		{"that's it", []string{"That’s it", "thatʼs it"}, []string{"thats it"}},
		{"“done”", []string{`is it "DONE"?`, "„done“", "«done»"}, []string{"done"}},
		{"Straße", []string{"STRASSE", "STRAẞE"}, []string{"strase"}},
		{"ΛΆΘΟΣ", []string{"λάθος"}, nil},
		{"incele", []string{"İNCELE"}, nil},
		{"fix", []string{"ﬁx it"}, nil},
		{" ", nil, []string{"a b"}},
	}
	for _, test := range tests {
		for _, prompt := range test.yes {
			if !matches(test.term, prompt) {
				t.Errorf("%q does not match %q", test.term, prompt)
			}
		}
		for _, prompt := range test.no {
			if matches(test.term, prompt) {
				t.Errorf("%q matches %q", test.term, prompt)
			}
		}
	}
}

func TestFences(t *testing.T) {
	for prompt, want := range map[string]bool{
		"```\nreview\n```":                  false,
		"```review\nx\n```":                 false,
		"  ~~~ text\r\nreview\r\n  ~~~\r\n": false,
		"````\n```\nreview\n```\n````":      false,
		"```\nnever closed, review":         false,
		"the log: ```\nreview\n```":         false,
		"> ```\n> review\n> ```":            false,
		"~~~\n  ^~~~\nreview\n~~~":          false,
		"```\nx\n```\nreview":               true,
		"review this: ```go\nx\n```":        true,
		"the log: ```\nx```\nreview":        true,
		"```\nx\n``` now review":            true,
		"```x``` and\nreview":               true,
		"a fence is ```\nreview":            true,
		"  ~~~~^~~\nreview":                 true,
	} {
		if got := matches("review", prompt); got != want {
			t.Errorf("review in %q = %v, want %v", prompt, got, want)
		}
	}
	if matches("pull request", "pull ```\nx\n```\nrequest") {
		t.Error("a term matches across a code block")
	}
}

// FuzzMatch compares the search with the rules written as a regular expression.
func FuzzMatch(f *testing.F) {
	f.Add("pull request", "a pullrequest,\n```\npull request")
	f.Add("a a", "aa aaa ’ß")
	f.Fuzz(func(t *testing.T, term, prompt string) {
		words := strings.Fields(fold(term))
		if len(words) == 0 || len(term) > 100 {
			return
		}
		for i, word := range words {
			words[i] = regexp.QuoteMeta(word)
		}
		pattern := strings.Join(words, " ?")
		if first := pattern[0]; 'a' <= first && first <= 'z' {
			pattern = "(^|[^a-z])" + pattern
		}
		if last := pattern[len(pattern)-1]; 'a' <= last && last <= 'z' {
			pattern += "([^a-z]|$)"
		}
		if got, want := matches(term, prompt), regexp.MustCompile(pattern).
			MatchString(NewPrompt(prompt).literal()); got != want {
			t.Errorf("%q in %q = %v, want %v", term, prompt, got, want)
		}
	})
}
