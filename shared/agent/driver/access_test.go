package driver_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

func TestEachClientGetsOnlyItsOwnCredential(t *testing.T) {
	user := getenv("ANTHROPIC_API_KEY=anthropic", "CLAUDE_CODE_OAUTH_TOKEN=subscription", "OPENAI_API_KEY=openai",
		"GEMINI_API_KEY=google", "COPILOT_GITHUB_TOKEN=copilot", "GITHUB_TOKEN=repositories", "GROQ_API_KEY=groq")
	for _, test := range []struct {
		client, model, secret string
		variables, hosts      []string
	}{
		{"claude", "", "anthropic", []string{"ANTHROPIC_API_KEY"}, []string{"api.anthropic.com"}},
		{"codex", "", "openai", []string{"CODEX_API_KEY"}, []string{"api.openai.com"}},
		{"copilot", "", "copilot", []string{"COPILOT_GITHUB_TOKEN"}, []string{"api.github.com", "*.githubcopilot.com"}},
		{"gemini", "", "google", []string{"GEMINI_API_KEY"}, []string{"generativelanguage.googleapis.com"}},
		{"opencode", "", "anthropic", []string{"ANTHROPIC_API_KEY", "OPENCODE_CONFIG_CONTENT"}, []string{
			"api.anthropic.com",
		}},
		{"opencode", "openai/m", "openai", []string{"OPENAI_API_KEY", "OPENCODE_CONFIG_CONTENT"}, []string{
			"api.openai.com",
		}},
		{"opencode", "groq/m", "groq", []string{"GROQ_API_KEY", "OPENCODE_CONFIG_CONTENT"}, nil},
	} {
		client, err := driver.Lookup(test.client)
		if err != nil {
			t.Fatal(err)
		}
		access, err := client.Access(user, test.model)
		got := [][]string{slices.Collect(maps.Values(access.Secrets)), slices.Sorted(maps.Keys(access.Env)), access.Hosts}
		if diff := cmp.Diff([][]string{{test.secret}, test.variables, test.hosts}, got); err != nil || diff != "" {
			t.Errorf("%s %s: %v (-want +got):\n%s", test.client, test.model, err, diff)
		}
		if _, err := client.Access(getenv("GH_TOKEN=repositories", "GITHUB_TOKEN=repositories"),
			test.model); err == nil || exitcode.Describe(err).Hint == "" {
			t.Errorf("%s with no credential: %v", test.client, err)
		}
	}
}

func TestEveryClientInTheCatalogueHasADriver(t *testing.T) {
	for _, name := range driver.Names() {
		if client, err := driver.Lookup(name); err != nil || len(client.Protocols) == 0 {
			t.Errorf("%s has no row in the table of drivers: %v", name, err)
		}
	}
}
