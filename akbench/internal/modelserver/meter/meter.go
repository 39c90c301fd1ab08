// Package meter is the streaming proxy between an agent and its runtime. It
// holds the API key, passes on nothing but model calls, and records each one.
package meter

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// Upstream is a model server.
type Upstream struct {
	URL       *url.URL
	Protocols []driver.Protocol
	// Preferred, if set, is the protocol for any agent that speaks it.
	Preferred driver.Protocol
	// Auth holds the headers that carry Key.
	Auth http.Header
	Key  string

	// ContextWindow is the number of tokens that the server really allows, or 0 if unknown.
	ContextWindow int
	// ContextHint tells the user how to get a larger one.
	ContextHint string
	// CutsPrompts marks a server that shortens a long prompt instead of refusing it.
	CutsPrompts bool
	// NoTools marks a model that cannot call tools.
	NoTools bool
	// Aliases are other names under which the server may answer for the run's model.
	Aliases []string
	// Routes marks a run whose model is a router's choice, so that no answer is a fallback.
	Routes bool
	// ListsModel marks a server that has the run's model under that very name.
	ListsModel bool
	// Price is descriptor.Registry.Cost, or nil.
	Price func(charge transcript.Charge, otherName string) (float64, error)
}

// Prepare gives a request's header the key, and lets the request be sent again
// if a kept connection turns out closed, as llama.cpp's is after a stream.
func (u *Upstream) Prepare(header http.Header) {
	maps.Copy(header, u.Auth)
	if header.Get("Idempotency-Key") == "" {
		header["Idempotency-Key"] = nil // net/http reads this as leave to resend, and does not send it
	}
}

// At returns the server's address for a path such as /v1/models. A base URL
// that already holds an API version keeps its own.
func (u *Upstream) At(path string) *url.URL {
	if slices.ContainsFunc(strings.Split(u.URL.Path, "/"), apiVersion().MatchString) {
		if version, rest, _ := strings.Cut(path[1:], "/"); apiVersion().MatchString(version) {
			path = rest
		}
	}
	at := *u.URL
	at.Path, at.RawPath = strings.TrimSuffix(at.Path, "/")+"/"+strings.TrimPrefix(path, "/"), ""
	return &at
}

var apiVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v\d+(alpha|beta)?$`) })

// Config describes one run's meter.
type Config struct {
	Upstream *Upstream
	// Model is the one that the run is meant to use, or empty.
	Model string
	Caps  record.Caps
	// OnRequest, if set, gets the body of each model call, one at a time and in
	// order, while the call goes on. It must not change the bytes.
	OnRequest func(body []byte)
	// Stop is called when the run must not go on; the Report says why.
	Stop func()
}

// A Meter is the proxy of one run.
type Meter struct {
	config Config

	mu       sync.Mutex
	calls    []*call
	halt     *Halt
	inFlight sync.WaitGroup
	shown    chan struct{} // closed once OnRequest has had the latest call
}

// New returns the meter of one run.
func New(config Config) *Meter { return &Meter{config: config} }

// transport is shared by all runs, so that connections to a runtime are reused.
var transport = sync.OnceValue(func() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.DisableCompression = true // compression holds a stream back
	t.MaxIdleConnsPerHost = 64
	t.WriteBufferSize = 1 << 20 // a long conversation goes out in one write
	return t
})

var copyBuffers bufferPool

type bufferPool struct{ pool sync.Pool }

func (b *bufferPool) Put(buffer []byte) { b.pool.Put(&buffer) }

func (b *bufferPool) Get() []byte {
	if buffer, ok := b.pool.Get().(*[]byte); ok {
		return *buffer
	}
	return make([]byte, 32<<10)
}

func (m *Meter) ServeHTTP(w http.ResponseWriter, hr *http.Request) {
	if hr.Method == http.MethodGet && hr.URL.Path == "/v1/models" {
		listModel(w, m.config.Model)
		return
	}
	r, refused := readRequest(w, hr)
	var c *call
	if refused == nil {
		c, refused = m.admit(r)
	}
	if refused != nil {
		refused.write(w)
		return
	}
	if c != nil {
		defer m.finish(c)
	}
	m.forward(w, hr, r, c)
}

// forward passes the request on. c is nil for one that costs nothing, such as a token count.
func (m *Meter) forward(w http.ResponseWriter, hr *http.Request, r *request, c *call) {
	proxy := httputil.ReverseProxy{
		Transport:     transport(),
		FlushInterval: -1,
		BufferPool:    &copyBuffers,
		ErrorLog:      log.New(io.Discard, "", 0), // the call's record has the error
		Rewrite:       func(p *httputil.ProxyRequest) { m.rewrite(p.Out, r) },
		ModifyResponse: func(response *http.Response) error {
			if response.StatusCode >= http.StatusMultipleChoices {
				return m.observeFailure(response, c)
			}
			if c != nil {
				m.observe(response, c, r.addedUsage)
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if hr.Context().Err() != nil {
				err = context.Canceled
			}
			m.update(c, func() { c.fail(err) })
			(&refusal{http.StatusBadGateway, "the runtime did not answer: " + err.Error()}).write(w)
		},
	}
	proxy.ServeHTTP(w, hr)
}

func (m *Meter) rewrite(out *http.Request, r *request) {
	query := url.Values{}
	for _, name := range []string{"alt", "beta"} {
		if value := out.URL.Query().Get(name); value != "" {
			query.Set(name, value)
		}
	}
	upstream := m.config.Upstream
	out.URL, out.Host = upstream.At(r.path), ""
	out.URL.RawQuery = query.Encode()
	for _, name := range []string{
		"Authorization", "X-Api-Key", "X-Goog-Api-Key", "Cookie", "Accept-Encoding", "Expect", "Upgrade", "Connection",
	} {
		out.Header.Del(name)
	}
	upstream.Prepare(out.Header)
	out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(r.body)), nil }
	out.Body, _ = out.GetBody() // it never fails
	out.ContentLength, out.TransferEncoding = int64(len(r.body)), nil
}

// A refusal is the meter's own answer to a request that it does not pass on.
type refusal struct {
	status  int
	message string
}

// write sends an error that the clients of every protocol can read.
func (r *refusal) write(w http.ResponseWriter) {
	message, _ := json.Marshal("akbench: " + r.message) // a string always encodes
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":"api_error","code":%d,"message":%s}}`, r.status, message)
}

// listModel serves agents that look for their model before they call it.
func listModel(w http.ResponseWriter, model string) {
	id, _ := json.Marshal(model) // a string always encodes
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"object":"list","data":[{"id":%s,"object":"model"}]}`, id)
}
