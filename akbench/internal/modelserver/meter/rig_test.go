package meter

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

const (
	realKey  = "the-real-key"
	chatPath = "/v1/chat/completions"
	tools    = `"tools":[{"name":"bash"}]`
)

// rig is a meter in front of a server.
type rig struct {
	*Meter
	t       *testing.T
	url     string
	stopped bool
}

func newRig(t *testing.T, server string, change ...func(*Config)) *rig {
	address, _ := url.Parse(server)
	r := &rig{t: t}
	config := Config{Model: "m", Stop: func() { r.stopped = true }, Upstream: &Upstream{
		URL: address, Protocols: driver.Protocols(), Key: realKey,
		Auth: http.Header{"Authorization": {"Bearer " + realKey}},
	}}
	for _, apply := range change {
		apply(&config)
	}
	r.Meter = New(config)
	r.url = listen(t, r.ServeHTTP)
	return r
}

func listen(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func (r *rig) open(method, path, body string) *http.Response {
	r.t.Helper()
	request, _ := http.NewRequest(method, r.url+path, strings.NewReader(body))
	request.Header.Set("X-Api-Key", "placeholder")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		r.t.Fatal(err)
	}
	return response
}

func (r *rig) post(path, body string) (int, string) {
	r.t.Helper()
	response := r.open(http.MethodPost, path, body)
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(reply)
}

func (r *rig) turn(model string) int {
	r.t.Helper()
	status, _ := r.post(chatPath, `{"model":"`+model+`",`+tools+`}`)
	return status
}

func eachProtocol(t *testing.T, stream bool, test func(t *testing.T, path, body string)) {
	gemini := "/v1beta/models/m:generateContent"
	if stream {
		gemini = "/v1beta/models/m:streamGenerateContent?alt=sse"
	}
	for _, path := range []string{chatPath, "/v1/messages", "/v1/responses", gemini} {
		t.Run(fmt.Sprint(path, " stream=", stream), func(t *testing.T) {
			test(t, path, fmt.Sprintf(`{"model":"m","stream":%v,%s}`, stream, tools))
		})
	}
}

func dollarAToken(c *Config) {
	c.Upstream.Price = func(charge transcript.Charge, otherName string) (float64, error) {
		if charge.Model != "m" && otherName != "m" {
			return 0, errors.New("no prices")
		}
		return float64(charge.Usage.Total()), nil
	}
}
