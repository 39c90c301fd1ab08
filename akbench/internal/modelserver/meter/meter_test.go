package meter

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

func TestEveryProtocolIsCountedAlike(t *testing.T) {
	for _, stream := range []bool{false, true} {
		eachProtocol(t, stream, func(t *testing.T, path, body string) {
			model := agenttest.NewServer(t, agenttest.Steps(agenttest.Step{Say: "hello", Reasoning: 5}))
			r := newRig(t, model.URL, dollarAToken)
			if status, reply := r.post(path, body); status != http.StatusOK || !strings.Contains(reply, "hello") {
				t.Fatalf("HTTP %d: %s", status, reply)
			}
			got := r.Report()
			want := &Report{
				Usage:   &transcript.Usage{Input: 100, CacheRead: 40, Output: 15, Reasoning: 5},
				CostUSD: new(160.0), Model: "m",
				Calls: got.Calls, ActiveSeconds: got.Calls[0].Seconds,
			}
			if diff := cmp.Diff(want, got); diff != "" || len(got.Calls) != 1 || got.ActiveSeconds <= 0 {
				t.Errorf("%d calls; (-want +got):\n%s", len(got.Calls), diff)
			}
			if sent := model.First(t).Header; sent.Get("Authorization") != "Bearer "+realKey ||
				sent.Get("X-Api-Key") != "" {
				t.Errorf("the runtime got the headers %v", sent)
			}
		})
	}
}

func TestFaultsAreRecorded(t *testing.T) {
	for fault, step := range map[string]agenttest.Step{
		"the reply broke off": agenttest.Cut(), "HTTP 429: scripted failure": agenttest.Fail(429),
	} {
		eachProtocol(t, true, func(t *testing.T, path, body string) {
			r := newRig(t, agenttest.NewServer(t, agenttest.Sequence(step, agenttest.Say("ok"))).URL)
			r.post(path, body)
			if got := r.Report().Fault; got != fault {
				t.Errorf("fault %q, want %q", got, fault)
			}
			r.post(path, body)
			if got := r.Report(); got.Fault != "" || got.Calls[0].Error != fault {
				t.Errorf("after a good retry: %+v", got)
			}
		})
	}
}

func TestRuntimeThatIsGone(t *testing.T) {
	r := newRig(t, listen(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	if status := r.turn("m"); status != http.StatusBadGateway || r.Report().Fault == "" {
		t.Errorf("HTTP %d, %+v", status, r.Report())
	}
}

func TestKeyInAnErrorStaysOutside(t *testing.T) {
	r := newRig(t, listen(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, `{"error":"bad key `+r.Header.Get("Authorization")+`"}`, http.StatusUnauthorized)
	}))
	if _, reply := r.post(chatPath, "{}"); !strings.Contains(reply, "bad key") ||
		strings.Contains(reply+r.Report().Fault, realKey) {
		t.Errorf("reply %q, fault %q", reply, r.Report().Fault)
	}
}

