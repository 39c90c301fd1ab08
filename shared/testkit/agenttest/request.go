package agenttest

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Protocol is a model API.
type Protocol string

// The protocols that the server speaks.
const (
	Messages        Protocol = "messages"
	Responses       Protocol = "responses"
	ChatCompletions Protocol = "chat_completions"
	GenerateContent Protocol = "gemini"
)

// Request is one call of the model.
type Request struct {
	Protocol Protocol
	Path     string
	Header   http.Header
	Body     []byte
	Model    string
	// Tools names the tools on offer. A request with none is not a turn of the
	// agent but a side job, such as finding a title.
	Tools []string
	// Turn counts the tool results in the conversation so far.
	Turn int
	// Text holds every string of the body, decoded, each followed by a newline.
	Text string

	stream, bedrock bool
}

// Count returns how many times text reached the model in this request.
func (r Request) Count(text string) int { return strings.Count(r.Text, text) }

func (r Request) offers(tool string) bool { return slices.Contains(r.Tools, tool) }

func parseRequest(hr *http.Request, body []byte) (Request, bool) {
	var doc map[string]any
	if hr.Method != http.MethodPost || json.Unmarshal(body, &doc) != nil {
		return Request{}, false
	}
	r := Request{Path: hr.URL.Path, Header: hr.Header, Body: body}
	r.Model, _ = doc["model"].(string)
	r.stream, _ = doc["stream"].(bool)
	switch path := hr.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		r.Protocol = Messages
	case strings.HasPrefix(path, "/model/") && strings.Contains(path, "/invoke"): // Bedrock
		r.Protocol, r.Model = Messages, path[len("/model/"):strings.LastIndex(path, "/")]
		r.stream, r.bedrock = strings.HasSuffix(path, "-stream"), true
	case strings.HasSuffix(path, "awPredict"): // Claude on Vertex
		r.Protocol, r.Model = Messages, path[strings.LastIndex(path, "/")+1:strings.LastIndex(path, ":")]
	case strings.HasSuffix(path, "/responses"):
		r.Protocol = Responses
	case strings.HasSuffix(path, "/chat/completions"):
		r.Protocol = ChatCompletions
	case strings.HasSuffix(path, "enerateContent"):
		model, method, _ := strings.Cut(path[strings.LastIndex(path, "/")+1:], ":")
		r.Protocol, r.Model, r.stream = GenerateContent, model, method == "streamGenerateContent"
	default:
		return Request{}, false
	}
	var text strings.Builder
	r.scan(doc, &text)
	r.Text = text.String()
	return r, true
}

// scan walks the whole body, since each protocol, and each model of Codex,
// keeps its tools and results in a different place.
func (r *Request) scan(value any, text *strings.Builder) {
	switch v := value.(type) {
	case string:
		text.WriteString(v + "\n")
	case []any:
		for _, item := range v {
			r.scan(item, text)
		}
	case map[string]any:
		if isToolResult(v) {
			r.Turn++
		}
		r.Tools = slices.Concat(r.Tools, toolNames(v["tools"]), toolNames(v["functionDeclarations"]))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			r.scan(v[key], text)
		}
	}
}

func isToolResult(object map[string]any) bool {
	switch object["type"] {
	case "tool_result", "function_call_output", "custom_tool_call_output":
		return true
	}
	return object["role"] == "tool" || object["functionResponse"] != nil
}

func toolNames(list any) (names []string) {
	tools, _ := list.([]any)
	for _, tool := range tools {
		object, _ := tool.(map[string]any)
		if function, ok := object["function"].(map[string]any); ok {
			object = function
		}
		if name, ok := object["name"].(string); ok {
			names = append(names, name)
		} else if kind, ok := object["type"].(string); ok {
			names = append(names, kind) // a tool that the provider runs, such as web_search
		}
	}
	return names
}
