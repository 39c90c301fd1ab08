package mcp

// Source is the dialect of .mcp.json, which Claude Code and the Copilot CLI read as it is.
var Source = &Dialect{
	Files: []string{".mcp.json"}, Top: "mcpServers",
	TransportKey: "type", Transports: []Transport{SSE, WebSocket}, Cwd: true,
	Variable: "${", Expands: Everywhere, Defaults: true,
}

// The dialects of the other agents that akbench runs too. The rest are in agentrig's table of targets.
var (
	Codex = &Dialect{
		Files: []string{".codex/config.toml"}, Top: "mcp_servers", HeadersKey: "http_headers", Cwd: true,
		Forwards: true, NameMarks: "_-.:@/",
	}

	// Copilot is the file that the Copilot CLI reads where there is no .mcp.json.
	Copilot = &Dialect{Files: []string{".github/mcp.json"}, Top: "mcpServers", Bare: true}

	Gemini = &Dialect{
		Files: []string{".gemini/settings.json"}, Top: "mcpServers", TransportKey: "type",
		Transports: []Transport{SSE}, Cwd: true,
		Variable: "${", Expands: Everywhere, Defaults: true, Bare: true,
	}

	OpenCode = &Dialect{
		Files: []string{"opencode.json", "opencode.jsonc"}, Top: "mcp", LocalType: "local", RemoteType: "remote",
		Transports: []Transport{SSE},
		EnvKey:     "environment", OneCommand: true, Variable: "{env:", Expands: Everywhere,
	}
)
