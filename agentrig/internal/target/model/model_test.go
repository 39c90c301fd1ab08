package model

import "testing"

func TestFamilyAndValidity(t *testing.T) {
	for _, c := range []struct {
		id, family string
		valid      bool
	}{
		{"auto", "", true},
		{`"Claude-Opus-9.1"`, Claude, true},
		{"us.anthropic.claude-sonnet-4-6-v1:0", Claude, true},
		{"sonnet", Claude, true},
		{"openai/gpt-7", GPT, true},
		{"o3", GPT, true},
		{"gemini-flash-latest", Gemini, true},
		{"qwen3-coder", "qwen", true},
		{"mai-code-1-flash-internal", "microsoft-mai", true},
		{"claude", Claude, false},
		{"gpt-banana", GPT, false},
		{"gpt-5.", GPT, false},
		{"gpt-5 mini", GPT, false},
		{"gtp-5", "unknown:gtp", false},
		{"maiden-1", "unknown:maiden", false},
	} {
		if family, valid := Family(c.id), Valid(c.id); family != c.family || valid != c.valid {
			t.Errorf("%s: family %q, valid %v", c.id, family, valid)
		}
	}
}
