// Package modelserver finds or starts a model server, reads how it is really
// configured, and refuses one that would spoil a result.
package modelserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/modelserver/meter"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

const (
	requestTimeout = 10 * time.Second
	maxReply       = 32 << 20
)

// A Server is a runtime at an address.
type Server struct {
	Descriptor *descriptor.Runtime
	Lifecycle  descriptor.Lifecycle

	adapter  adapter
	upstream meter.Upstream

	checking sync.Mutex
	ready    map[string]*Ready // by the requested settings
}

func newServer(d *descriptor.Runtime, lifecycle descriptor.Lifecycle, baseURL, key string) (*Server, error) {
	s := &Server{Descriptor: d, Lifecycle: lifecycle, adapter: adapterOf(d.Adapter), ready: map[string]*Ready{}}
	address, err := url.Parse(cmp.Or(baseURL, s.adapter.baseURL))
	if err != nil || address.Host == "" {
		return nil, exitcode.New("runtime_configuration", "runtime %s has no base_url", d.ID).
			WithHint("add one to %s", d.File)
	}
	s.upstream = meter.Upstream{URL: address, Key: key, Auth: http.Header{}, CutsPrompts: s.adapter.cutsPrompts}
	if key != "" && s.adapter.keyHeader != "" {
		s.upstream.Auth.Set(s.adapter.keyHeader, key)
	} else if key != "" {
		s.upstream.Auth.Set("Authorization", "Bearer "+key)
	}
	return s, nil
}

// Secrets returns the runtime's key, by the name of its variable.
func Secrets(d *descriptor.Runtime) map[string]string {
	secrets := map[string]string{}
	if len(d.RequiredEnv) > 0 && os.Getenv(d.RequiredEnv[0]) != "" {
		secrets[d.RequiredEnv[0]] = os.Getenv(d.RequiredEnv[0])
	}
	return secrets
}

// BaseURL returns where the server listens.
func (s *Server) BaseURL() string { return s.upstream.URL.String() }

// A reply is a server's answer, whatever its status.
type reply struct {
	status int
	body   []byte
}

func (r reply) ok() bool                     { return r.status/100 == 2 }
func (r reply) get(path string) gjson.Result { return gjson.GetBytes(r.body, path) }

func (r reply) String() string {
	message := cmp.Or(r.get("error.message").Str, r.get("error").Str, http.StatusText(r.status))
	return fmt.Sprintf("HTTP %d: %.300s", r.status, message)
}

