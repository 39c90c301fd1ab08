// Package egress is the HTTP proxy through which a sandboxed agent reaches its
// own vendor, and no other host.
package egress

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// maxRefused bounds the list of refused hosts.
const maxRefused = 100

// A Proxy serves one run.
type Proxy struct {
	// Inside, if set, takes the plain requests for the sandbox's own hosts. BusyBox's wget sends those here too,
	// since it ignores NO_PROXY.
	Inside Inside

	allowed []string
	// remote and open are set by Remote.
	remote, open bool
	// via returns the user's own proxy for a request, if there is one.
	via func(*http.Request) (*url.URL, error)

	mu                 sync.Mutex
	refused, unreached []string
}

// Inside leads back into a sandbox.
type Inside interface {
	IsOwnHost(name string) bool
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// New returns a proxy to the given hosts. Each is a name or *.domain, with a
// port unless that is 443.
func New(hosts []string) *Proxy { return &Proxy{allowed: hosts, via: http.ProxyFromEnvironment} }

// Address returns the host and port that a URL leads to.
func Address(u *url.URL) string {
	port := u.Port()
	switch {
	case port != "":
	case u.Scheme == "http":
		port = "80"
	default:
		port = "443"
	}
	return net.JoinHostPort(strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), port)
}

// Refused returns the addresses that the agent asked for in vain, sorted.
func (p *Proxy) Refused() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(slices.Values(p.refused))
}

// Unreached returns the allowed addresses that did not answer, sorted.
func (p *Proxy) Unreached() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(slices.Values(p.unreached))
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	address := Address(r.URL)
	switch {
	case r.URL.Host == "":
		http.Error(w, "sandbox: this is a proxy", http.StatusBadRequest)
	case p.Inside != nil && r.Method != http.MethodConnect && p.Inside.IsOwnHost(r.URL.Hostname()):
		p.forward(w, r, address, &http.Transport{DialContext: p.Inside.DialContext})
	case !p.allows(address):
		p.note(&p.refused, address)
		http.Error(w, "sandbox: "+address+" is not among the allowed hosts", http.StatusForbidden)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r, address)
	default:
		transport := &http.Transport{Proxy: p.via}
		if parent, _ := p.via(r); parent == nil { // The transport reports a fault in that.
			transport.DialContext = p.direct().DialContext
		}
		p.forward(w, r, address, transport)
	}
}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, address string, transport *http.Transport) {
	// A kept connection may turn out closed, and a streamed body cannot be sent again.
	transport.DisableKeepAlives, transport.DisableCompression = true, true
	plain := httputil.ReverseProxy{
		Rewrite: func(*httputil.ProxyRequest) {}, Transport: transport, FlushInterval: -1,
		ErrorLog:     log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, address, err) },
	}
	plain.ServeHTTP(w, r)
}

func (p *Proxy) fail(w http.ResponseWriter, address string, err error) {
	if errors.Is(err, errLocal) {
		p.note(&p.refused, address)
	} else if !errors.Is(err, context.Canceled) {
		p.note(&p.unreached, address)
	}
	http.Error(w, "sandbox: "+err.Error(), http.StatusBadGateway)
}

func (p *Proxy) allows(address string) bool {
	if p.remote && IsLocal(address) {
		return false
	}
	return p.open || slices.ContainsFunc(p.allowed, func(host string) bool {
		pattern := Address(&url.URL{Host: host})
		if domain, wild := strings.CutPrefix(pattern, "*"); wild {
			return strings.HasSuffix(address, domain)
		}
		return address == pattern
	})
}

func (p *Proxy) note(list *[]string, address string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	address = address[max(0, len(address)-260):] // longer than any real name
	if len(*list) < maxRefused && !slices.Contains(*list, address) {
		*list = append(*list, address)
	}
}

func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request, address string) {
	server, greeting, err := p.dial(r.Context(), address)
	if err != nil {
		p.fail(w, address, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	// Either side sees a failure as a broken connection.
	go func() {
		_, _ = io.Copy(server, buffered.Reader)
		server.Close()
	}()
	_, _ = io.Copy(client, io.MultiReader(strings.NewReader(greeting), server))
}
