package e2e

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver/runtimetest"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func (b *bench) prependPath(dir string) {
	for i, pair := range b.env {
		if path, ok := strings.CutPrefix(pair, "PATH="); ok {
			b.env[i] = "PATH=" + dir + string(os.PathListSeparator) + path
		}
	}
}

func TestManagedServerEndsWithAkbench(t *testing.T) {
	t.Parallel()
	b, _ := meteredBench(t, nil)
	b.prependPath(filepath.Dir(runtimetest.LlamaServer(t)))
	model := runtimetest.ModelFile(t)
	answers := func(url string) bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
		if err == nil {
			conn.Close()
		}
		return err == nil
	}

	var state struct {
		BaseURL string `json:"base_url"`
		Healthy bool
		Models  []string
	}
	b.json(&state, 0, "runtime", "state", "llama-cpp-managed", "--model", model)
	if !state.Healthy || !cmp.Equal(state.Models, []string{"tiny.gguf"}) || answers(state.BaseURL) {
		t.Errorf("%+v, and it still answers: %v", state, answers(state.BaseURL))
	}

	b.write(`-- descriptors/agents/sleeper.yaml --
{id: sleeper, version: "1", agent: {adapter: command, command: [sh, -c, "echo awake; sleep 600"]}}`)
	cmd := b.command("-v", "run", "single", "a", "-a", "sleeper", "-r", "llama-cpp-managed", "--model", model)
	stderr, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("akbench did not start")
	}
	var url string
	for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.Contains(lines.Text(), "awake"); {
		if found := regexp.MustCompile(`http://[\d.:]+`).FindString(lines.Text()); found != "" {
			url = found
		}
	}
	running := answers(url)
	if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil || !running {
		t.Fatalf("the server at %q was not running when akbench was killed", url)
	}
	for answers(url) {
		time.Sleep(20 * time.Millisecond)
	}
}

// The documented recipe, with scripted models behind the two runtimes that it names.
func TestLocalModelAgainstAHostedOne(t *testing.T) {
	t.Parallel()
	b, hosted := meteredBench(t, agenttest.Steps(agenttest.Say("ok")))
	local := agenttest.NewServer(t, agenttest.Steps(agenttest.Say("ok")))
	page, err := os.ReadFile("../docs/guide.md")
	if err != nil {
		t.Fatal(err)
	}
	_, recipe, _ := strings.Cut(string(page), "local.yaml\"\n")
	recipe, _, _ = strings.Cut(recipe, "```")
	b.write(fmt.Sprintf(`-- descriptors/runtimes/vendors.yaml --
{id: anthropic, version: "1", runtime: {adapter: openai, base_url: %q}}
-- descriptors/runtimes/local.yaml --
{id: ollama-managed, version: "1", runtime: {adapter: openai, base_url: %q}}
-- local.yaml --
%s`, hosted.URL, local.URL, strings.Replace(recipe, "opencode", "caller", 1)))

	b.run(0, "experiment", "run", "local.yaml", "--store")
	for model, server := range map[string]*agenttest.Server{"claude-sonnet-4-5": hosted, "qwen3:8b": local} {
		if calls := server.AllRequests(); len(calls) != 3 || calls[0].Model != model {
			t.Errorf("%d calls for %s", len(calls), model)
		}
	}
	b.run(0, "history", "verify")
}

func TestManagedRouterStartsOnceForEachArm(t *testing.T) {
	t.Parallel()
	b, _ := meteredBench(t, nil)
	b.write(`-- descriptors/runtimes/router.yaml --
id: router
version: "1"
runtime:
  adapter: llm_router
  managed:
    command: [` + clitest.Require(t, "python3") + `, router.py, "{port}"]
    factor_env: {clever: CLEVER}
-- descriptors/dimensions/clever.yaml --
{id: clever, version: "1", dimension: {type: boolean, source: plugin.routing.env, controllable: true}}
-- router.py --
import http.server, json, os, sys

class Router(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"status": True, "data": [], "model": "clever-" + os.environ["CLEVER"]}).encode())
    do_POST = do_GET

with open("starts", "a") as starts:
    print("started", file=starts)
http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Router).serve_forever()
-- routing.yaml --
id: routing
version: "1"
experiment:
  agent: {id: caller, config: {model: auto}}
  execution: {mode: router, runtime: {id: router}}
  factors: {dimensions: [{id: clever}], baseline: {clever: false}}
  execution_policy: {repetitions: 4, concurrency: 2}
`)
	var result struct {
		Runs []struct {
			UID string `json:"run_uid"`
		}
	}
	b.json(&result, 0, "experiment", "run", "routing.yaml")
	if starts := strings.Count(b.read("starts"), "\n"); starts != 2 || len(result.Runs) != 8 {
		t.Errorf("%d starts for %d runs", starts, len(result.Runs))
	}
	for _, listed := range result.Runs {
		run, err := record.Read(record.Dir(filepath.Join(b.dir, "data", "artifacts"), listed.UID))
		if err != nil || run.Observations.ObservedModel != "clever-"+run.Manifest.Execution.RuntimeEnvironment["CLEVER"] {
			t.Errorf("%+v, %v", run, err)
		}
	}
}
