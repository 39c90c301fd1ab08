package target

import (
	"testing"

	"github.com/rigkit-dev/rigkit/shared/agent"
)

func TestModelFamilyAndValidity(t *testing.T) {
	for _, c := range []struct {
		id, family string
		valid      bool
	}{
		{"auto", "", true},
		{`"Claude-Opus-9.1"`, agent.ClaudeModels, true},
		{"us.anthropic.claude-sonnet-4-6-v1:0", agent.ClaudeModels, true},
		{"sonnet", agent.ClaudeModels, true},
		{"openai/gpt-7", agent.GPTModels, true},
		{"o3", agent.GPTModels, true},
		{"gemini-flash-latest", agent.GeminiModels, true},
		{"qwen3-coder", "qwen", true},
		{"mai-code-1-flash-internal", "microsoft-mai", true},
		{"claude", agent.ClaudeModels, false},
		{"gpt-banana", agent.GPTModels, false},
		{"gpt-5.", agent.GPTModels, false},
		{"gpt-5 mini", agent.GPTModels, false},
		{"gtp-5", "unknown:gtp", false},
		{"maiden-1", "unknown:maiden", false},
	} {
		if modelFamily, valid := ModelFamily(c.id), ValidModel(c.id); modelFamily != c.family || valid != c.valid {
			t.Errorf("%s: family %q, valid %v", c.id, modelFamily, valid)
		}
	}
}
