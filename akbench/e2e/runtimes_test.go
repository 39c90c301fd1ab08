package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver/runtimetest"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

const runtimeKey = "key-of-the-runtime"

// meteredBench has the task a, the runtime lab in front of the script, and
// the agent caller, which sends its prompt as often as its parameter says and then solves the task.
func meteredBench(t *testing.T, script agenttest.Script) (*bench, *agenttest.Server) {
	clitest.Require(t, "bwrap")
	clitest.Require(t, "curl")
	b := newBench(t, "--no-examples")
	model := b.useModel(script)
	b.env = append(b.env, "LAB_KEY="+runtimeKey)
	b.write(tinyTasks("", "a") + fmt.Sprintf(`-- descriptors/runtimes/lab.yaml --
id: lab
version: "1"
runtime: {adapter: openai_compatible, base_url: %q, required_env: LAB_KEY, protocols: [chat_completions, messages, responses, gemini]}
-- descriptors/models/scripted.yaml --
{id: scripted-model, version: "1", model: {prices: {input: 1000, cached_input: 0, output: 5000}}}
-- descriptors/agents/caller.yaml --
id: caller
version: "1"
agent:
  adapter: command
  command: sh caller.sh {model} {calls}
  configuration_schema: {calls: {type: integer, controllable: true, default: 1}}
-- caller.sh --
set -e
prompt=$(cat)
for _ in $(seq "$2"); do
  curl -sf "$OPENAI_BASE_URL/chat/completions" -d '{"model":"'"$1"'","max_tokens":4,"messages":[{"role":"user","content":"'"$prompt"'"}]}'
done
echo solved > answer
`, model.URL))
	return b, model
}

// refusal returns the error with which akbench refuses a command.
func (b *bench) refusal(args ...string) output.Problem {
	b.t.Helper()
	var result struct{ Error output.Problem }
	b.json(&result, 1, args...)
	return result.Error
}

func TestEachClientIsMeteredAlike(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		var direct atomic.Pointer[string]
		b, model := meteredBench(t, func(r agenttest.Request) agenttest.Step {
			look := agenttest.Shell("echo solved > answer; env; curl -s " + *direct.Load() +
				" || echo no-other-$((1+1))-ways")
			return agenttest.Steps(look, agenttest.Say("done"))(r)
		})
		direct.Store(new(model.URL + "/v1/models"))
		var run record.Run
		b.json(&run, 0, "run", "single", "a", "--agent", string(client), "--runtime", "lab", "--model",
			agenttest.Model, "--store")

		seen := run.Observations
		if diff := cmp.Diff(scriptedUsage(2), seen.TokenUsage); diff != "" {
			t.Errorf("tokens (-want +got):\n%s", diff)
		}
		if *seen.ModelCallCount != 2 || *seen.ActiveSeconds <= 0 || seen.ObservedModel != agenttest.Model ||
			seen.ModelFallback != "" {
			t.Errorf("%+v", seen)
		}
		if want := (record.Cost{USD: new(0.4), Source: record.CostFromPrices}); !cmp.Equal(seen.Cost, want) {
			t.Errorf("cost: %s", cmp.Diff(want, seen.Cost))
		}
		if run.Network != record.NetworkRuntime || run.RuntimeConfig.Status != "verified" ||
			strings.Count(b.artifact(run, record.ModelCallsFile), "\n") != 2 {
			t.Errorf("network %s, runtime %+v", run.Network, run.RuntimeConfig)
		}
		last := model.Last(t)
		if last.Header.Get("Authorization") != "Bearer "+runtimeKey ||
			last.Count(runtimeKey)+last.Count(agenttest.Key) > 0 {
			t.Error("the key did not reach the runtime, or one reached the sandbox")
		}
		if last.Count("no-other-2-ways") == 0 {
			t.Error("the agent reached the runtime past the meter")
		}
	})
}

func TestMeterJudgesAnyCommand(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		reply agenttest.Step
		flags []string
		state record.State
		calls int
		says  string
	}{
		"counted":   {state: record.Completed, calls: 5},
		"token cap": {flags: []string{"--max-tokens", "300"}, state: record.Failed, calls: 2, says: "cap of 300 tokens"},
		"cost cap":  {flags: []string{"--max-cost", "0.5"}, state: record.Failed, calls: 3, says: "cap of $0.5"},
		"fault":     {reply: agenttest.Fail(503), state: record.InfrastructureError, calls: 1, says: "HTTP 503"},
		"fallback": {
			reply: agenttest.Step{Model: "cheaper"}, state: record.Completed, calls: 5, says: "answered with cheaper",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b, _ := meteredBench(t, agenttest.Steps(test.reply))
			// The scripted model follows its script when offered a tool.
			b.write("-- prompt --\n" + `x"}],"tools":[{"name":"shell`)
			args := []string{
				"run", "single", "a", "-a", "caller", "-r", "lab", "--model", agenttest.Model, "--param",
				"calls=5", "-t", "prompt",
			}
			var run record.Run
			b.json(&run, map[bool]int{false: 1}[test.state == record.Completed], append(args, test.flags...)...)
			seen := run.Observations
			if run.State != test.state || *seen.ModelCallCount != test.calls ||
				!strings.Contains(run.Error+seen.ModelFallback, test.says) {
				t.Errorf("%s (%s) after %d calls; %+v", run.State, run.Error, *seen.ModelCallCount, seen)
			}
			if name == "fallback" && seen.Cost.USD != nil {
				t.Error("another model's tokens were priced as the requested one's")
			}
		})
	}
}

