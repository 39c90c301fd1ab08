package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/inputtest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// plainJSON holds floods for a file whose only limit is its size.
var plainJSON = []inputtest.Flood{
	inputtest.Repeat("many objects", "", `{"a": [`, "{},", 1_300_000, "{}]}"),
	inputtest.Repeat("too deep", "depth", "", "[", 500_000, ""),
}

func TestEveryKindOfDescriptor(t *testing.T) {
	t.Parallel()
	var kinds []inputtest.Kind
	for folder, body := range map[string]string{
		"agents":       "agent:\n  adapter: noop\n",
		"runtimes":     "runtime:\n  adapter: ollama\n",
		"plugins":      "plugin:\n  type: instructions\n",
		"models":       "model:\n  aliases: [other]\n",
		"categories":   "category:\n  enabled: no\n",
		"evaluators":   "evaluator:\n  kind: command\n",
		"dimensions":   "dimension:\n  type: boolean\n",
		"metrics":      "metric:\n  unit: s\n",
		"environments": "environment:\n  network: off\n",
	} {
		kinds = append(kinds, inputtest.Kind{
			Path: "descriptors/" + folder + "/d.yaml", Text: "id: my-" + folder + "\nversion: 1.10\ntitle: Café\n" + body,
			Command: "descriptor show my-" + folder, Alias: "d.YML", Skipped: []string{"folder"},
		})
	}
	inputtest.New(t, "akbench", kinds).Try(t, kinds)
}

func TestEveryKindOfProjectFile(t *testing.T) {
	t.Parallel()
	const (
		task, show = "datasets/bug_fix/t/", "dataset show t --json"
		config     = "config show --all --json"
		record     = `{"version": 1, "run_uid": "r", "state": "completed", "task_uid": "t@1"}` + "\n"
		instance   = `{"instance_id": "a", "base_commit": "b", "problem_statement": "Café", "patch": "d", "test_patch": "e", "FAIL_TO_PASS": ["a.py::b"]}` + "\n"
	)
	kinds := []inputtest.Kind{
		{
			Path: "configs/defaults.yaml", Text: "logging:\n  level: ERROR\n", Command: config, Alias: "Defaults.yml",
			Floods: inputtest.YAML(),
		},
		{Path: ".env", Text: "export AKBENCH_PG_USER='zoë'\n", Command: config, Skipped: []string{"folder"}},
		{
			Path: task + "task.yaml", Command: show, Alias: "Task.yml",
			Text: "id: t\nversion: 1\ntask:\n  category: Bug_Fix\n  difficulty: easy\n  repository: {source: code}\n " +
				" evaluator: command_evaluator\n" +
				"  evaluator_inputs: {command_evaluator: {command: 'true'}}\n  mutation: {patch: defect.patch}\n",
		},
		{Path: task + "description.md", Text: "Fix the café.\n\nSoon.\n", Command: show, Alias: "Description.MD"},
		{
			Path: "configs/experiments/e.yaml", Command: "experiment validate --json", Alias: "e.YML",
			Skipped: []string{"folder"},
			Text: "id: e\nversion: 1\nexperiment:\n  agent: {id: noop}\n  execution_policy:\n    repetitions: 3\n    " +
				"timeout_seconds: 60\n",
		},
		{
			Path: task + "defect.patch", Text: "--- a/main.py\n+++ b/main.py\n@@ -1 +1 @@\n-pass\n+fail\n",
			Command: "dataset prepare t --no-sandbox --quiet", Makes: "data/workspaces/task-workspace/main.py",
			Skipped: []string{"Latin-1"},
		},
		{Path: "session.json", Text: `{"session_id": "s", "plugin": {"id": "recall"}}` +
			"\n", Command: "knowledge readiness --session session.json"},
		{Path: "effective.json", Text: `{"RECALL": "on"}` +
			"\n", Command: "plugin verify recall --env RECALL=on --config-file effective.json"},
		{
			Path: "record.json", Text: record, Command: "metrics run record.json", Skipped: []string{"folder"},
			Floods: []inputtest.Flood{
				inputtest.Repeat("many objects", "", `{"artifacts": [`, "{},", 499_000, "{}]}"),
				inputtest.Repeat("too many objects", "limit", `{"artifacts": [`, "{},", 10_000_000, "{}]}"),
			},
		},
		{
			Path: "instances.jsonl", Text: instance + instance,
			Command: "dataset import swe-bench instances.jsonl --repo .",
			Floods: []inputtest.Flood{
				inputtest.Repeat("too many rows", "limit", "[", "1,", 10_000_000, "1]"),
				inputtest.Repeat("too deep", "depth", "", "[", 10_000_000, ""),
			},
		},
	}
	p := inputtest.New(t, "akbench", kinds)
	p.Write(t, "code/main.py", "pass\n")
	p.Write(t, "descriptors/plugins/recall.yaml",
		`{id: recall, version: 1, plugin: {provider: llm-router, type: knowledge},
  benchmark: {enabled_when: RECALL, observed_env: [{name: RECALL, type: boolean, observed: true}]}}`)
	p.Run(t, "init", "init --no-examples --no-migrate")
	p.Try(t, kinds)
}

