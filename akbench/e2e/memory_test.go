package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

const memoryPlugins = `
-- descriptors/plugins/memory.yaml --
- {id: wiki, version: "1", plugin: {type: memory, path: plugins/wiki.md, memory: {folder: .agents/wiki}}}
- id: notebook
  version: "1"
  plugin:
    type: mcp
    path: plugins/server
    servers: {notes: {command: python3, args: ["${PLUGIN_DIR}/notes.py", "${PLUGIN_DATA}"]}}
    memory: {probe: [grep, -q, marmalade, note]}
-- plugins/wiki.md --
Read .agents/wiki before you start, and add what you learn.
`

// learnFirst notes the secret while on the task named lesson. On any other, it
// takes the given steps, and solves the task if the secret comes back to it.
func learnFirst(note func(agenttest.Request) agenttest.Step, recall ...agenttest.Step) agenttest.Script {
	return func(r agenttest.Request) agenttest.Step {
		switch {
		case r.Count("task-lesson") == 0:
			return solveIfTold(recall...)(r)
		case r.Turn == 0:
			return note(r)
		default:
			return agenttest.Say("Noted.")
		}
	}
}

func TestReplayBeatsFresh(t *testing.T) {
	ownFolder := regexp.MustCompile("/[^` ]*/.claude/memory/")
	for _, test := range []struct {
		plugin string
		client agenttest.Client
		script agenttest.Script
		tasks  []string
	}{
		{"agent-memory", agenttest.Claude, learnFirst(func(r agenttest.Request) agenttest.Step {
			return agenttest.Write(ownFolder.FindString(r.Text)+"MEMORY.md", secret)
		}), sixTasks},
		{"wiki", agenttest.Codex, learnFirst(func(agenttest.Request) agenttest.Step {
			return agenttest.Shell("mkdir -p .agents/wiki && echo " + secret + " > .agents/wiki/day.md")
		}, agenttest.Shell("cat .agents/wiki/*; rm -r .agents/wiki")), sixTasks[:2]},
		{"notebook", agenttest.Claude, learnFirst(func(agenttest.Request) agenttest.Step {
			return agenttest.CallMCP("notes", "remember", map[string]any{"text": secret})
		}, agenttest.CallMCP("notes", "recall", map[string]any{})), sixTasks[:1]},
	} {
		t.Run(test.plugin, func(t *testing.T) {
			t.Parallel()
			b := newPluginBench(t, test.client, test.script, "")
			var scenarios strings.Builder
			for _, id := range test.tasks {
				fmt.Fprintf(&scenarios, "      - {id: %s, type: related_transfer, task: %[1]s}\n", id)
			}
			b.write(memoryPlugins + tinyTasks("", "lesson") + fmt.Sprintf(`-- memory.yaml --
id: memory
version: "1"
experiment:
  type: knowledge_replay
  agent: {id: %s}
  execution_policy: {concurrency: 2}
  knowledge:
    plugin: %s
    learning: {tasks: [lesson]}
    scenarios:
%s`, test.client, test.plugin, &scenarios))
			b.run(0, "experiment", "run", "memory.yaml", "--store")

			var result analysis.Result
			b.json(&result, 0, "experiment", "compare", "memory")
			if len(result.Lifts) != 1 {
				t.Fatalf("the lifts are %+v", result.Lifts)
			}
			lift, significant := result.Lifts[0], len(test.tasks) == len(sixTasks)
			if lift.ScenarioType != "related_transfer" || *lift.Difference != 1 ||
				(lift.Verdict == "better") != significant {
				t.Errorf("the lift is %+v", lift)
			}
			if metrics := b.run(0, "history", "metrics", "memory"); !regexp.MustCompile(`knowledge_hit_rate.*100`).
				MatchString(metrics) {
				t.Errorf("the metrics are\n%s", metrics)
			}
			b.run(0, "history", "verify")
		})
	}
}
