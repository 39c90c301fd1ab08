package meter

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
)

// maxBody bounds a request, a reply that is not streamed, and one event of a stream.
const maxBody = 64 << 20

// A request is a call of a model API.
type request struct {
	protocol driver.Protocol
	path     string
	free     bool // it only counts tokens
	body     []byte

	model       string
	offersTools bool
	// addedUsage marks a stream for which the meter, not the agent, asked for token counts.
	addedUsage bool
}

// route recognises the paths of the model APIs. Any other could read files,
// load models or spend money out of the meter's sight.
func route(path string) (r request, ok bool) {
	r.path = path
	switch path {
	case "/v1/messages", "/v1/messages/count_tokens":
		r.protocol, r.free = driver.Messages, path != "/v1/messages"
	case "/v1/responses", "/v1/responses/compact":
		r.protocol = driver.Responses
	case "/v1/chat/completions":
		r.protocol = driver.ChatCompletions
	default:
		target, isModel := strings.CutPrefix(path, "/v1beta/models/")
		colon := strings.LastIndex(target, ":")
		if !isModel || colon < 1 || strings.Contains(target, "..") {
			return r, false
		}
		method := target[colon+1:]
		r.protocol, r.model, r.free = driver.GenerateContent, target[:colon], method == "countTokens"
		return r, r.free || method == "generateContent" || method == "streamGenerateContent"
	}
	return r, true
}

func readRequest(w http.ResponseWriter, hr *http.Request) (*request, *refusal) {
	r, ok := route(hr.URL.Path)
	if !ok || hr.Method != http.MethodPost {
		return nil, &refusal{http.StatusNotFound, "only model calls are passed on, not " + hr.Method + " " + hr.URL.Path}
	}
	var buffer bytes.Buffer
	buffer.Grow(int(min(max(hr.ContentLength, 0), maxBody)) + bytes.MinRead)
	if _, err := buffer.ReadFrom(http.MaxBytesReader(w, hr.Body, maxBody)); err != nil {
		return nil, &refusal{
			http.StatusRequestEntityTooLarge,
			fmt.Sprintf("cannot read the request, which may hold %d MiB: %v", maxBody>>20, err),
		}
	}
	r.body = buffer.Bytes()
	return &r, r.inspect()
}

// inspect reads the few fields that matter in one pass, without decoding the conversation.
func (r *request) inspect() *refusal {
	// The body is not written to while the request lasts, and a copy would cost as much as reading it.
	document := gjson.Parse(unsafe.String(unsafe.SliceData(r.body), len(r.body)))
	if !document.IsObject() {
		return &refusal{http.StatusBadRequest, "the request is not an uncompressed JSON object"}
	}
	var stream, countsUsage bool
	var online string
	for key, value := range document.ForEach {
		switch key.Str {
		case "model":
			if r.protocol != driver.GenerateContent {
				r.model = value.Str
			}
		case "stream":
			stream = value.Bool()
		case "stream_options":
			countsUsage = value.Get("include_usage").Bool()
		case "tools":
			r.inspectTools(value, &online)
		case "input": // Codex lists its tools among the items
			for _, item := range value.ForEach {
				r.inspectTools(item.Get("tools"), &online)
			}
		case "web_search_options", "mcp_servers", "plugins":
			if value.Type != gjson.Null && value.Raw != "[]" {
				online = key.Str
			}
		}
	}
	if strings.HasSuffix(r.model, ":online") {
		online = r.model
	}
	if online != "" {
		return &refusal{http.StatusForbidden, online + " would let the provider reach the web for the agent"}
	}
	if r.protocol == driver.ChatCompletions && stream && !countsUsage {
		if body, err := sjson.SetBytes(r.body, "stream_options.include_usage", true); err == nil {
			r.body, r.addedUsage = body, true
		}
	}
	return nil
}

// inspectTools notes that tools are offered, and names in online one that the provider would run on the web.
func (r *request) inspectTools(tools gjson.Result, online *string) {
	for _, tool := range tools.ForEach {
		for key, value := range tool.ForEach {
			r.offersTools = r.offersTools || value.Raw != "[]"
			kind := key.Str // Gemini's kinds are keys
			if kind == "type" {
				kind = value.Str
			}
			if reachesWeb(kind) {
				*online = kind
			}
		}
	}
}

func reachesWeb(kind string) bool {
	prefixes := []string{
		"web_search", "web_fetch", "mcp", "googleSearch", "google_search", "urlContext", "url_context", "openrouter:web",
	}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(kind, prefix) })
}
