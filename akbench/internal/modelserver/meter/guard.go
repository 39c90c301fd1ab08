package meter

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// A Halt is the reason why the meter ended a run.
type Halt struct {
	// Status is Failed for a spent cap, and InfrastructureError when the
	// runtime would have spoiled the result.
	Status transcript.Status
	Reason string
}

// admit starts the record of a call, unless the run has to end.
func (m *Meter) admit(r *request) (*call, *refusal) {
	upstream := m.config.Upstream
	if !slices.Contains(upstream.Protocols, r.protocol) {
		return nil, &refusal{
			http.StatusNotFound, fmt.Sprintf("the runtime speaks %v, not %s", upstream.Protocols, r.protocol),
		}
	}
	if r.free {
		return nil, nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if r.offersTools && upstream.NoTools {
		m.stop(transcript.InfrastructureError, "the agent needs tools, and the runtime's model cannot call them")
	}
	if reached := m.capReached(); reached != "" {
		m.stop(transcript.Failed, reached)
	}
	if m.halt != nil {
		return nil, &refusal{http.StatusForbidden, m.halt.Reason}
	}
	if m.config.OnRequest != nil {
		m.show(r)
	}
	c := &call{size: textSize(r.body), offersTools: r.offersTools}
	c.Protocol, c.RequestedModel, c.StartedAt = r.protocol, strings.Clone(r.model), time.Now()
	m.calls = append(m.calls, c)
	m.inFlight.Add(1)
	return c, nil
}

// show hands a request to OnRequest, whose search the agent should not have to wait for.
func (m *Meter) show(r *request) {
	previous, done := m.shown, make(chan struct{})
	m.shown = done
	m.inFlight.Go(func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		m.config.OnRequest(r.body)
	})
}

// update changes the record of c, if there is one, and ends the run as soon as its prompt is seen to be cut.
func (m *Meter) update(c *call, change func()) {
	if c == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	if c.Usage != nil && m.wasCut(c) {
		m.stop(transcript.InfrastructureError, fmt.Sprintf("the runtime silently cut a prompt to %d tokens: %s",
			c.Usage.Prompt(), m.config.Upstream.ContextHint))
	}
}

func (m *Meter) finish(c *call) {
	defer m.inFlight.Done()
	m.update(c, func() {
		c.fail(context.Canceled) // only if the agent left before the end
		c.Seconds = time.Since(c.StartedAt).Seconds()
	})
}

func (m *Meter) stop(status transcript.Status, reason string) {
	if m.halt == nil {
		m.halt = &Halt{status, reason}
		m.config.Stop()
	}
}

// wasCut recognises both ways in which Ollama makes a prompt fit. It cuts one
// message to exactly the window. From a conversation it drops the older turns,
// so that the count falls well short of what the request's size, at the rate of
// the run's first turn, predicts.
func (m *Meter) wasCut(c *call) bool {
	upstream := m.config.Upstream
	window, counted := float64(upstream.ContextWindow), float64(c.Usage.Prompt())
	if !upstream.CutsPrompts || !c.ended {
		return false
	}
	if window == 0 {
		return counted < float64(FewestTokens(c.size))
	}
	first := m.calls[slices.IndexFunc(m.calls, func(o *call) bool {
		return o.Usage != nil && o.offersTools == c.offersTools
	})]
	predicted := max(float64(c.size)*float64(first.Usage.Prompt())/float64(max(first.size, 1)),
		float64(FewestTokens(c.size)))
	return counted >= window || predicted > window && counted < 0.8*predicted
}

// textSize returns the bytes of a request without its images and other encoded
// data, which cost few tokens for their size and hold no spaces.
func textSize(body []byte) (size int) {
	for block := range slices.Chunk(body, 1024) {
		if len(block) < 1024 || bytes.IndexByte(block, ' ') >= 0 {
			size += len(block)
		}
	}
	return size
}

// FewestTokens returns a count that a request of that many bytes is sure to
// reach. Prose and code take about four bytes a token.
func FewestTokens(size int) int { return size / 6 }

// capReached says which cap is spent, if any.
func (m *Meter) capReached() string {
	caps := m.config.Caps
	if caps == (record.Caps{}) {
		return ""
	}
	var tokens int64
	var cost float64
	for _, c := range m.calls {
		if c.Usage != nil || c.Status == http.StatusOK {
			counted, price := m.estimate(c)
			tokens, cost = tokens+counted, cost+price
		}
	}
	switch {
	case caps.Tokens > 0 && tokens >= caps.Tokens:
		return fmt.Sprintf("the run reached its cap of %d tokens", caps.Tokens)
	case caps.CostUSD > 0 && cost >= caps.CostUSD:
		return fmt.Sprintf("the run reached its cap of $%g", caps.CostUSD)
	}
	return ""
}
