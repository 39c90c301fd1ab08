package modelserver_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver/meter"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver/runtimetest"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

func TestMain(m *testing.M) {
	if port := os.Getenv(routerPort); port != "" {
		beRouter(port)
	}
	agenttest.Isolate()
	os.Exit(m.Run())
}

func parse(t *testing.T, format string, args ...any) *descriptor.Runtime {
	t.Helper()
	var d descriptor.Runtime
	if err := yamlfile.Unmarshal("r.yaml", "id: r\nversion: '1'\nruntime: "+fmt.Sprintf(format, args...),
		&d); err != nil {
		t.Fatal(err)
	}
	return &d
}

func newPool(t *testing.T) *modelserver.Pool {
	pool := modelserver.NewPool(t.TempDir(), t.TempDir())
	t.Cleanup(pool.Close)
	return pool
}

func acquire(t *testing.T, pool *modelserver.Pool, r modelserver.Request) *modelserver.Lease {
	t.Helper()
	lease, err := pool.Acquire(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return lease
}

func ready(t *testing.T, pool *modelserver.Pool, r modelserver.Request) (*modelserver.Ready, error) {
	t.Helper()
	lease := acquire(t, pool, r)
	defer lease.Release()
	return lease.Ready(t.Context())
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if err == nil || exitcode.Describe(err).Code != code || exitcode.Describe(err).Hint == "" {
		t.Errorf("error %v, want one with the code %s and a hint", err, code)
	}
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// converse sends each conversation through one meter, and returns its report.
func converse(upstream meter.Upstream, model, path string, stream bool, conversations ...[]message) *meter.Report {
	m := meter.New(meter.Config{Upstream: &upstream, Model: model, Stop: func() {}})
	for _, messages := range conversations {
		request := map[string]any{"model": model, "stream": stream, "messages": messages, "max_tokens": 4}
		if path == "/v1/responses" {
			request = map[string]any{"model": model, "stream": stream, "input": messages, "max_output_tokens": 4}
		}
		body, _ := json.Marshal(request)
		m.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, path, strings.NewReader(string(body))))
	}
	return m.Report()
}

// checkCounts shows that a prompt counts the same in each protocol, streamed or not.
func checkCounts(t *testing.T, upstream meter.Upstream, model string) {
	t.Helper()
	const prompt = "count these words"
	var first int64
	for _, path := range []string{"/v1/chat/completions", "/v1/messages", "/v1/responses"} {
		for _, stream := range []bool{false, true} {
			report := converse(upstream, model, path, stream, []message{{"user", prompt}})
			if report.Usage == nil || report.Fault != "" || report.Fallback != "" || report.Halt != nil {
				t.Fatalf("%s, stream %v: %+v", path, stream, report)
			}
			if first == 0 {
				first = report.Usage.Prompt()
			}
			if u := report.Usage; u.Prompt() != first || first <= int64(len(prompt)) || u.Completion() != 4 {
				t.Errorf("%s, stream %v: %+v, want a prompt of %d and a reply of 4", path, stream, u, first)
			}
		}
	}
}

