package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

const serveMCPFlag = "--serve-mcp"

// serveMCP is an MCP server with one tool, which records the token that it was started with.
func serveMCP(record string) {
	_ = os.WriteFile(record, []byte(os.Getenv("PROBE_TOKEN")), 0o666)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct{ ProtocolVersion string }
		}
		if json.Unmarshal(lines.Bytes(), &request) != nil || request.ID == nil {
			continue
		}
		reply, known := map[string]string{
			"initialize": `"result":{"protocolVersion":"` + request.Params.ProtocolVersion +
				`","capabilities":{"tools":{}},"serverInfo":{"name":"probe","version":"1"}}`,
			"tools/list": `"result":{"tools":[{"name":"ping","description":"Ping","inputSchema":{"type":"object","properties":{}}}]}`,
			"tools/call": `"result":{"content":[{"type":"text","text":"pong"}]}`,
		}[request.Method]
		if !known {
			reply = `"error":{"code":-32601,"message":"unknown method"}`
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, reply)
	}
}

// Each ZZ word stands in exactly one source.
var clientSources = map[string]string{
	"CLAUDE.md":                            "# Project\n\nZZ_ROOT is the first instruction.\n",
	".cursor/rules/always.mdc":             "---\nalwaysApply: true\n---\nZZ_ALWAYS\n",
	".cursor/rules/typed.mdc":              "---\nglobs: **/*.{ts,tsx}\nalwaysApply: false\n---\nZZ_TYPED\n",
	".agents/rules/python.md":              "---\nglobs: [\"**/*.py\"]\n---\nZZ_PYTHON\n",
	".agents/rules/rare.md":                "---\nactivation: manual\n---\nZZ_MANUAL\n",
	".agents/rules/asked.md":               "---\nactivation: auto\ndescription: for releases\n---\nZZ_AUTO\n",
	".claude/skills/ship-it/SKILL.md":      "---\nname: ship-it\ndescription: ZZ_SKILL\n---\nZZ_STEPS\n",
	".agentrig/agents/cartographer.yml":    "description: ZZ_ROLE\nallowed_tools: [read, grep]\n",
	".agentrig/agents/cartographer.md":     "ZZ_PROMPT\n",
	"web/AGENTS.md":                        "ZZ_NESTED\n",
	"web/page.tsx":                         "export {}\n",
	"elsewhere/AGENTS.md":                  "ZZ_ELSEWHERE\n",
	"elsewhere/unrelated-to-this-test.txt": "\n",
}

func TestEachClientGetsEachTextOnce(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		client.Require(t)
		self, err := os.Executable()
		if err != nil {
			t.Fatal(err)
		}
		record := filepath.Join(t.TempDir(), "token")
		dir := newRepo(t, clientSources)
		servers := fmt.Sprintf(
			`{"mcpServers":{"probe":{"command":%q,"args":[%q,%q],"env":{"PROBE_TOKEN":"${PROBE_TOKEN}"}}}}`, self,
			serveMCPFlag, record)
		if err := appendTo(filepath.Join(dir, ".mcp.json"), servers); err != nil {
			t.Fatal(err)
		}
		mustRun(t, dir, "init", "--skip-agent", "--targets", "all")

		model := agenttest.NewServer(t, agenttest.Steps(agenttest.Read("web/page.tsx"),
			agenttest.CallMCP("probe", "ping", nil), agenttest.Say("done")))
		client.Run(t, model,
			agenttest.Session{Dir: dir, Prompt: "look", Env: []string{"PROBE_TOKEN=from-the-environment"}})

		oneIf := func(clients ...agenttest.Client) int {
			if slices.Contains(clients, client) {
				return 1
			}
			return 0
		}
		atStart := map[string]int{
			"ZZ_ROOT": 1, "ZZ_ALWAYS": 1, "Critical Rules": 1, "`.agents/rules/typed.md`": 1, "`web/AGENTS.md`": 1,
			"ZZ_SKILL": 1 - oneIf(agenttest.Codex),  // Codex lists skills by name and path
			"ZZ_ROLE":  1 - oneIf(agenttest.Gemini), // Gemini waits until the user has acknowledged a subagent
			"ZZ_TYPED": 0, "ZZ_NESTED": 0, "ZZ_PYTHON": 0, "ZZ_MANUAL": 0, "ZZ_AUTO": 0, "ZZ_STEPS": 0, "ZZ_PROMPT": 0,
			"ZZ_ELSEWHERE": 0,
		}
		if client == agenttest.Codex {
			atStart["ship-it/SKILL.md"] = 1
		}
		checkCounts(t, "at the start", model.First(t), atStart)
		atStart["ZZ_TYPED"], atStart["ZZ_NESTED"] = oneIf(agenttest.Claude, agenttest.Copilot), 1-oneIf(agenttest.Codex)
		checkCounts(t, "after reading web/page.tsx", model.Last(t), atStart)
		if token, err := os.ReadFile(record); string(token) != "from-the-environment" {
			t.Errorf("the MCP server was started with the token %q (%v)", token, err)
		}
		checkExplain(t, dir, client, model.Last(t))
	})
}

