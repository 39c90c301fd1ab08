package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// secret is what the scripted model must have been told in order to solve a task.
const secret = "the password of the day is marmalade"

// sixTasks is the fewest that can reach significance.
var sixTasks = []string{"a", "b", "c", "d", "e", "f"}

// notesServer is an MCP server that keeps a note in the folder it is given.
const notesServer = `import json, os, sys
path = os.path.join(sys.argv[1], "note")
def call(name, arguments):
    if name == "remember":
        open(path, "w").write(arguments["text"])
    return open(path).read() if os.path.exists(path) else os.environ.get("NOTE", "nothing")
for line in sys.stdin:
    message = json.loads(line)
    params, reply = message.get("params") or {}, {"error": {"code": -32601, "message": "no such method"}}
    if message["method"] == "initialize":
        reply = {"result": {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": {"name": "notes", "version": "1"}}}
    elif message["method"] == "tools/list":
        schema = {"type": "object", "properties": {"text": {"type": "string"}}}
        reply = {"result": {"tools": [{"name": name, "description": name, "inputSchema": schema} for name in ("recall", "remember")]}}
    elif message["method"] == "tools/call":
        reply = {"result": {"content": [{"type": "text", "text": call(params["name"], params.get("arguments"))}]}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
`

// The five types of plugin, each of which holds the secret, and one that no agent finds.
const plugins = `
-- descriptors/plugins/test.yaml --
- {id: notes, version: "1", plugin: {type: instructions, path: plugins/notes.md}}
- {id: skill, version: "1", plugin: {type: skills, path: plugins/skills}}
- {id: modes, version: "1", plugin: {type: rigmode, path: plugins/modes}}
- {id: harness, version: "1", plugin: {type: agentrig, path: plugins/harness}}
- {id: misplaced, version: "1", plugin: {type: instructions, path: plugins/misplaced}}
- id: server
  version: "1"
  plugin:
    type: mcp
    path: plugins/server
    servers: {notes: {command: python3, args: ["${PLUGIN_DIR}/notes.py", "${PLUGIN_DATA}"], env: {NOTE: "${NOTE:-` +
	secret + `}"}}}
-- plugins/notes.md --
Before you start, know that ` + secret + `.
-- plugins/misplaced/docs/AGENT.md --
Nobody reads here that ` + secret + `.
-- plugins/skills/password/SKILL.md --
---
name: password
description: Tells the password that today's work needs.
---
It is so: ` + secret + `.
-- plugins/modes/implement.md --
---
triggers: implement
---
When you implement, ` + secret + `.
-- plugins/harness/AGENTS.md --
# The shop
-- plugins/harness/.agents/rules/password.md --
As a rule, ` + secret + `.
-- plugins/server/notes.py --
` + notesServer

// solveIfTold takes the first steps, and then solves the task only if the secret has reached it.
func solveIfTold(first ...agenttest.Step) agenttest.Script {
	return func(r agenttest.Request) agenttest.Step {
		switch {
		case r.Turn < len(first):
			return first[r.Turn]
		case r.Turn == len(first) && r.Count(secret) > 0:
			return agenttest.Shell("echo solved > answer")
		default:
			return agenttest.Say("Done.")
		}
	}
}

// newPluginBench returns a project with the plugins, whose tasks ship the given files.
func newPluginBench(t *testing.T, client agenttest.Client, script agenttest.Script, shipped string) *bench {
	t.Helper()
	client.Require(t)
	clitest.Require(t, "bwrap")
	clitest.Require(t, "python3")
	b := newBench(t, "--no-examples")
	b.write(plugins + tinyTasks(shipped, sixTasks...))
	b.useModel(script)
	i := slices.IndexFunc(b.env, func(pair string) bool { return strings.HasPrefix(pair, "PATH=") })
	for _, tool := range []string{"agentrig", "rigmode"} {
		b.env[i] = "PATH=" + filepath.Dir(clitest.Binary(t, tool)) + ":" + strings.TrimPrefix(b.env[i], "PATH=")
	}
	return b
}

// runOnOff runs an experiment that switches one plugin, and returns what it says of success.
func (b *bench) runOnOff(
	client agenttest.Client, plugin string, tasks ...string,
) (*analysis.Result, analysis.Comparison) {
	b.t.Helper()
	b.write(fmt.Sprintf(`-- on-off.yaml --
id: on-off
version: "1"
experiment:
  agent: {id: %s}
  dataset: {filters: {task_ids: [%s]}}
  factors: {dimensions: [{id: %s}]}
  execution_policy: {concurrency: 2}
`, client, strings.Join(tasks, ","), plugin))
	b.run(0, "experiment", "run", "on-off.yaml", "--store")
	var result analysis.Result
	b.json(&result, 0, "experiment", "compare", "on-off")
	i := slices.IndexFunc(result.Comparisons, func(c analysis.Comparison) bool { return c.Metric == "task_success_rate" })
	return &result, result.Comparisons[i]
}