func TestRuntimeIsRefusedBeforeItCostsAnything(t *testing.T) {
	t.Parallel()
	agenttest.Claude.Require(t)
	b, model := meteredBench(t, agenttest.Steps(agenttest.Say("done")))
	b.write(fmt.Sprintf(`-- descriptors/runtimes/chat.yaml --
{id: chat, version: "1", runtime: {adapter: openai, base_url: %q}}`, model.URL))
	for code, flags := range map[string]string{
		"runtime_protocol_unshared": "-a claude-code -r chat --model scripted-model",
		"runtime_model_unknown":     "-a caller -r lab --model no-such-model",
		"model_not_pinned":          "-a claude-code -r lab",
		"cost_unknown":              "-a caller -r chat --model unpriced --max-cost 1",
		"runtime_required":          "-a caller --max-tokens 100",
		"runtime_mode_unsupported":  "-a caller -r lab --mode direct",
	} {
		if problem := b.refusal(append([]string{"run", "single", "a"},
			strings.Fields(flags)...)...); problem.Code != code || problem.Hint == "" {
			t.Errorf("%s: %+v, want %s", flags, problem, code)
		}
	}
	if n := len(model.AllRequests()); n > 0 {
		t.Errorf("%d requests reached the model", n)
	}
}

func TestOllamasSilentCutIsCaught(t *testing.T) {
	t.Parallel()
	agenttest.Claude.Require(t)
	ollama := runtimetest.StartOllama(t, 4096)
	b, _ := meteredBench(t, nil)
	b.write(fmt.Sprintf(`-- descriptors/runtimes/mine.yaml --
{id: mine, version: "1", runtime: {adapter: ollama, base_url: %q}}
-- long.md --
%s`, ollama.URL, strings.Repeat("word ", 2000)))

	// A real client is refused beforehand.
	claude := []string{"run", "single", "a", "-a", "claude-code", "-r", "mine", "--model"}
	if problem := b.refusal(append(claude, "tiny-tools")...); problem.Code != "runtime_context_too_small" ||
		!strings.Contains(problem.Hint, "OLLAMA_CONTEXT_LENGTH") {
		t.Errorf("%+v", problem)
	}
	if problem := b.refusal(append(claude, "tiny")...); problem.Code != "runtime_no_tools" {
		t.Errorf("%+v", problem)
	}

	// Any other program is stopped at the first cut, and its run is not scored.
	caller := []string{"run", "single", "a", "-a", "caller", "-r", "mine", "--model", "tiny"}
	b.run(0, caller...)
	var run record.Run
	if b.json(&run, 1, append(caller, "-t", "long.md")...); run.State != record.InfrastructureError ||
		!strings.Contains(run.Error, "silently cut") {
		t.Errorf("%s: %s", run.State, run.Error)
	}

	var triad record.RuntimeConfig
	b.json(&triad, 1, "runtime", "config", "mine", "--model", "tiny", "--expect", "context_window=32768")
	if triad.Status != "mismatch" || triad.Effective["context_window"] != 4096.0 ||
		!cmp.Equal(triad.Observed.Mismatches, []string{"context_window"}) {
		t.Errorf("%+v", triad)
	}

	// The bundled managed runtime serves the same model with room for that prompt.
	b.env = append(b.env, "OLLAMA_MODELS="+filepath.Join(ollama.Home, ".ollama", "models"))
	b.prependPath(filepath.Dir(ollama.Program))
	b.json(&run, 0, "run", "single", "a", "-a", "caller", "-r", "ollama-managed", "--model", "tiny", "-t", "long.md")
	if run.Observations.TokenUsage.Prompt() < 10000 || run.Manifest.Runtime.Lifecycle != "managed" ||
		b.artifact(run, "runtime.log") == "" {
		t.Errorf("%+v on %+v", run.Observations.TokenUsage, run.Manifest.Runtime)
	}
}
