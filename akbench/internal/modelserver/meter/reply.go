package meter

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// A call is a ModelCall, and what the meter needs to complete it.
type call struct {
	record.ModelCall
	size        int
	offersTools bool
	ended       bool // the reply came to its proper end
	abandoned   bool // the agent hung up
	overflow    bool // its error says that the conversation is too long
	unpaid      bool // its error is about the user's account
	messages    transcript.MessagesUsage
}

func (c *call) fail(err error) {
	if !c.ended && c.Error == "" {
		c.Error, c.abandoned = err.Error(), errors.Is(err, context.Canceled)
	}
}

// read takes in a whole reply, or one event of a stream. Later counts replace
// earlier ones: some servers open a stream with a placeholder.
func (c *call) read(data []byte) {
	event := gjson.ParseBytes(data)
	if event.IsArray() { // Gemini's stream, when it is not asked for as events
		for _, chunk := range event.ForEach {
			c.readObject(chunk)
		}
		return
	}
	c.readObject(event)
}

func (c *call) readObject(event gjson.Result) {
	reply := event
	switch c.Protocol {
	case driver.Messages:
		kind := event.Get("type").Str
		if kind == "message_start" {
			reply = event.Get("message")
		}
		c.ended = c.ended || kind == "message_stop" || kind == "message"
		if usage := reply.Get("usage"); usage.IsObject() && json.Unmarshal([]byte(usage.Raw), &c.messages) == nil {
			c.Usage = new(transcript.Sum(c.messages.Charges("")))
		}
	case driver.Responses:
		if inner := event.Get("response"); inner.IsObject() {
			reply = inner
		}
		c.ended = c.readOpenAIUsage(reply.Get("usage"), "input", "output") || c.ended ||
			reply.Get("status").Str == "completed"
	case driver.ChatCompletions:
		c.readOpenAIUsage(reply.Get("usage"), "prompt", "completion")
		c.ended = c.ended || reply.Get("choices.0.finish_reason").Str != ""
	case driver.GenerateContent:
		if u := reply.Get("usageMetadata"); u.Get("promptTokenCount").Exists() {
			thoughts := u.Get("thoughtsTokenCount").Int()
			c.Usage = new(transcript.Disjoint(u.Get("promptTokenCount").Int(), u.Get("cachedContentTokenCount").Int(), 0,
				u.Get("candidatesTokenCount").Int()+thoughts, thoughts))
		}
		c.ended = c.ended || reply.Get("candidates.0.finishReason").Str != "" ||
			reply.Get("promptFeedback.blockReason").Str != ""
	}
	c.readBill(reply.Get("usage"))
	if model := cmp.Or(reply.Get("model").Str, reply.Get("modelVersion").Str); model != "" {
		c.Model = strings.Clone(model)
	}
	if problem := reply.Get("error"); problem.Exists() && problem.Type != gjson.Null {
		c.refused(errorMessage(problem), problem.Raw)
	} else if event.Get("type").Str == "error" { // Responses has the fields at the top
		c.refused(errorMessage(event), event.Raw)
	}
}

// refused records the server's error. Its kind may show in any field of the whole text.
func (c *call) refused(message, whole string) {
	whole = whole[:min(len(whole), 4096)]
	c.Error, c.overflow, c.unpaid = message, transcript.IsContextOverflow(whole), transcript.IsAccountError(whole)
}

func (c *call) readOpenAIUsage(u gjson.Result, in, out string) bool {
	if u.IsObject() {
		c.Usage = new(transcript.Disjoint(u.Get(in+"_tokens").Int(),
			u.Get(in+"_tokens_details.cached_tokens").Int(), u.Get(in+"_tokens_details.cache_write_tokens").Int(),
			u.Get(out+"_tokens").Int(), u.Get(out+"_tokens_details.reasoning_tokens").Int()))
	}
	return u.IsObject()
}

func errorMessage(problem gjson.Result) string {
	message := cmp.Or(problem.Get("message").Str, problem.String())
	return strings.Clone(strings.ToValidUTF8(message[:min(len(message), 500)], ""))
}

// observeFailure records an HTTP error, and keeps a key that it quotes out of the sandbox.
func (m *Meter) observeFailure(response *http.Response, c *call) error {
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	response.Body.Close()
	if key := m.config.Upstream.Key; key != "" {
		body = bytes.ReplaceAll(body, []byte(key), []byte("[REDACTED]"))
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	response.Header.Set("Content-Length", strconv.Itoa(len(body)))
	m.update(c, func() {
		c.Status, c.FirstByteSeconds = response.StatusCode, time.Since(c.StartedAt).Seconds()
		message := cmp.Or(errorMessage(gjson.GetBytes(body, "error")), http.StatusText(c.Status))
		c.refused(fmt.Sprintf("HTTP %d: %s", c.Status, message), string(body))
	})
	return err
}

// observe has the reply read as it passes through.
func (m *Meter) observe(response *http.Response, c *call, hideUsage bool) {
	m.update(c, func() { c.Status, c.FirstByteSeconds = response.StatusCode, time.Since(c.StartedAt).Seconds() })
	stream := strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	response.Body = &tap{ReadCloser: response.Body, meter: m, call: c, stream: stream}
	if stream && hideUsage {
		response.Body, response.ContentLength = &usageFilter{
			Closer: response.Body, lines: bufio.NewReader(response.Body),
		}, -1
		response.Header.Del("Content-Length")
	}
}

// A tap shows a reply to its call. It hands on every byte at once, and has
// counted an event before the agent can act on it.
type tap struct {
	io.ReadCloser
	meter   *Meter
	call    *call
	stream  bool
	pending []byte
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	t.meter.update(t.call, func() {
		for piece := range bytes.Lines(p[:n]) {
			if len(t.pending) < maxBody {
				t.pending = append(t.pending, piece...)
			}
			if t.stream && piece[len(piece)-1] == '\n' {
				t.flush()
			}
		}
		switch {
		case err == nil:
		case errors.Is(err, io.EOF):
			t.flush()
			t.call.ended = t.call.ended || !t.stream
			t.call.fail(errors.New("the reply broke off"))
		default:
			t.call.fail(err)
		}
	})
	return n, err
}

func (t *tap) flush() {
	if data, isEvent := bytes.CutPrefix(t.pending, []byte("data:")); isEvent || !t.stream {
		t.call.read(data)
	}
	t.pending = t.pending[:0]
}

// A usageFilter drops the chunk of token counts that the agent did not ask
// for. It has no choices, and would trip a client that expects one.
type usageFilter struct {
	io.Closer
	lines *bufio.Reader
	ready []byte
	err   error
}

func (f *usageFilter) Read(p []byte) (int, error) {
	for len(f.ready) == 0 && f.err == nil {
		if f.ready, f.err = f.lines.ReadSlice('\n'); errors.Is(f.err, bufio.ErrBufferFull) {
			f.err = nil // too long to be that chunk
		} else if data, ok := bytes.CutPrefix(f.ready, []byte("data:")); ok && onlyUsage(data) {
			f.ready = nil
		}
	}
	if len(f.ready) == 0 {
		return 0, f.err
	}
	n := copy(p, f.ready)
	f.ready = f.ready[n:]
	return n, nil
}

func onlyUsage(chunk []byte) bool {
	return gjson.GetBytes(chunk, "usage").IsObject() && !gjson.GetBytes(chunk, "choices.0").Exists()
}
