package attach

import (
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/rigmode/internal/match"
	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
)

func TestStarterModes(t *testing.T) {
	modes, findings := mode.Load([]mode.Folder{{Path: "../mode/starter/modes", Source: mode.User}})
	if len(findings) > 0 {
		t.Fatal(findings)
	}
	applying := func(prompt string) string {
		return strings.Join(Plan{Choices: Match(match.NewPrompt(prompt), modes, nil)}.Names(Inline), ",")
	}
	pasted := strings.Repeat("Review the design, and plan how we should debug the crash.\n", 40)
	prompts := map[string][]string{
		"implement": {
			"Implement the change that is described below.\n\n" + pasted, "Implement the following plan:\n\n" + pasted,
			"Implement the following plan: review the options", "implement the plan", "add tests for this",
			"Implement the following plan:\n\nDo not edit the schema yet. Plan only the first step.",
			"address the review comments", "review it and fix what you find", "great, now rename it to Cart",
			"the sidebar should be hidden on phones", "update @src/review/list.ts", "fix the tests", "go ahead and do it",
			"<!-- review the plan -->\nremove the flag", "add a design doc link",
		},
		"debug": {
			"fix the failing tests", "the button doesn't work", "I get a 500 error on login", "why does the job hang?",
			"build failed", "Traceback (most recent call last):\n  File \"plan.py\", line 1, in review\nKeyError: 1",
			"```\nTypeError: x is undefined\n```", "tests are failing",
		},
		"plan": {
			"let's plan the migration", "what's the best way to cache this?", "I want to discuss the API",
			"design a rate limiter, but don't implement it yet",
		},
		"review": {
			"review this change", "do a code review", "Review this:\n\nAdd a cache. Fix the crash.",
			"review this\ndiff --git a/a b/a\n+// fix the crash", "that's not it, review only the prices",
		},
		"": {
			"commit and push", "yes", "what does this function do?", "open a pull request", "run the tests", "thanks!",
			"summarize this:\n\n" + pasted, "https://example.com/plan/review", "did you add tests?", "make a commit",
		},
	}
	for _, m := range modes {
		prompts[m.Name] = slices.Concat(prompts[m.Name], m.Examples)
		for _, prompt := range m.Counterexamples {
			if applying(prompt) == m.Name {
				t.Errorf("%q gets %s", prompt, m.Name)
			}
		}
	}
	for want, list := range prompts {
		for _, prompt := range list {
			if got := applying(prompt); got != want {
				t.Errorf("%.80q gets %q, want %q", prompt, got, want)
			}
		}
	}
}

func TestStarterMarkers(t *testing.T) {
	settings, findings := config.Load("../mode/starter/config.toml")
	if len(findings) > 0 {
		t.Fatal(findings)
	}
	for want, prompts := range map[bool][]string{
		true: {
			"no, keep the old name", "I already told you to leave the schema alone", "that is not the file I named",
			"the total is incorrect", "why did u drop the index?", "the spinner is still there", "that won't work offline",
			"don't use a global for it", "the spacing looks not right", "there is no such flag", "not how we name tables",
		},
		false: {
			"add a retry, but don't change the timeout", "do the old clients still exist?", "looks good, commit it",
			"would a queue have the same issue?", "there is no hurry", "rename the column",
		},
	} {
		for _, prompt := range prompts {
			if marker, got := FindMarker(match.NewPrompt(prompt), &settings.Markers); got != want {
				t.Errorf("%q: pushback is %t, by %q", prompt, got, marker)
			}
		}
	}
}
