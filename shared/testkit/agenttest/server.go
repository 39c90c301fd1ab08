package agenttest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Server is a scripted model on loopback. It speaks every Protocol.
type Server struct {
	// URL is the server's root, without /v1.
	URL string

	script Script
	http   *httptest.Server

	mu       sync.Mutex
	requests []Request
}

// NewServer starts a model that follows script until the test ends.
func NewServer(tb testing.TB, script Script) *Server {
	s := Start(script)
	tb.Cleanup(s.Close)
	return s
}

// Start is NewServer for use outside a test. The caller must call Close.
func Start(script Script) *Server {
	s := &Server{script: script}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Requests returns the agent's turns so far: the requests that offered tools.
func (s *Server) Requests() []Request {
	return slices.DeleteFunc(s.AllRequests(), func(r Request) bool { return len(r.Tools) == 0 })
}

// AllRequests is Requests with the side jobs included.
func (s *Server) AllRequests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// First returns the first of Requests, and fails the test if there is none.
func (s *Server) First(tb testing.TB) Request {
	tb.Helper()
	return s.someRequests(tb)[0]
}

// Last returns the latest of Requests, and fails the test if there is none.
func (s *Server) Last(tb testing.TB) Request {
	tb.Helper()
	requests := s.someRequests(tb)
	return requests[len(requests)-1]
}

func (s *Server) someRequests(tb testing.TB) []Request {
	tb.Helper()
	requests := s.Requests()
	if len(requests) == 0 {
		tb.Fatal("no request reached the model")
	}
	return requests
}

func (s *Server) serve(w http.ResponseWriter, hr *http.Request) {
	body, err := io.ReadAll(hr.Body)
	if err != nil {
		return
	}
	if hr.URL.Path == "/v1/models" {
		writeJSON(w, http.StatusOK, object{"object": "list", "data": []any{object{"id": Model, "object": "model"}}})
		return
	}
	r, ok := parseRequest(hr, body)
	if !ok {
		writeError(w, http.StatusNotFound, "")
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, r)
	id := strconv.Itoa(len(s.requests))
	s.mu.Unlock()

	step := s.stepFor(r)
	switch {
	case step.Hang:
		<-hr.Context().Done()
	case step.Overflow:
		writeOverflow(w, r.Protocol)
	case step.Status != 0 || step.Error != "" && !r.stream:
		writeError(w, cmp.Or(step.Status, http.StatusInternalServerError), step.Error)
	case step.Error != "":
		writeStreamError(w, r.Protocol, object{"type": "api_error", "message": step.Error})
	default:
		a := answer{id: id, model: cmp.Or(step.Model,
			r.Model), text: step.Say, call: step.toolCall(r), reasoning: step.Reasoning}
		if r.Protocol == Responses {
			w.Header().Set("OpenAI-Model", a.model) // Codex goes by this, and not by the body.
		}
		writeReply(w, r, a.in(r.Protocol), step.Cut)
	}
}

func (s *Server) stepFor(r Request) Step {
	switch {
	case len(r.Tools) > 0:
		return s.script(r)
	case r.Count("complexity_score") > 0: // Gemini asks which model should take the prompt
		return Say(`{"complexity_reasoning":"scripted","complexity_score":1}`)
	default:
		return Say("Scripted title")
	}
}

func writeReply(w http.ResponseWriter, r Request, reply reply, cut bool) {
	if !r.stream {
		if cut {
			panic(http.ErrAbortHandler)
		}
		writeJSON(w, http.StatusOK, reply.whole)
		return
	}
	events := reply.events
	if cut {
		events = reply.cut
	}
	if r.bedrock {
		writeBedrockStream(w, events)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		data, isText := event.(string)
		if !isText {
			data = encode(event)
			if name, ok := event.(object)["type"]; ok {
				fmt.Fprintf(w, "event: %s\n", name)
			}
		}
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
}

// writeError sends a body that each protocol's clients can read.
func writeError(w http.ResponseWriter, status int, message string) {
	kind := cmp.Or(map[int]string{
		http.StatusBadRequest:      "invalid_request_error",
		http.StatusUnauthorized:    "authentication_error",
		http.StatusTooManyRequests: "rate_limit_error",
	}[status], "api_error")
	w.Header().Set("Retry-After", "0")
	w.Header().Set("Retry-After-Ms", "1")
	writeJSON(w, status, object{"type": "error", "error": object{
		"type": kind, "code": status, "status": strings.ToUpper(kind), "message": cmp.Or(message, "scripted failure"),
	}})
}

// writeStreamError answers HTTP 200, and then reports the problem as an event.
func writeStreamError(w http.ResponseWriter, p Protocol, problem object) {
	event := object{"error": problem}
	switch p {
	case Messages:
		event["type"] = "error"
	case Responses:
		event = object{"type": "response.failed", "response": object{"status": "failed", "error": problem}}
	default:
	}
	writeReply(w, Request{stream: true}, reply{events: []any{event}}, false)
}

func writeOverflow(w http.ResponseWriter, p Protocol) {
	problem := object{
		"type": "invalid_request_error", "code": "context_length_exceeded",
		"message": "Your input exceeds the context window of this model.",
	}
	switch p {
	case Messages:
		problem = object{"type": "invalid_request_error", "message": "prompt is too long: 300000 tokens > 200000 maximum"}
	case GenerateContent:
		problem = object{
			"code": 400, "status": "INVALID_ARGUMENT",
			"message": "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576).",
		}
	case Responses:
		writeStreamError(w, p, problem)
		return
	default:
	}
	writeJSON(w, http.StatusBadRequest, object{"type": "error", "error": problem})
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(body))
}
