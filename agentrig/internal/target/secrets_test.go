package target

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
)

func TestNewSecret(t *testing.T) {
	const key = "q8Zr5nT1vX7kM3pW9dF2"
	env := func(name, value string) mcp.Server { return mcp.Server{Env: map[string]string{name: value}} }
	header := func(name, value string) mcp.Server { return mcp.Server{Headers: map[string]string{name: value}} }
	args := func(words ...string) mcp.Server { return mcp.Server{Args: words} }

	for _, server := range []mcp.Server{
		env("HUB_TOKEN", key), env("OPENAI_KEY", key), env("HUB", "ghp_"+key), env("DB_PASSWORD", "hunter2hunter"),
		env("DB", "postgres://app:"+key+"@db/app"), env("TOKEN", "${TOKEN:-"+key+"}"),
		header("Authorization", "Bearer "+key), header("X-Api-Key", key),
		args("--api-key", key), args("--token=" + key), args("-e", "API_KEY="+key),
		args("--header", "Authorization: Bearer "+key),
		{URL: "https://example.com/mcp?v=1&key=" + key}, {URL: "https://app:" + key + "@example.com"},
	} {
		secret, found := NewSecret(server, nil)
		if !found || strings.Contains(secret.Advice(), secret.value) {
			t.Errorf("%+v: found %t, with the advice %q", server, found, secret.Advice())
		}
		have, _, _ := mcp.Source.Encode(withTransport(server))
		if _, spreads := NewSecret(server, have); spreads {
			t.Errorf("%+v: its secret is new to a file that has it", server)
		}
	}
	for _, server := range []mcp.Server{
		env("HUB_TOKEN", "${HUB_TOKEN}"), env("API_KEY", "YOUR_API_KEY_GOES_HERE"),
		env("API_KEY", "<your key from step 2>"),
		env("AUTH_MODE", "oauth2-pkce"), env("PRIVATE_KEY", "/home/dev/key2.pem"),
		env("DB", "postgres://postgres:postgres@localhost/app"),
		header("Authorization", "Bearer ${TOKEN}"), args("-y", "@scope/server@1.2.3", "--max-tokens", "100000000"),
		{URL: "https://example.com/mcp?key=${KEY}"},
	} {
		if secret, found := NewSecret(server, nil); found {
			t.Errorf("%+v: took %q for a secret", server, secret.value)
		}
	}
}

func withTransport(server mcp.Server) mcp.Server {
	if server.URL == "" && server.Headers == nil {
		server.Transport, server.Command = agent.Stdio, "server"
	} else {
		server.Transport = agent.HTTP
	}
	return server
}