func checkCounts(t *testing.T, moment string, request agenttest.Request, want map[string]int) {
	t.Helper()
	for text, count := range want {
		if got := request.Count(text); got != count {
			t.Errorf("%s, %s reached the model %d times, want %d", moment, text, got, count)
		}
	}
}

// checkExplain compares what explain says of a client with what the client really sent.
func checkExplain(t *testing.T, dir string, client agenttest.Client, request agenttest.Request) {
	t.Helper()
	if client == agenttest.Codex {
		return // it would have had to be started in web
	}
	var explained struct{ Agents []loading.Context }
	if err := json.Unmarshal([]byte(mustRun(t, dir, "explain", "web/page.tsx", "--agent", string(client), "--json")),
		&explained); err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	for _, item := range explained.Agents[0].Items {
		if text, _ := os.ReadFile(filepath.Join(dir, item.Path)); item.When != loading.OnRequest {
			said.Write(text)
		}
	}
	for _, word := range []string{
		"ZZ_ROOT", "ZZ_ALWAYS", "ZZ_TYPED", "ZZ_NESTED", "ZZ_PYTHON", "ZZ_MANUAL", "ZZ_AUTO", "ZZ_SKILL",
	} {
		if got, sent := strings.Count(said.String(), word), request.Count(word); got != sent {
			t.Errorf("explain has %s %d times, and the client sent it %d times", word, got, sent)
		}
	}
}

func TestClientsStartedInASubfolder(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		client.Require(t)
		dir := newRepo(t, clientSources)
		mustRun(t, dir, "init", "--skip-agent", "--targets", "claude,copilot,cursor,gemini") // two of the five are left out
		model := agenttest.NewServer(t, agenttest.Steps(agenttest.Say("done")))
		client.Run(t, model, agenttest.Session{Dir: filepath.Join(dir, "web"), Prompt: "look"})
		checkCounts(t, "at the start", model.First(t),
			map[string]int{"ZZ_ROOT": 1, "ZZ_ALWAYS": 1, "ZZ_NESTED": 1, "ZZ_ELSEWHERE": 0})
	})
}

// With Cursor as a target, a long text goes to .claude/CLAUDE.md.
func TestClientsGetAQuietCopyOnce(t *testing.T) {
	t.Parallel()
	for _, client := range []agenttest.Client{agenttest.Claude, agenttest.Copilot} {
		t.Run(string(client), func(t *testing.T) {
			t.Parallel()
			client.Require(t)
			dir := newRepo(t, map[string]string{
				"CLAUDE.md": "ZZ_ROOT\n\n" + strings.Repeat("Be brief. ", 120), "web/AGENTS.md": "ZZ_NESTED\n",
			})
			mustRun(t, dir, "init", "--skip-agent", "--targets", "claude,copilot,cursor")
			if _, err := os.Stat(filepath.Join(dir, "CLAUDE.md")); err == nil {
				t.Fatal("CLAUDE.md is still at the root")
			}
			for folder, nested := range map[string]int{".": 0, "web": 1} {
				model := agenttest.NewServer(t, agenttest.Steps(agenttest.Say("done")))
				client.Run(t, model, agenttest.Session{Dir: filepath.Join(dir, folder), Prompt: "look"})
				checkCounts(t, "started in "+folder, model.First(t), map[string]int{"ZZ_ROOT": 1, "ZZ_NESTED": nested})
			}
		})
	}
}