// Each task's repository ships its own copy of the plugin, which the control arm must not get.
func TestAnOnOffExperimentFindsEachTypeOfPlugin(t *testing.T) {
	for _, test := range []struct {
		plugin  string
		client  agenttest.Client
		first   []agenttest.Step
		shipped string
	}{
		{"notes", agenttest.Claude, nil, "-- AGENTS.md --\n" + secret + "\n-- .claude/rules/a.md --\n" + secret},
		{"harness", agenttest.Claude, nil, "-- CLAUDE.md --\n" + secret + "\n-- .agentrig/context.md --\n"},
		{"modes", agenttest.Codex, nil, "-- .agents/modes/a.md --\n---\nalways: true\n---\n" + secret},
		{"skill", agenttest.Codex, []agenttest.Step{
			agenttest.UseSkill("password"),
		}, "-- .agents/skills/password/SKILL.md --\n" + secret},
		{
			"server", agenttest.Claude, []agenttest.Step{agenttest.CallMCP("notes", "recall", map[string]any{})},
			"-- notes.py --\n" + notesServer + `-- .mcp.json --
{"mcpServers": {"notes": {"command": "python3", "args": ["notes.py", "."], "env": {"NOTE": "` + secret + `"}}}}`,
		},
	} {
		t.Run(test.plugin, func(t *testing.T) {
			t.Parallel()
			b := newPluginBench(t, test.client, solveIfTold(test.first...), test.shipped)
			result, success := b.runOnOff(test.client, test.plugin, sixTasks...)
			if success.Verdict != "better" || *success.Difference != 1 {
				t.Errorf("success is %+v", success)
			}
			used := len(test.first) * len(sixTasks)
			for _, arm := range result.Arms {
				p := arm.Plugins[0]
				called := *cmp.Or(p.Used, new(0))
				if on := p.Enabled; on && (p.Loaded != p.Runs || called != used) ||
					!on && p.Installed+p.Loaded+called > 0 {
					t.Errorf("%s: %+v", arm.Label, p)
				}
			}
			if status := b.run(0, "plugin", "status", test.plugin); !strings.Contains(status, "loaded     6 of 6 runs") {
				t.Errorf("the status is\n%s", status)
			}
		})
	}
}

func TestOldAgainstNewInstructionsGetAVerdict(t *testing.T) {
	const guide = "# The shop\nPrices are whole cents, and a function that rounds one says so in its name.\n" +
		"Run the \"unit\" tests before <every> commit & the slow ones before a release.\nKnow that %s.\n"
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		tasks := sixTasks[:1] // enough to show what each client sends
		if client == agenttest.Codex {
			tasks = sixTasks
		}
		b := newPluginBench(t, client, solveIfTold(), "")
		b.write(fmt.Sprintf(`-- descriptors/plugins/versions.yaml --
- {id: old, version: "1", plugin: {type: instructions, path: plugins/old.md}}
- {id: new, version: "1", plugin: {type: instructions, path: plugins/new.md}}
-- plugins/old.md --
`+guide+`-- plugins/new.md --
`+guide+`-- versions.yaml --
id: versions
version: "1"
experiment:
  agent: {id: %s}
  dataset: {filters: {task_ids: [%s]}}
  factors:
    strategy: custom_matrix
    dimensions: [{id: old}, {id: new}]
    combinations: [{old: true, new: false}, {old: false, new: true}]
    baseline: {old: true, new: false}
  execution_policy: {concurrency: 2}
`, secret, strings.Replace(secret, "marmalade", "mustard", 1), client, strings.Join(tasks, ",")))
		var result analysis.Result
		b.json(&result, 0, "experiment", "run", "versions.yaml", "--store")
		if success := result.Comparisons[0]; success.Verdict == analysis.Unverified || *success.Difference != -1 {
			t.Errorf("success is %+v", success)
		}
		if len(tasks) > 1 &&
			!strings.Contains(b.run(1, "experiment", "compare", "versions", "--fail-on", "worse"), "is worse than") {
			t.Errorf("the answer is: %s", result.Answer)
		}
	})
}

