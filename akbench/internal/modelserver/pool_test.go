package modelserver_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

const routerPort = "TEST_ROUTER_PORT"

// beRouter makes this program a server whose one model is named after its arm and its process.
func beRouter(port string) {
	http.HandleFunc("/health", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"status":true}`) })
	http.HandleFunc("/quit", func(http.ResponseWriter, *http.Request) { os.Exit(1) })
	http.HandleFunc("/v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Println("listed")
		fmt.Fprintf(w, `{"data":[{"id":"%s-%d"}]}`, os.Getenv("ARM"), os.Getpid())
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+port, nil))
}

func router(t *testing.T, port, more string) *descriptor.Runtime {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, "{adapter: llm_router, %s managed: {command: [%q], env: {%s: %q, ARM: default}}}", more, self,
		routerPort, port)
}

func arm(d *descriptor.Runtime, name string) modelserver.Request {
	return modelserver.Request{Descriptor: d, Env: map[string]string{"ARM": name}}
}

func identity(t *testing.T, lease *modelserver.Lease) string {
	t.Helper()
	models, err := lease.Models(t.Context())
	if err != nil {
		t.Error(err)
	}
	return strings.Join(models, "")
}

func TestOneServerForEachConfiguration(t *testing.T) {
	pool, d := newPool(t), router(t, "{port}", "")
	var mu sync.Mutex
	var runs sync.WaitGroup
	servers := map[string]*modelserver.Lease{}
	for i := range 8 {
		runs.Go(func() {
			name := []string{"on", "off"}[i%2]
			lease, err := pool.Acquire(t.Context(), arm(d, name))
			if err != nil {
				t.Error(err)
				return
			}
			defer lease.Release()
			mu.Lock()
			defer mu.Unlock()
			id := identity(t, lease)
			if servers[id] = lease; !strings.HasPrefix(id, name+"-") {
				t.Errorf("arm %s got the server %s", name, id)
			}
		})
	}
	runs.Wait()
	if len(servers) != 2 {
		t.Errorf("servers: %v", servers)
	}
	pool.Close()
	for id, lease := range servers {
		if lease.Health(t.Context()).Healthy {
			t.Errorf("%s outlived the pool", id)
		}
	}
}

func TestConfigurationsTakeTurnsOnAFixedPort(t *testing.T) {
	port, err := sandbox.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	pool, d := newPool(t), router(t, fmt.Sprint(port), fmt.Sprintf("base_url: 'http://127.0.0.1:%d',", port))
	first := acquire(t, pool, arm(d, "on"))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := pool.Acquire(ctx, arm(d, "off")); !errors.Is(err, context.Canceled) {
		t.Errorf("a second configuration did not wait: %v", err)
	}
	_, err = newPool(t).Acquire(t.Context(), arm(d, "off"))
	wantCode(t, err, "runtime_port_taken")

	go first.Release()
	second := acquire(t, pool, arm(d, "off"))
	defer second.Release()
	if id := identity(t, second); !strings.HasPrefix(id, "off-") {
		t.Errorf("it got the server %s", id)
	}
	name, content := second.Log()
	for len(content) == 0 { // the line is on its way
		time.Sleep(10 * time.Millisecond)
		name, content = second.Log()
	}
	if name != "router.log" || string(content) != "listed\n" {
		t.Errorf("log %s: %q", name, content)
	}
}

func TestCrashedServerIsReplaced(t *testing.T) {
	pool, request := newPool(t), arm(router(t, "{port}", ""), "on")
	lease := acquire(t, pool, request)
	crashed := identity(t, lease)
	if response, err := http.Get(lease.BaseURL() + "/quit"); err == nil {
		response.Body.Close()
	}
	for !lease.Health(t.Context()).Healthy { // until the pool has seen it end
		lease.Release()
		lease = acquire(t, pool, request)
	}
	defer lease.Release()
	if identity(t, lease) == crashed {
		t.Error("it is the same server")
	}
}

func TestRequestsThatCannotBeMet(t *testing.T) {
	const unused = "base_url: 'http://127.0.0.1:1'" // refused before it is contacted
	for _, test := range []struct {
		code, runtime, says string
		request             modelserver.Request
	}{
		{code: "runtime_not_installed", runtime: "managed: {command: 'no-such-server {port}'}"},
		{
			code: "runtime_down", runtime: `managed: {command: [sh, -c, "echo no memory; exit 3", "{port}"]}`,
			says: "no memory",
		},
		{
			code: "runtime_down", runtime: `managed: {command: [sh, -c, "sleep 600", "{port}"], ready_timeout: 0.1}`,
			says: "not ready",
		},
		{code: "model_not_pinned", runtime: "managed: {command: 'serve {model} {port}'}"},
		{code: "runtime_credential_missing", runtime: unused + ", required_env: [NO_SUCH_KEY]"},
		{code: "runtime_configuration", runtime: "notes: no address"},
		{code: "runtime_lifecycle_unsupported", runtime: unused, request: modelserver.Request{
			Lifecycle: descriptor.ManagedLifecycle,
		}},
		{code: "runtime_environment_needs_managed", runtime: unused, request: modelserver.Request{
			Env: map[string]string{"A": "b"},
		}},
	} {
		test.request.Descriptor = parse(t, "{adapter: openai_compatible, %s}", test.runtime)
		_, err := newPool(t).Acquire(t.Context(), test.request)
		if wantCode(t, err, test.code); !strings.Contains(fmt.Sprint(err), test.says) {
			t.Errorf("%v does not say %q", err, test.says)
		}
	}
}

// serve answers the given paths if the request has the key in header.
func serve(t *testing.T, header, key string, replies map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, known := replies[r.URL.Path]
		switch {
		case r.Header.Get(header) != key:
			http.Error(w, `{"error":{"message":"bad key `+r.Header.Get(header)+`"}}`, http.StatusUnauthorized)
		case !known:
			http.NotFound(w, r)
		default:
			fmt.Fprint(w, reply)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestEachAdapterReadsItsServer(t *testing.T) {
	t.Setenv("TEST_KEY", "secret-key")
	chat := []driver.Protocol{driver.ChatCompletions}
	for name, test := range map[string]struct {
		adapter, header, key, suffix string
		replies                      map[string]string
		window                       int
		noTools                      bool
		protocols                    []driver.Protocol
	}{
		"vLLM": {
			adapter: "openai_compatible", header: "Authorization", key: "Bearer secret-key", suffix: "/v1/",
			window: 8192, protocols: chat,
			replies: map[string]string{
				"/v1/models": `{"data":[{"id":"m","max_model_len":8192}]}`, "/v1/chat/completions": "{}",
			},
		},
		"OpenRouter": {
			adapter: "openai_compatible", header: "Authorization", key: "Bearer secret-key", suffix: "/api/v1",
			window: 4000, noTools: true, protocols: chat,
			replies: map[string]string{
				"/api/v1/models":           `{"data":[{"id":"m","context_length":4000,"supported_parameters":["seed"]}]}`,
				"/api/v1/chat/completions": "{}",
			},
		},
		"Anthropic": {
			adapter: "anthropic", header: "X-Api-Key", key: "secret-key", window: 200000,
			protocols: []driver.Protocol{driver.Messages},
			replies:   map[string]string{"/v1/models": `{"data":[{"id":"m","max_input_tokens":200000}]}`},
		},
		"OpenAI": {
			adapter: "openai", header: "Authorization", key: "Bearer secret-key",
			protocols: []driver.Protocol{driver.ChatCompletions, driver.Responses},
			replies:   map[string]string{"/v1/models": `{"data":[{"id":"m"}]}`},
		},
		"Gemini": {
			adapter: "gemini", header: "X-Goog-Api-Key", key: "secret-key", window: 1000,
			protocols: []driver.Protocol{driver.GenerateContent},
			replies:   map[string]string{"/v1beta/models": `{"models":[{"name":"models/m","inputTokenLimit":1000}]}`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := parse(t, "{adapter: %s, base_url: %q, required_env: [TEST_KEY]}", test.adapter,
				serve(t, test.header, test.key, test.replies)+test.suffix)
			r, err := ready(t, newPool(t), modelserver.Request{Descriptor: d, Model: "m"})
			if err != nil {
				t.Fatal(err)
			}
			if u := r.Upstream; u.ContextWindow != test.window || u.NoTools != test.noTools ||
				!cmp.Equal(u.Protocols, test.protocols) || r.Config.Status != "verified" {
				t.Errorf("%+v", r.Config)
			}

			t.Setenv("TEST_KEY", "wrong-key")
			if _, err := ready(t, newPool(t), modelserver.Request{Descriptor: d, Model: "m"}); err == nil ||
				exitcode.Describe(err).Code != modelserver.Down || strings.Contains(err.Error(), "wrong-key") {
				t.Errorf("with a wrong key: %v", err)
			}
		})
	}
}

func TestRouterIsJudgedByItsFile(t *testing.T) {
	url := serve(t, "Authorization", "", map[string]string{"/health": `{"body":"healthy"}`, "/v1/models": `{"data":[]}`})
	d := parse(t, "{adapter: llm_router, base_url: %q, configuration: {routing: {threshold: 1}}}", url)
	for content, want := range map[string]descriptor.Verification{
		"\ufeff{\"routing\":\r\n{\"threshold\": 1.0}, \"api_token\": \"sk-abcdefghijklmnopqrstuvwxyz123456\"}": descriptor.Verified,
		`{"routing": {"threshold": 2}}`: descriptor.Mismatch,
		`{"other": true}`:               descriptor.Unverified,
		`{"routing":`:                   descriptor.Unverified,
		"":                              descriptor.Unsupported,
	} {
		request := modelserver.Request{Descriptor: d}
		if content != "" {
			request.ConfigFile = filepath.Join(t.TempDir(), "config.json")
			if err := os.WriteFile(request.ConfigFile, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		c, err := acquire(t, newPool(t), request).Config(t.Context())
		if err != nil || c.Status != string(want) || strings.Contains(fmt.Sprint(c.Effective), "sk-abc") {
			t.Errorf("%q: %+v, %v; want %s", content, c, err, want)
		}
	}
}
