package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

var solving = agenttest.Steps(agenttest.Shell("echo solved > answer"), agenttest.Say("done"))

// addRuntime declares the runtime vendor.
func (b *bench) addRuntime(adapter, url string) {
	b.write(fmt.Sprintf(`-- descriptors/runtimes/vendor.yaml --
{id: vendor, version: "1", runtime: {adapter: %s, base_url: %q}}`, adapter, url))
}

func TestAModelThatTheClientSwapsIsFlaggedAndPricedAsItself(t *testing.T) {
	t.Parallel()
	agenttest.Gemini.Require(t)
	b, model := meteredBench(t, solving)
	price := func(name string, input int) {
		b.write(fmt.Sprintf(`-- descriptors/models/%[1]s.yaml --
{id: %[1]s, version: "1", model: {prices: {input: %d, cached_input: 0, output: 0}}}`, name, input))
	}
	observe := func() record.Observations {
		var run record.Run
		b.json(&run, 0, "run", "single", "a", "-a", "gemini", "--model", "gemini-3.5-flash")
		return run.Observations
	}
	price("gemini-3.5-flash", 1000)
	seen, swapped := observe(), model.First(t).Model
	if !strings.HasSuffix(seen.ModelFallback, "gemini-3.5-flash to "+swapped) ||
		seen.Cost.Source != record.CostFromPrices || *seen.Cost.USD > 0.01 { // by its bundled prices
		t.Errorf("%s answered, and the run has %+v", swapped, seen)
	}
	price(swapped, 2500)
	if diff := cmp.Diff(record.Cost{USD: new(0.5), Source: record.CostFromPrices}, observe().Cost); diff != "" {
		t.Errorf("cost (-want +got):\n%s", diff)
	}
}

func TestAGatewaysOwnNameAndBillAreTaken(t *testing.T) {
	t.Parallel()
	b, _ := meteredBench(t, nil)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			fmt.Fprint(w, `{"data":[{"id":"qwen/coder","canonical_slug":"qwen/coder-480b-07-25"}]}`)
			return
		}
		fmt.Fprint(w,
			`{"model":"qwen/coder-480b-07-25","choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":3,"cost":0.25}}`)
	}))
	defer gateway.Close()
	b.addRuntime("openai_compatible", gateway.URL)
	var run record.Run
	b.json(&run, 0, "run", "single", "a", "-a", "caller", "-r", "vendor", "--model", "qwen/coder", "--param",
		"calls=2", "--store")
	if seen := run.Observations; seen.ModelFallback != "" ||
		!cmp.Equal(seen.Cost, record.Cost{USD: new(0.5), Source: record.CostFromRuntime}) {
		t.Errorf("%+v", seen)
	}
	b.run(0, "history", "verify")
}

func TestOpenAIIsAskedThroughResponses(t *testing.T) {
	t.Parallel()
	for _, client := range []agenttest.Client{agenttest.Copilot, agenttest.OpenCode} {
		t.Run(string(client), func(t *testing.T) {
			t.Parallel()
			client.Require(t)
			b, model := meteredBench(t, solving)
			b.addRuntime("openai", model.URL)
			b.run(0, "run", "single", "a", "-a", string(client), "-r", "vendor", "--model", "gpt-5.4", "--param",
				"reasoning_effort=low")
			if first := model.First(t); first.Protocol != agenttest.Responses ||
				!strings.Contains(string(first.Body), `"effort":"low"`) {
				t.Errorf("it asked in %s, or without the effort", first.Protocol)
			}
		})
	}
}

func TestClaudeBehindTheMeterActsAsItDoesAtHome(t *testing.T) {
	t.Parallel()
	agenttest.Claude.Require(t)
	b, model := meteredBench(t, solving)
	b.addRuntime("anthropic", model.URL)
	var run record.Run
	b.json(&run, 0, "run", "single", "a", "-a", "claude-code", "-r", "vendor", "--model", "sonnet")
	first := model.First(t)
	if !strings.HasPrefix(first.Model, "claude-sonnet-") || !slices.Contains(first.Tools, "ToolSearch") ||
		run.Observations.ModelFallback != "" {
		t.Errorf("it asked for %s with %v; %+v", first.Model, first.Tools, run.Observations)
	}
}

func TestAnOverflowInAStreamCountsAgainstTheAgent(t *testing.T) {
	t.Parallel()
	agenttest.Codex.Require(t)
	b, _ := meteredBench(t, agenttest.Steps(agenttest.Shell("true"), agenttest.Step{Overflow: true}))
	var run record.Run
	if b.json(&run, 1, "run", "single", "a", "-a", "codex", "-r", "lab", "--model",
		agenttest.Model); run.State != record.Failed {
		t.Errorf("%s: %s", run.State, run.Error)
	}
}

func TestACommandReportsAFaultByItsExitStatus(t *testing.T) {
	t.Parallel()
	b, _ := meteredBench(t, nil)
	for script, want := range map[string]record.State{
		"exit 75": record.InfrastructureError, "no-such-agent": record.InvalidConfiguration, "exit 1": record.Failed,
	} {
		b.write("-- caller.sh --\n" + script)
		var run record.Run
		if b.json(&run, 1, "run", "single", "a", "-a", "caller", "--store"); run.State != want {
			t.Errorf("%s: %s (%s), want %s", script, run.State, run.Error, want)
		}
	}
	b.run(0, "history", "verify")
}
