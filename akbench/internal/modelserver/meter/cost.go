package meter

import (
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// readBill takes the cost that a gateway such as OpenRouter puts beside the
// tokens. With the user's own key for the provider, that is only the gateway's fee.
func (c *call) readBill(usage gjson.Result) {
	if cost := usage.Get("cost"); cost.Type == gjson.Number && cost.Num >= 0 {
		c.CostUSD = &cost.Num
		if usage.Get("is_byok").Bool() {
			*c.CostUSD += usage.Get("cost_details.upstream_inference_cost").Num
		}
	}
}

// charges returns what is billed for a call that was counted.
func (c *call) charges() []transcript.Charge {
	if c.Protocol == driver.Messages {
		return c.messages.Charges(c.Model)
	}
	return []transcript.Charge{{Model: c.Model, Usage: *c.Usage}}
}

// cost returns the price of a call that was counted, and whether it is the
// runtime's own figure. A bill of 0 yields to prices, since a gateway also says that of a model it does not know.
func (m *Meter) cost(c *call) (usd float64, billed bool, unknown error) {
	for _, charge := range c.charges() {
		var otherName string
		if charge.Model == c.Model && !m.replacedByServer(c) {
			otherName = c.RequestedModel
		}
		price, err := m.price(charge, otherName)
		usd, unknown = usd+price, cmp.Or(unknown, err)
	}
	if c.CostUSD != nil && (*c.CostUSD > 0 || unknown != nil) {
		usd, billed, unknown = *c.CostUSD, true, nil
	}
	return usd, billed, unknown
}

func (m *Meter) price(charge transcript.Charge, otherName string) (float64, error) {
	if price := m.config.Upstream.Price; price != nil {
		return price(charge, otherName)
	}
	return 0, fmt.Errorf("there are no prices for %s", cmp.Or(charge.Model, otherName))
}

// estimate returns what a call counts against the caps. One with no counts goes
// by its size, and one with no price as the run's model, so that neither lifts a cap.
func (m *Meter) estimate(c *call) (tokens int64, usd float64) {
	usage := transcript.Usage{Input: int64(c.size / 4)}
	if c.Usage != nil {
		var unknown error
		usage = *c.Usage
		if usd, _, unknown = m.cost(c); unknown == nil {
			return usage.Total(), usd
		}
	}
	least, _ := m.price(transcript.Charge{Model: cmp.Or(c.Model, c.RequestedModel), Usage: usage}, m.config.Model)
	return usage.Total(), max(usd, least)
}