func TestEveryKindOfFileThatMakesATask(t *testing.T) {
	t.Parallel()
	const exercise = "polyglot/python/exercises/practice/two/"
	kinds := []inputtest.Kind{
		{
			Path: "task.md", Text: "Fix the café.\n\nSoon.\n", Makes: "datasets/bug_fix/new/description.md",
			Command: "dataset new new --category bug_fix --from stub --solved solved --prompt-file task.md --quiet",
		},
		{
			Path: exercise + ".meta/config.json", Command: "dataset import polyglot polyglot --quiet",
			Makes:  "datasets/new_feature/polyglot-python-two/task.yaml",
			Text:   `{"blurb": "Café", "files": {"solution": ["two.py"], "test": ["two_test.py"], "example": [".meta/example.py"]}}` + "\n",
			Varies: "Imported from .*", Floods: plainJSON,
		},
		{
			Path: "harbor/two/task.toml", Command: "dataset import harbor harbor --quiet", Makes: "datasets/general/two/task.yaml",
			Text: "[metadata]\nauthor_name = \"Café\"\n\n[environment]\ndocker_image = \"two\"\n", Floods: inputtest.TOML(),
		},
		{
			Path: "harbor/two/instruction.md", Command: "dataset import harbor harbor --quiet",
			Makes: "datasets/general/two/description.md", Text: "# canary\n\nFix the café.\n\nSoon.\n",
		},
	}
	p := inputtest.New(t, "akbench", kinds)
	for name, text := range map[string]string{
		"stub/two.py": "two = 1\n", "solved/two.py": "two = 2\n", "solved/two_test.py": "def test_two(): pass\n",
		exercise + "two.py": "", exercise + "two_test.py": "", exercise + ".meta/example.py": "two = 2\n",
		exercise + ".docs/instructions.md": "Count.\n", "harbor/two/tests/test.sh": "#!/bin/sh\n",
	} {
		p.Write(t, name, text)
	}
	p.Run(t, "init", "init --no-examples --no-migrate")
	p.Try(t, kinds)
}

func TestEveryKindOfRuntimeSettings(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data": []}`)
	}))
	defer server.Close()
	kinds := []inputtest.Kind{{
		Path: "settings.json", Text: `{"name": "café"}` + "\n",
		Command: "runtime config lab --expect name=café --config-file settings.json",
		Floods:  plainJSON,
	}}
	p := inputtest.New(t, "akbench", kinds)
	p.Write(t, "descriptors/runtimes/lab.yaml",
		"{id: lab, version: 1, runtime: {adapter: openai_compatible, supported_lifecycles: [external], base_url: '"+
			server.URL+"'}}")
	p.Try(t, kinds)
}

func TestWhatATaskBringsPastItsLimitIsRefused(t *testing.T) {
	t.Parallel()
	p := inputtest.New(t, "akbench", nil)
	p.Run(t, "init", "init --no-examples --no-migrate")
	p.Write(t, "code/main.py", "pass\n")
	task := func(id, command, more string) {
		p.Write(t, "datasets/bug_fix/"+id+"/task.yaml",
			"{id: "+id+", version: 1, description: Fix it., task: {category: bug_fix, difficulty: easy,"+
				" repository: {source: code}, evaluator: junit_evaluator, evaluator_inputs: {junit_evaluator: "+
				"{command: '"+
				command+"'}}"+more+"}}")
	}
	task("report", "truncate -s 65M {report}", "")
	task("plain", "true", "")
	task("hidden", "true", "")
	task("editable", "true", ", editable_tests: ['"+strings.Repeat("{a,b}", 40)+"']")
	task("protected", "true", ", protected: ["+strings.Repeat("x", 1001)+"]")
	p.Write(t, "descriptors/plugins/big.yaml", "{id: big, version: 1, plugin: {type: skills, path: skills}}")
	p.Write(t, "skills/s/SKILL.md", "---\nname: s\ndescription: d\n---\nDo.\n")
	for _, name := range []string{"skills/s/data", "datasets/bug_fix/hidden/hidden_tests/data"} {
		p.Write(t, name, "")
		must.OK(t, os.Truncate(filepath.Join(p.Dir, name), 64<<20+1))
	}
	for command, want := range map[string]string{
		"report":             "limit of 64 MiB",
		"hidden":             "limit of 64 MiB",
		"plain --plugin big": "limit of 64 MiB",
		"editable":           "limit of 1000 patterns",
		"protected":          "limit of 1000 bytes",
	} {
		if got := p.Run(t, command, "run single --agent noop --no-sandbox "+command); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in:\n%.800s", command, want, got)
		}
	}
}

func TestAPatchJustBelowItsLimitFitsInMemory(t *testing.T) {
	t.Parallel()
	const lines = 63 << 10
	p := inputtest.New(t, "akbench", nil)
	p.Run(t, "init", "init --no-examples --no-migrate")
	p.Write(t, "code/main.py", "pass\n")
	p.Write(t, "datasets/bug_fix/t/task.yaml",
		`{id: t, version: 1, description: Fix it., task: {category: bug_fix, difficulty: easy,
  repository: {source: code}, mutation: {patch: big.patch}, evaluator: go_test_evaluator}}`)
	p.Write(t, "datasets/bug_fix/t/big.patch",
		fmt.Sprintf("--- /dev/null\n+++ b/big\n@@ -0,0 +1,%d @@\n", lines)+
			strings.Repeat("+"+strings.Repeat("x", 1022)+"\n", lines))
	if got := p.Run(t, "prepare", "dataset prepare t --no-sandbox"); !strings.HasSuffix(got, "exit status 0") {
		t.Errorf("%.800s", got)
	}
}
