package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/mine"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

// wantSaying runs a line of words, and demands an exit status and a text on stdout.
func (b *bench) wantSaying(status int, line, text string) {
	b.t.Helper()
	if said := b.run(status, strings.Fields(line)...); !strings.Contains(said, text) {
		b.t.Errorf("akbench %s does not say %q:\n%s", line, text, said)
	}
}

// brokenServer returns the URL of a server that is up, and fails every request.
func brokenServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestOnlyNoSandboxGoesOnWithoutASandbox(t *testing.T) {
	t.Parallel()
	repo := makeRepo(t, shellHistory)
	b := newTrial(t, "echo solved > answer", 1)
	b.write(`-- descriptors/plugins/diary.yaml --
{id: diary, version: "1", plugin: {type: memory, memory: {folder: ~/diary, probe: ["true"]}}}
-- live/log --
-- session.json --
{"session_id": "s", "plugin": {"id": "diary"}, "store": "live", "tasks": [{"task_uid": "t1@1", "task_digest": "sha256:0"}]}`)
	bin := t.TempDir()
	must.OK(t, os.Symlink(clitest.Require(t, "false"), filepath.Join(bin, "bwrap")))
	b.prependPath(bin)

	for _, test := range []struct {
		args   []string
		status int
		says   string
	}{
		{strings.Fields("dataset validate --verify t1"), 0, "it fails untouched"},
		{strings.Fields("dataset prepare t1"), 0, "Prepared t1@1"},
		{strings.Fields("agent run script --task t1"), 0, "none; network: open"},
		{strings.Fields("experiment run trial --store --only 2"), 0, "2 of 10 cells"},
		{strings.Fields("experiment regrade trial --all"), 0, "Regraded 2 runs"},
		{strings.Fields("knowledge readiness --session session.json"), 0, "allowed"},
		{strings.Fields("plugin verify repo-skills --agent script --json"), 1, "rehearsal_failed"},
		{mineArgs(repo, "--limit", "1"), 0, "1 task from"},
	} {
		if problem := b.refusal(test.args...); problem.Code != "sandbox_unavailable" {
			t.Errorf("%q without a sandbox: %+v", test.args, problem)
		}
		if said := b.run(test.status, append(test.args, "--no-sandbox")...); !strings.Contains(said, test.says) {
			t.Errorf("%q does not say %q:\n%s", test.args, test.says, said)
		}
	}
}

func TestConcurrencyOverridesTheFile(t *testing.T) {
	t.Parallel()
	b, arrived := newTrial(t, "true", 1), t.TempDir()
	// A grading passes only once three are under way, and the file allows two.
	b.write(fmt.Sprintf(`-- datasets/_sources/tiny/check.sh --
mktemp %[1]s/XXXXXX; until [ "$(ls %[1]s | wc -l)" -ge 3 ]; do sleep 0.05; done`, arrived))
	b.write(strings.ReplaceAll(tinyTasks("", numbered(5)...), "grep -q solved answer", "sh check.sh"))
	for _, test := range []struct {
		line   string
		passed int
	}{
		{"experiment run trial --store --only 3 --keep-workspace", 3},
		{"experiment resume trial --only 6", 6},
		{"experiment regrade trial --all", 6},
	} {
		b.run(0, strings.Fields(test.line+" --concurrency 3 --no-sandbox")...)
		if s := b.standing(); s.Passed != test.passed {
			t.Errorf("after %s: %+v", test.line, s)
		}
		must.OK(t, os.RemoveAll(arrived))
		must.OK(t, os.Mkdir(arrived, 0o777))
	}
	if kept := must.Value(filepath.Glob(b.dir + "/data/workspaces/*/workspace/answer")); len(kept) != 3 {
		t.Errorf("the kept workspaces are %v", kept)
	}
}

func TestResumeChangesTheBudgetAndThePlace(t *testing.T) {
	t.Parallel()
	b := newTrial(t, "true", 1, urlVariable+pgtest.URL(t))
	b.write(`-- descriptors/agents/priced.yaml --
{id: priced, version: "1", agent: {adapter: fake, configuration_schema: {model: {controllable: true, default: dear}}}}
-- descriptors/models/dear.yaml --
{id: dear, version: "1", model: {prices: {input: 100000, output: 0}}}
-- paid.yaml --
{id: paid, version: "1", experiment: {agent: {id: priced}}}`)
	b.wantSaying(0, "experiment run paid.yaml --store --max-cost 1", "1 of 5 cells")
	b.wantSaying(0, "experiment resume paid --max-cost 2", "2 of 5 cells")
	b.wantSaying(0, "experiment resume paid --max-cost 0 --distributed --detach", "The workers go on")
	b.wantSaying(0, "doctor", "3 waiting")
	b.wantSaying(0, "experiment cancel paid --json", `"status": "cancelled"`)
	b.wantSaying(0, "experiment resume paid --distributed=false", "5 of 5 cells")
}

