package meter

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

// streaming is a server that answers every call with these events.
func streaming(t *testing.T, events ...string) string {
	return listen(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events {
			fmt.Fprintf(w, "data: %s\n\n", strings.Join(strings.Fields(event), " "))
		}
	})
}

func TestWhoseFailureItIs(t *testing.T) {
	for name, test := range map[string]struct {
		reply           agenttest.Step
		fault, overflow bool
	}{
		"overflow":             {reply: agenttest.Step{Overflow: true}, overflow: true},
		"overflow in a stream": {reply: agenttest.Step{Error: "context_length_exceeded"}, overflow: true},
		"overload in a stream": {reply: agenttest.Step{Error: "Overloaded"}, fault: true},
		"no credit": {
			reply: agenttest.Step{Status: 400, Error: "Your credit balance is too low"}, fault: true,
		},
		"nonsense": {reply: agenttest.Fail(400)},
	} {
		eachProtocol(t, true, func(t *testing.T, path, body string) {
			r := newRig(t, agenttest.NewServer(t, agenttest.Sequence(agenttest.Say("ok"), test.reply)).URL)
			r.post(path, body)
			r.post(path, body)
			if got := r.Report(); (got.Fault != "") != test.fault || (got.Overflow != "") != test.overflow {
				t.Errorf("%s: fault %q, overflow %q", name, got.Fault, got.Overflow)
			}
		})
	}
}

func TestOverflowToldOnlyByItsCode(t *testing.T) {
	r := newRig(t, streaming(t, `{"type":"error","code":"context_length_exceeded","message":"No."}`))
	r.post("/v1/responses", `{"model":"m"}`)
	if got := r.Report(); got.Fault != "" || got.Overflow != "No." {
		t.Errorf("%+v", got)
	}
}

func TestEachPassOfAReplyIsCharged(t *testing.T) {
	var charged []transcript.Charge
	r := newRig(t, streaming(t,
		`{"type":"message_start","message":{"model":"m","usage":{"input_tokens":9,"output_tokens":1}}}`,
		`{"type":"message_delta","usage":{"input_tokens":20,"cache_creation_input_tokens":8,"output_tokens":4,"iterations":[
			{"type":"compaction","input_tokens":1000,"output_tokens":30},
			{"type":"advisor_message","model":"advisor","input_tokens":50,"output_tokens":6},
			{"type":"message","input_tokens":20,"cache_creation_input_tokens":8,"output_tokens":4,
				"cache_creation":{"ephemeral_1h_input_tokens":5}}]}}`,
		`{"type":"message_stop"}`,
	), func(c *Config) {
		c.Upstream.Price = func(charge transcript.Charge, _ string) (float64, error) {
			charged = append(charged, charge)
			return 1, nil
		}
	})
	r.post("/v1/messages", `{"model":"m"}`)
	got := r.Report()
	want := []transcript.Charge{
		{Model: "m", Usage: transcript.Usage{Input: 1000, Output: 30}},
		{Model: "advisor", Usage: transcript.Usage{Input: 50, Output: 6}},
		{Model: "m", Usage: transcript.Usage{Input: 20, CacheWrite: 8, Output: 4}, HourCacheWrite: 5},
	}
	if diff := cmp.Diff(want, charged); diff != "" || *got.Usage != transcript.Sum(want) || *got.CostUSD != 3 {
		t.Errorf("%+v for $%g; (-want +got):\n%s", got.Usage, *got.CostUSD, diff)
	}
}

func TestAGatewaysBillIsTheCost(t *testing.T) {
	const asked = "anthropic/claude-opus-4.6"
	for bill, want := range map[string]float64{
		`"cost":0.5,"cost_details":{"upstream_inference_cost":0.5}`:                 0.5,
		`"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":5.0}`: 5.25,
		`"cost":0`: 0,
	} {
		r := newRig(t, streaming(t, `{"model":"anthropic/claude-4.6-opus-20260205","choices":[{"finish_reason":"stop"}],
			"usage":{"prompt_tokens":3,"completion_tokens":4,`+bill+`}}`), func(c *Config) { c.Model = asked })
		r.turn(asked)
		r.turn(asked)
		if got := r.Report(); got.Fallback != "" || !got.Billed || !cmp.Equal(got.CostUSD, new(2*want)) {
			t.Errorf("%s: %+v", bill, got)
		}
	}
}