// ask sends a GET, or a POST if there is a body. A path outside the model
// APIs, such as /health, starts at the server's root.
func (s *Server) ask(ctx context.Context, path string, body any, timeout time.Duration) (reply, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	path, query, _ := strings.Cut("/"+strings.TrimPrefix(path, "/"), "?")
	address := s.upstream.At(path)
	if !strings.HasPrefix(path, "/v1") {
		address.Path = strings.TrimSuffix(strings.TrimSuffix(s.upstream.URL.Path, "/"), "/v1") + path
	}
	address.RawQuery = query

	method, payload := http.MethodGet, new(bytes.Buffer)
	if body != nil {
		method = http.MethodPost
		if err := json.NewEncoder(payload).Encode(body); err != nil {
			return reply{}, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), payload)
	if err != nil {
		return reply{}, err
	}
	s.upstream.Prepare(request.Header)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Anthropic-Version", "2023-06-01")
	// A redirect is not followed, since it could take the key elsewhere.
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return reply{}, fmt.Errorf("%s %s: %w", method, address, err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if key := s.upstream.Key; key != "" && response.StatusCode/100 != 2 {
		data = bytes.ReplaceAll(data, []byte(key), []byte("[REDACTED]"))
	}
	return reply{response.StatusCode, data}, err
}

// Health is the answer to a health check.
type Health struct {
	Healthy bool `json:"healthy"`
	// StatusCode is nil when the server did not answer.
	StatusCode     *int    `json:"status_code"`
	LatencySeconds float64 `json:"latency_seconds"`
	Detail         string  `json:"detail"`
}

// Health asks whether the server is ready for requests.
func (s *Server) Health(ctx context.Context) Health {
	started := time.Now()
	r, err := s.ask(ctx, cmp.Or(s.Descriptor.HealthcheckPath, s.adapter.healthPath, s.adapter.modelsPath),
		nil, requestTimeout)
	health := Health{LatencySeconds: time.Since(started).Seconds()}
	switch {
	case err != nil:
		health.Detail = err.Error()
		return health
	case s.adapter.healthy != nil && r.ok() && !s.adapter.healthy(r):
		health.Detail = fmt.Sprintf("it does not report being healthy: %.200s", r.body)
	default:
		health.Healthy, health.Detail = r.ok(), r.String()
	}
	health.StatusCode = &r.status
	return health
}

// Unhealthy returns the error for a server that failed its health check.
func (s *Server) Unhealthy(health Health) error {
	d := s.Descriptor
	hint := "start the server, or correct base_url in " + d.File
	if code := health.StatusCode; code != nil && (*code == http.StatusUnauthorized || *code == http.StatusForbidden) {
		hint = "check the key in the first variable under required_env in " + d.File
	}
	return exitcode.New(Down, "runtime %s is not healthy: %s", d.ID, health.Detail).AsTemporary().WithHint("%s", hint)
}

// HasMetrics reports whether the server publishes metrics.
func (s *Server) HasMetrics(ctx context.Context) bool {
	path := cmp.Or(s.Descriptor.MetricsPath, s.adapter.metricsPath)
	if path == "" {
		return false
	}
	r, err := s.ask(ctx, path, nil, requestTimeout)
	return err == nil && r.ok()
}

// Models returns the names of the models that the server offers, sorted.
func (s *Server) Models(ctx context.Context) ([]string, error) {
	listed, err := s.inventory(ctx)
	return listed.names(), err
}

// An inventory holds the entries of a server's list of models, by name.
type inventory map[string]gjson.Result

func (i inventory) names() []string { return slices.Sorted(maps.Keys(i)) }

// find returns the name under which the server lists model, or "".
func (i inventory) find(model string) string {
	for _, name := range i.names() {
		aliased := slices.ContainsFunc(i[name].Get("aliases").Array(), func(alias gjson.Result) bool {
			return alias.Str == model
		})
		if name == model || name == model+":latest" || aliased {
			return name
		}
	}
	// llama.cpp lists a file by its name alone.
	if _, listed := i[filepath.Base(model)]; listed && strings.HasSuffix(model, ".gguf") {
		return filepath.Base(model)
	}
	return ""
}

func (s *Server) inventory(ctx context.Context) (inventory, error) {
	r, err := s.ask(ctx, s.adapter.modelsPath, nil, requestTimeout)
	list, id := r.get("data"), "id"
	if !list.Exists() {
		list, id = r.get("models"), "name"
	}
	if err == nil && (!r.ok() || !list.Exists()) {
		err = fmt.Errorf("no list in the answer (%s)", r)
	}
	if err != nil {
		return nil, exitcode.New(Down, "runtime %s does not list its models: %w", s.Descriptor.ID, err).AsTemporary().
			WithHint(`see whether it is up with "akbench runtime health %s"`, s.Descriptor.ID)
	}
	listed := inventory{}
	for _, entry := range list.Array() {
		if name := entry.Get(id).Str; id == "name" {
			listed[strings.TrimPrefix(name, "models/")] = entry
		} else {
			listed[name] = entry
		}
	}
	return listed, nil
}

// protocols returns the APIs that the server speaks. If neither its descriptor
// nor its adapter says, it is sent an empty request on each: a server that has
// the route objects to the request, not to the path.
func (s *Server) protocols(ctx context.Context) ([]driver.Protocol, error) {
	if len(s.Descriptor.Protocols) > 0 {
		return s.Descriptor.Protocols, nil
	}
	if s.adapter.protocols != nil {
		return s.adapter.protocols, nil
	}
	var spoken []driver.Protocol
	for protocol, path := range map[driver.Protocol]string{
		driver.ChatCompletions: "/v1/chat/completions", driver.Messages: "/v1/messages",
		driver.Responses: "/v1/responses",
	} {
		r, err := s.ask(ctx, path, struct{}{}, requestTimeout)
		if err != nil {
			return nil, err
		}
		noRoute := r.status == http.StatusNotFound && !bytes.Contains(bytes.ToLower(r.body), []byte("model"))
		if !noRoute && r.status != http.StatusMethodNotAllowed && r.status != http.StatusNotImplemented {
			spoken = append(spoken, protocol)
		}
	}
	slices.Sort(spoken)
	return spoken, nil
}