func TestRealOllama(t *testing.T) {
	t.Parallel()
	const window = 2048
	server := runtimetest.StartOllama(t, window)
	pool, d := newPool(t), parse(t, "{adapter: ollama, base_url: %q}", server.URL+"/v1")
	r, err := ready(t, pool, modelserver.Request{Descriptor: d, Model: "tiny"})
	if err != nil {
		t.Fatal(err)
	}

	t.Run("tells its real settings", func(t *testing.T) {
		want := record.RuntimeObserved{
			ServedModels: []string{"tiny-tools:latest", "tiny:latest"},
			Protocols:    []driver.Protocol{driver.ChatCompletions, driver.Messages, driver.Responses},
		}
		if diff := cmp.Diff(want, r.Config.Observed); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		trained := r.Config.Effective["trained_context_window"]
		if r.Upstream.ContextWindow != window || !r.Upstream.NoTools || trained != float64(runtimetest.TrainedWindow) ||
			r.Config.Status != "verified" {
			t.Errorf("%+v", r.Config)
		}
	})
	t.Run("tells the window of a model that shares its weights", func(t *testing.T) {
		twin, err := ready(t, pool, modelserver.Request{Descriptor: d, Model: "tiny-tools"})
		if err != nil || twin.Upstream.ContextWindow != window || twin.Upstream.NoTools {
			t.Errorf("%+v, %v", twin, err)
		}
	})
	t.Run("is refused for what it lacks", func(t *testing.T) {
		_, err := ready(t, pool, modelserver.Request{
			Descriptor: d, Model: "tiny", Settings: map[string]any{"context_window": runtimetest.TrainedWindow},
		})
		wantCode(t, err, "runtime_mismatch")
		_, err = ready(t, pool, modelserver.Request{Descriptor: d, Model: "tinny"})
		wantCode(t, err, "runtime_model_unknown")
	})
	t.Run("is counted alike in each protocol", func(t *testing.T) { checkCounts(t, r.Upstream, "tiny") })

	turn := []message{{"user", strings.Repeat("word ", 60)}, {"assistant", strings.Repeat("more ", 60)}}
	grown := func(turns int) []message { return append(slices.Repeat(turn, turns), turn[0]) }
	for name, test := range map[string]struct {
		conversations [][]message
		cut           bool
	}{
		"fits":                  {[][]message{grown(0), grown(1), grown(2)}, false},
		"one message is cut":    {[][]message{{{"user", strings.Repeat("word ", 1000)}}}, true},
		"old turns are dropped": {[][]message{grown(1), grown(5)}, true},
	} {
		t.Run(name, func(t *testing.T) {
			report := converse(r.Upstream, "tiny", "/v1/chat/completions", true, test.conversations...)
			if last := report.Calls[len(report.Calls)-1]; last.Status != http.StatusOK ||
				(report.Halt != nil) != test.cut {
				t.Errorf("halt %+v after %+v, %+v", report.Halt, last, last.Usage)
			}
		})
	}
}

func TestRealLlamaCpp(t *testing.T) {
	t.Parallel()
	model, pool := runtimetest.ModelFile(t), newPool(t)
	d := parse(t, `{adapter: llama_cpp, configuration: {context_window: 2048, slots: 1}, managed: {command:
  "%s -m {model} --host 127.0.0.1 --port {port} -c {context_window} -np {slots} -t 1"}}`, runtimetest.LlamaServer(t))
	lease := acquire(t, pool, modelserver.Request{Descriptor: d, Model: model})
	defer lease.Release()
	r, err := lease.Ready(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if u := r.Upstream; u.ContextWindow != 2048 || !u.NoTools || len(u.Protocols) != 3 {
		t.Errorf("%+v", r.Config)
	}
	checkCounts(t, r.Upstream, model)

	t.Run("refuses a long prompt", func(t *testing.T) {
		report := converse(r.Upstream, model, "/v1/chat/completions", true,
			[]message{{"user", strings.Repeat("word ", 1000)}})
		if !strings.Contains(report.Overflow, "context size") || report.Fault != "" {
			t.Errorf("%+v", report)
		}
	})
	t.Run("answers for any name", func(t *testing.T) {
		_, err := ready(t, pool, modelserver.Request{
			Descriptor: parse(t, "{adapter: llama_cpp, base_url: %q}", lease.BaseURL()), Model: "big-70b",
		})
		wantCode(t, err, "runtime_model_unknown")
	})
	t.Run("divides its window among slots", func(t *testing.T) {
		_, err := ready(t, pool, modelserver.Request{Descriptor: d, Model: model, Settings: map[string]any{"slots": 2}})
		if wantCode(t, err, "runtime_mismatch"); !strings.Contains(fmt.Sprint(err), "context_window is 1024, not 2048") {
			t.Error(err)
		}
	})
}
