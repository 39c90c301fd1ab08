package meter

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// A Report is what the meter saw of one run.
type Report struct {
	Calls []record.ModelCall
	// Usage is nil when the server left a finished call uncounted. CostUSD is
	// nil then too, and when a model has no prices.
	Usage    *transcript.Usage
	CostUSD  *float64
	Unpriced string // why CostUSD is nil
	Billed   bool   // CostUSD is wholly the runtime's own figure
	// ActiveSeconds is the time during which at least one call was under way.
	ActiveSeconds float64

	// Model is the one that answered the agent's last turn.
	Model string
	// Fallback says how another model came to answer, and is empty if none did.
	Fallback string
	// Fault is the error in which the last call ended, if that was the runtime's
	// doing, and Overflow if the conversation had become too long.
	Fault, Overflow string
	Halt            *Halt
}

// Report sums the run up. Call it once the meter's server is closed.
func (m *Meter) Report() *Report {
	m.inFlight.Wait()
	m.mu.Lock()
	defer m.mu.Unlock()
	r := &Report{Halt: m.halt}
	var usage transcript.Usage
	var cost float64
	var busyUntil time.Time
	counted, priced := true, false
	for _, c := range m.calls {
		r.Calls = append(r.Calls, c.ModelCall)
		r.Calls[len(r.Calls)-1].StartedAt = c.StartedAt.UTC()
		if end := c.StartedAt.Add(time.Duration(c.Seconds * float64(time.Second))); end.After(busyUntil) {
			r.ActiveSeconds += min(c.Seconds, end.Sub(busyUntil).Seconds())
			busyUntil = end
		}
		if c.Usage == nil {
			counted = counted && !c.ended
			continue
		}
		price, billed, unknown := m.cost(c)
		if usage, cost, priced = usage.Add(*c.Usage), cost+price, priced || !billed; unknown != nil {
			r.Unpriced = unknown.Error()
		}
	}
	if !counted {
		r.Unpriced = "the runtime did not report the tokens of every call"
	} else if r.Usage = &usage; r.Unpriced == "" {
		r.CostUSD, r.Billed = &cost, !priced && usage.Total() > 0
	}
	r.Model, r.Fallback = m.models()
	r.Fault, r.Overflow = m.lastError()
	return r
}

// lastError passes over a call that the agent abandoned. After a good start, an
// objection to the request itself is no fault either: the agent sent nonsense,
// and must not turn its failure into missing data.
func (m *Meter) lastError() (fault, overflow string) {
	objections := []int{
		http.StatusBadRequest, http.StatusNotFound, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity,
	}
	goodStart := slices.ContainsFunc(m.calls, func(c *call) bool { return c.ended })
	for _, c := range slices.Backward(m.calls) {
		switch {
		case c.abandoned:
		case c.overflow:
			return "", c.Error
		case goodStart && slices.Contains(objections, c.Status) && !c.unpaid:
			return "", ""
		default:
			return c.Error, ""
		}
	}
	return "", ""
}

func (m *Meter) replacedByServer(c *call) bool {
	return c.Model != "" && !driver.SameModel(c.RequestedModel, c.Model) &&
		!slices.Contains(m.config.Upstream.Aliases, c.Model)
}

// models finds who did the work. Side jobs, which offer no tools, and subagents
// may rightly use another model; the agent's first and last turns may not differ.
func (m *Meter) models() (model, fallback string) {
	turns := slices.DeleteFunc(slices.Clone(m.calls), func(c *call) bool { return !c.offersTools })
	if len(turns) == 0 {
		turns = m.calls
	}
	var last *call
	for _, c := range turns {
		if m.replacedByServer(c) && !m.config.Upstream.Routes {
			fallback = fmt.Sprintf("the runtime answered with %s when asked for %s", c.Model, c.RequestedModel)
		}
		if c.ended {
			last = c
		}
	}
	if last == nil {
		return "", fallback
	}
	// An agent may spell the model out: "sonnet" becomes claude-sonnet-5.
	wanted := m.config.Model
	if driver.Selects(wanted, turns[0].RequestedModel) {
		wanted = turns[0].RequestedModel
	}
	if fallback == "" && !driver.SameModel(wanted, last.RequestedModel) {
		fallback = fmt.Sprintf("the agent went over from %s to %s", wanted, last.RequestedModel)
	}
	return cmp.Or(last.Model, last.RequestedModel), fallback
}