func TestRuntimeFlags(t *testing.T) {
	t.Parallel()
	b, _ := meteredBench(t, nil)
	b.write(fmt.Sprintf(`-- descriptors/runtimes/either.yaml --
id: either
version: "1"
runtime:
  adapter: openai_compatible
  supported_lifecycles: [external, managed]
  base_url: %s
  protocols: [chat_completions]
  managed: {command: [%s, server.py, "{port}", "{model}"]}
-- server.py --
import http.server, json, sys

class Server(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"id": sys.argv[2]}], "model": sys.argv[2]}).encode())
    do_POST = do_GET

http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Server).serve_forever()
-- effective.json --
{"threads": 4}`, brokenServer(t), clitest.Require(t, "python3")))

	// The external server is down, and the managed one serves the model that it is given.
	for line, says := range map[string]string{
		"runtime health either":                      `"healthy": true`,
		"runtime models either":                      `"own-model"`,
		"runtime state either":                       `"lifecycle": "managed"`,
		"runtime config either":                      `"verification_status": "verified"`,
		"run single a -a caller -r either -m router": `"mode": "router"`,
		"agent run caller --task a --runtime either": `"observed_model": "own-model"`,
	} {
		b.wantSaying(1, line+" --model own-model --json", `"code": "runtime_`)
		b.wantSaying(0, line+" --model own-model --lifecycle managed --json", says)
	}
	b.wantSaying(0, "runtime health lab", "lab is healthy")
	b.wantSaying(0, "runtime models lab", agenttest.Model)
	b.wantSaying(0, "runtime config lab --expect threads=4 --json", `"verification_status": "unsupported"`)
	b.wantSaying(0, "runtime config lab --expect threads=4 --config-file effective.json --json",
		`"verification_status": "verified"`)
	b.wantSaying(1, "runtime config lab --expect threads=8 --config-file effective.json", "mismatch")
	for limit, says := range map[string]string{"--max-cost 0.1": "cap of $0.1", "--max-tokens 100": "cap of 100 tokens"} {
		b.wantSaying(1, "agent run caller --task a -r lab --model scripted-model --param calls=3 "+limit, says)
	}
}

func TestPluginVerifyUsesTheGivenTaskAndParameters(t *testing.T) {
	t.Parallel()
	b, _ := meteredBench(t, nil)
	b.write(tinyTasks("", "b") + `-- notes.md --
Everything is solved by following these notes to the letter.
-- descriptors/plugins/notes.yaml --
{id: notes, version: "1", plugin: {type: instructions, path: notes.md}}
-- caller.sh --
grep -q task-b && [ "$1 $2" = "reader 7" ] && notes=$(cat AGENTS.md)
curl -s "$OPENAI_BASE_URL/chat/completions" -d '{"model":"m","messages":[{"role":"user","content":"'"$notes"'"}]}'`)
	const verify = "plugin verify notes --agent caller "
	b.wantSaying(0, verify+"--task b --model reader --param calls=7", "verified")
	for _, flags := range []string{
		"--model reader --param calls=7", "--task b --model other --param calls=7", "--task b --model reader",
	} {
		b.wantSaying(1, verify+flags, "unverified")
	}
}

func TestTimeLimitsOfTheTests(t *testing.T) {
	t.Parallel()
	b := newBench(t, "--no-examples")
	b.write(strings.ReplaceAll(tinyTasks("", "slow"), "grep -q solved answer", "sleep 600"))
	var run record.Run
	if b.json(&run, 1, "run", "single", "slow", "-a", "noop", "--evaluation-timeout",
		"0.1"); !strings.Contains(run.Evaluation.Details, "time") {
		t.Errorf("the grading ended with %+v", run.Evaluation)
	}
	b.wantSaying(0, "dataset validate --verify --timeout 0.1", "it fails untouched")

	repo := makeRepo(t, `mkdir tests; echo 'sh tests/new' >run; echo 0 >code; save start
echo 1 >code; echo 'sleep 600' >tests/new; save 'Raise the number by one'`)
	var report mine.Report
	b.json(&report, 1, mineArgs(repo, "--timeout", "0.1")...)
	if d := cmp.Diff(map[mine.Reason]int{mine.SolutionFails: 1, mine.NoParent: 1}, report.Rejections); d != "" {
		t.Error(d)
	}
}