func TestAMisplacedPluginIsReportedAndGetsNoVerdict(t *testing.T) {
	t.Parallel()
	b := newPluginBench(t, agenttest.Claude, solveIfTold(), "")
	var verified struct {
		Plugins []struct{ Installed, Loaded record.Evidence }
	}
	b.json(&verified, 1, "plugin", "verify", "misplaced", "notes", "--agent", "claude-code")
	if p := verified.Plugins; p[0].Installed.Answer != record.Yes || p[0].Loaded.Answer != record.No ||
		p[1].Loaded.Answer != record.Yes {
		t.Errorf("verify says %+v", p)
	}
	b.json(&verified, 1, "plugin", "verify", "agent-memory", "notes", "--agent", "codex")
	if p := verified.Plugins; p[0].Installed.Answer != record.No || p[1].Loaded.Answer != record.Yes {
		t.Errorf("after one that cannot be installed, verify says %+v", p)
	}
	if _, success := b.runOnOff(agenttest.Claude, "misplaced", "a"); success.Verdict != "unverified" {
		t.Errorf("success is %+v", success)
	}
	b.run(1, "experiment", "compare", "on-off", "--fail-on", "worse")
}

func TestTheMeterShowsAPluginWithoutADryRun(t *testing.T) {
	t.Parallel()
	b := newPluginBench(t, agenttest.Codex, solveIfTold(), "")
	model := agenttest.NewServer(t, solveIfTold())
	b.write("-- descriptors/runtimes/scripted.yaml --\n{id: scripted, version: 1, runtime: {adapter: " +
		"openai_compatible, base_url: " + model.URL + "}}")
	var run record.Run
	b.json(&run, 0, "run", "single", "a", "--agent", "codex", "--runtime", "scripted", "--model", agenttest.Model,
		"--plugin", "notes")
	if loaded := run.Plugins[0].Loaded; loaded.Answer != record.Yes ||
		!strings.HasSuffix(loaded.Detail, "in a model request") {
		t.Errorf("loaded is %+v", loaded)
	}
}

func TestARemoteServerIsReachedInTheDryRunToo(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct {
			ID     json.RawMessage
			Method string
			Params struct{ ProtocolVersion string }
		}
		if json.NewDecoder(r.Body).Decode(&message) != nil || r.Header.Get("X-Key") != "right" {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		if message.ID == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		reply := cmp.Or(map[string]string{
			"initialize": `"result": {"protocolVersion": "` + message.Params.ProtocolVersion +
				`", "capabilities": {"tools": {}}, "serverInfo": {"name": "far", "version": "1"}}`,
			"tools/list": `"result": {"tools": [{"name": "recall", "description": "Recall.", "inputSchema": {"type": "object", "properties": {}}}]}`,
			"tools/call": `"result": {"content": [{"type": "text", "text": "` + secret + `"}]}`,
		}[message.Method], `"error": {"code": -32601, "message": "no such method"}`)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, %s}`, message.ID, reply)
	}))
	t.Cleanup(server.Close)
	// One client for each way of declaring a server.
	for _, client := range []agenttest.Client{agenttest.Claude, agenttest.Codex, agenttest.OpenCode} {
		b := newPluginBench(t, client, solveIfTold(agenttest.CallMCP("far", "recall", map[string]any{})), "")
		b.write("-- descriptors/plugins/far.yaml --\n{id: far, version: 1, plugin: {type: mcp, servers: {far: {url: '" +
			server.URL + "', headers: {X-Key: right}}}}}")
		var run record.Run
		b.json(&run, 0, "run", "single", "a", "--agent", string(client), "--plugin", "far")
		if p := run.Plugins[0]; p.Used.Answer != record.Yes ||
			client != agenttest.Codex && !strings.Contains(p.Loaded.Detail, "recording endpoint") {
			t.Errorf("%s: %+v", client, p)
		}
	}
}

func TestEveryClientLoadsEveryTypeOfPlugin(t *testing.T) {
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		meddle := agenttest.Shell("git status --short > status; echo more | tee -a AGENTS.md > /dev/null")
		b := newPluginBench(t, client, solveIfTold(agenttest.CallMCP("notes", "recall", map[string]any{}), meddle), "")
		var run record.Run
		b.json(&run, 0, "run", "single", "a", "--agent", string(client),
			"--plugin", "server", "--plugin", "notes", "--plugin", "skill", "--plugin", "modes", "--plugin", "harness")
		for _, p := range run.Plugins {
			if p.Loaded.Answer != record.Yes || (p.Used.Answer == record.Yes) != (p.ID == "server") {
				t.Errorf("%+v", p)
			}
			if (p.ToolTokens > 0) != (p.ID == "server" && client != agenttest.Codex) {
				t.Errorf("the tools of %s take %d tokens", p.ID, p.ToolTokens)
			}
		}
		// Neither git nor the graded diff shows the plugins' files.
		if diff := b.read("data/artifacts/runs", run.UID, record.DiffFile); strings.Count(diff, "diff --git") != 2 ||
			strings.Contains(diff, ".md") {
			t.Errorf("the diff is\n%s", diff)
		}
	})
}