func TestOnlyModelCallsArePassedOn(t *testing.T) {
	r := newRig(t,
		listen(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s %s was passed on", r.Method, r.URL) }))
	for _, request := range [][3]string{
		{"POST", "/api/pull", "{}"},
		{"POST", "/v1/files", "{}"},
		{"POST", "/v1/messages/batches", "{}"},
		{"GET", "/v1/responses", ""},
		{"POST", "/v1beta/models/../files:generateContent", "{}"},
		{"POST", "/v1beta/models/m:batchGenerateContent", "{}"},
		{"POST", chatPath, "not JSON"},
		{"POST", chatPath, `{"model":"m:online"}`},
		{"POST", chatPath, `{"web_search_options":{}}`},
		{"POST", "/v1/messages", `{"tools":[{"type":"web_fetch_20250910","name":"web_fetch"}]}`},
		{"POST", "/v1/responses", `{"tools":[],"tools":[{"type":"web_search"}]}`},
		{"POST", "/v1/responses", `{"input":[{"type":"additional_tools","tools":[{"type":"mcp"}]}]}`},
		{"POST", "/v1beta/models/m:generateContent", `{"tools":[{"googleSearch":{}}]}`},
	} {
		response := r.open(request[0], request[1], request[2])
		if response.Body.Close(); response.StatusCode/100 != 4 {
			t.Errorf("%q: HTTP %d", request, response.StatusCode)
		}
	}
	response := r.open(http.MethodGet, "/v1/models", "")
	defer response.Body.Close()
	if list, _ := io.ReadAll(response.Body); !strings.Contains(string(list), `"id":"m"`) {
		t.Errorf("the list of models is %s", list)
	}
}

// The server sends nothing more until the agent has its first event, so holding that back would hang.
func TestStreamIsNotHeldBack(t *testing.T) {
	for body, seesUsage := range map[string]bool{
		`{"stream":true}`: false, `{"stream":true,"stream_options":{"include_usage":true}}`: true,
	} {
		arrived := make(chan struct{})
		r := newRig(t, listen(t, func(w http.ResponseWriter, r *http.Request) {
			request, _ := io.ReadAll(r.Body)
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "data: {\"choices\":[{\"finish_reason\":\"stop\"}]}\r\n\r\n")
			w.(http.Flusher).Flush()
			<-arrived
			if strings.Contains(string(request), `"include_usage":true`) {
				fmt.Fprint(w, "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":3,\"completion_tokens\":4}}\n\n")
			}
			fmt.Fprint(w, "data: [DONE]\n\n")
		}))
		response := r.open(http.MethodPost, chatPath, body)
		events := bufio.NewReader(response.Body)
		if _, err := events.ReadString('\n'); err != nil {
			t.Fatal(err)
		}
		close(arrived)
		rest, _ := io.ReadAll(events)
		response.Body.Close()
		if usage := r.Report().Usage; usage == nil || usage.Total() != 7 ||
			strings.Contains(string(rest), "usage") != seesUsage || !strings.Contains(string(rest), "[DONE]") {
			t.Errorf("%s: counted %+v, and passed on %q", body, usage, rest)
		}
	}
}

func TestCapsEndTheRun(t *testing.T) {
	silent := listen(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") })
	scripted := agenttest.NewServer(t, agenttest.Steps(agenttest.Say("ok"))).URL
	for name, test := range map[string]struct {
		server string
		caps   record.Caps
	}{
		"tokens":        {scripted, record.Caps{Tokens: 300}},
		"cost":          {scripted, record.Caps{CostUSD: 300}},
		"silent server": {silent, record.Caps{Tokens: 15}},
	} {
		r := newRig(t, test.server, dollarAToken, func(c *Config) { c.Caps = test.caps })
		statuses := []int{r.turn("m"), r.turn("m"), r.turn("m")}
		report := r.Report()
		if !cmp.Equal(statuses, []int{200, 200, 403}) || !r.stopped || report.Halt.Status != transcript.Failed ||
			(report.Usage == nil) != (test.server == silent) {
			t.Errorf("%s: statuses %v, %+v", name, statuses, report)
		}
	}
}

func TestToolsForAModelWithoutThem(t *testing.T) {
	r := newRig(t, agenttest.NewServer(t, nil).URL, func(c *Config) { c.Upstream.NoTools = true })
	if status, _ := r.post(chatPath, `{"tools":[]}`); status != http.StatusOK {
		t.Errorf("without tools: HTTP %d", status)
	}
	if status := r.turn("m"); status != http.StatusForbidden || r.Report().Halt.Status != transcript.InfrastructureError {
		t.Errorf("with tools: HTTP %d", status)
	}
}

func TestImageIsNoSignOfACut(t *testing.T) {
	for content, cut := range map[string]bool{strings.Repeat("QUJD", 10000): false, strings.Repeat("word ", 8000): true} {
		r := newRig(t, agenttest.NewServer(t, nil).URL, func(c *Config) {
			c.Upstream.CutsPrompts, c.Upstream.ContextWindow = true, 1000
		})
		r.post(chatPath, `{"messages":["look at this `+content+`"]}`)
		if halt := r.Report().Halt; (halt != nil) != cut {
			t.Errorf("%.8s...: %+v", content, halt)
		}
	}
}

func TestFallbackIsFlagged(t *testing.T) {
	for _, test := range []struct {
		asked          []string
		answers, flags string
	}{
		{asked: []string{"m"}, answers: "vendor/M-2026-01-31"},
		{asked: []string{"m"}, answers: "m:latest"},
		{asked: []string{"m", "subagent", "m"}},
		{asked: []string{"m"}, answers: "m-mini", flags: "the runtime answered with m-mini when asked for m"},
		{asked: []string{"m", "older"}, flags: "the agent went over from m to older"},
		{asked: []string{"m-lite"}, flags: "the agent went over from m to m-lite"},
		{asked: []string{"other"}, flags: "the agent went over from m to other"},
	} {
		r := newRig(t, agenttest.NewServer(t, agenttest.Steps(agenttest.Step{Say: "ok", Model: test.answers})).URL)
		for _, model := range test.asked {
			r.turn(model)
		}
		r.post(chatPath, `{"model":"writes-titles"}`)
		if got := r.Report().Fallback; got != test.flags {
			t.Errorf("%+v: flagged %q", test, got)
		}
	}
}

func TestAtKeepsTheBasesVersion(t *testing.T) {
	for base, want := range map[string]string{
		"http://h":                "http://h/v1/messages",
		"http://h/v1/":            "http://h/v1/messages",
		"http://h/gateway":        "http://h/gateway/v1/messages",
		"http://h/v1beta/openai/": "http://h/v1beta/openai/messages",
	} {
		address, _ := url.Parse(base)
		if got := (&Upstream{URL: address}).At("/v1/messages").String(); got != want {
			t.Errorf("%s: %s, want %s", base, got, want)
		}
	}
}

// FuzzTap shows that any reply passes unchanged, and counts the same however it is split.
func FuzzTap(f *testing.F) {
	f.Add("data: {\"type\":\"message_start\",\"message\":{\"usage\":{\"input_tokens\":1}}}\n\n" +
		"data:{\"usage\":{\"input_tokens\":25}}")
	f.Add(`[{"usageMetadata":{"promptTokenCount":-3},"error":7}]`)
	f.Fuzz(func(t *testing.T, reply string) {
		(&request{protocol: driver.ChatCompletions, body: []byte(reply)}).inspect()
		for i, protocol := range append(driver.Protocols(), driver.Protocols()...) {
			var calls [2]call
			for j, source := range []io.Reader{strings.NewReader(reply), iotest.OneByteReader(strings.NewReader(reply))} {
				calls[j].Protocol = protocol
				passed, _ := io.ReadAll(&tap{
					ReadCloser: io.NopCloser(source), meter: New(Config{Upstream: &Upstream{}}),
					call: &calls[j], stream: i < 4,
				})
				if string(passed) != reply {
					t.Fatalf("passed on %q", passed)
				}
			}
			if diff := cmp.Diff(calls[0].ModelCall, calls[1].ModelCall); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

func TestAKeptConnectionThatWasClosedIsNoFault(t *testing.T) {
	var used sync.Map // of connections
	r := newRig(t, listen(t, func(w http.ResponseWriter, request *http.Request) {
		if _, again := used.LoadOrStore(request.RemoteAddr, true); again {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, `{"model":"m","choices":[{"finish_reason":"stop"}]}`)
	}))
	for turn := range 3 {
		if status := r.turn("m"); status != http.StatusOK {
			t.Errorf("turn %d got status %d", turn, status)
		}
	}
}
