package egress

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func start(
	t *testing.T, newServer func(http.Handler) *httptest.Server, handler http.Handler,
) (*httptest.Server, *url.URL) {
	server := newServer(handler)
	t.Cleanup(server.Close)
	address, _ := url.Parse(server.URL)
	return server, address
}

func hello(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }

// reaches reports whether a client gets to server through the proxy.
func reaches(t *testing.T, proxy *Proxy, server *httptest.Server) bool {
	_, address := start(t, httptest.NewServer, proxy)
	transport := server.Client().Transport.(*http.Transport).Clone()
	transport.Proxy, transport.DisableKeepAlives = http.ProxyURL(address), true
	response, err := (&http.Client{Transport: transport}).Get(server.URL)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body) == "hello"
}

func TestOnlyListedHostsAreReached(t *testing.T) {
	for _, newServer := range []func(http.Handler) *httptest.Server{httptest.NewTLSServer, httptest.NewServer} {
		vendor, allowed := start(t, newServer, http.HandlerFunc(hello))
		other, refused := start(t, newServer, http.HandlerFunc(hello))
		proxy := New([]string{allowed.Host})
		if got := []bool{reaches(t, proxy, vendor), reaches(t, proxy, other), reaches(t, proxy,
			other)}; !slices.Equal(got, []bool{true, false, false}) {
			t.Errorf("%s: reached %v", allowed.Scheme, got)
		}
		if diff := cmp.Diff([]string{refused.Host}, proxy.Refused()); diff != "" {
			t.Errorf("refused (-want +got):\n%s", diff)
		}
	}
}

func TestUsersOwnProxyIsUsed(t *testing.T) {
	vendor, allowed := start(t, httptest.NewTLSServer, http.HandlerFunc(hello))
	login := make(chan string, 1)
	_, company := start(t, httptest.NewServer, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		login <- r.Header.Get("Proxy-Authorization")
		New([]string{allowed.Host}).ServeHTTP(w, r)
	}))
	company.User = url.UserPassword("me", "pw")
	proxy := New([]string{allowed.Host})
	proxy.via = http.ProxyURL(company)
	if !reaches(t, proxy, vendor) || len(login) == 0 || <-login != "Basic bWU6cHc=" {
		t.Error("the tunnel did not lead through the user's proxy with their login")
	}
}

func TestPatterns(t *testing.T) {
	proxy := New([]string{"API.vendor.test", "*.models.test", "gateway.test:4000"})
	for address, want := range map[string]bool{
		"api.vendor.test:443": true, "api.vendor.test.:443": true, "eu.models.test:443": true, "gateway.test:4000": true,
		"api.vendor.test:22": false, "vendor.test:443": false, "models.test:443": false, "othermodels.test:443": false,
		"api.vendor.test.other.test:443": false, "gateway.test:443": false,
	} {
		if got := proxy.allows(Address(&url.URL{Host: address})); got != want {
			t.Errorf("%s: allowed %v", address, got)
		}
	}
}
