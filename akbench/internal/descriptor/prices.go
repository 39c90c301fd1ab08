package descriptor

import (
	"cmp"
	"fmt"

	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// Prices holds US dollars per million tokens.
type Prices struct {
	Rates
	LongContext *LongContext `json:"long_context,omitempty" doc:"The prices of a call with a long prompt. Without it, a call with over 200,000 prompt tokens has no known cost."`
}

// Rates is one tier of prices.
type Rates struct {
	Input          float64  `json:"input" check:"required,min=0" doc:"The price of input tokens that are not cached."`
	Output         float64  `json:"output" check:"required,min=0" doc:"Also the price of reasoning tokens."`
	CachedInput    *float64 `json:"cached_input,omitempty" check:"min=0" doc:"Defaults to the input price."`
	CacheWrite     *float64 `json:"cache_write,omitempty" check:"min=0" doc:"Defaults to the input price."`
	CacheWriteHour *float64 `json:"cache_write_1h,omitempty" check:"min=0" doc:"A write to a cache that lasts an hour. Defaults to twice the input price."`
}

// LongContext is the tier for all the tokens of a call whose prompt is long.
type LongContext struct {
	Above int `json:"above,omitempty" check:"min=1" doc:"The most prompt tokens that have the ordinary prices. Defaults to 200,000."`
	Rates
}

// longPrompt is the length from which vendors commonly charge more.
const longPrompt = 200_000

func (r Rates) cost(c transcript.Charge) float64 {
	u := c.Usage
	return (float64(u.Input)*r.Input +
		float64(u.CacheRead)**cmp.Or(r.CachedInput, &r.Input) +
		float64(u.CacheWrite-c.HourCacheWrite)**cmp.Or(r.CacheWrite, &r.Input) +
		float64(c.HourCacheWrite)**cmp.Or(r.CacheWriteHour, new(2*r.Input)) +
		float64(u.Completion())*r.Output) / 1e6
}

// Cost returns a charge's price in US dollars. If its model has no prices, those
// of otherName apply. The project's descriptors go before the bundled prices.
// An error says why the price is unknown, and comes with the least that it can be.
func (r *Registry) Cost(c transcript.Charge, otherName string) (float64, error) {
	prices, name := cmp.Or(r.prices(c.Model), r.prices(otherName),
		r.pricesSpeltOtherwise(c.Model), listPrice(cmp.Or(c.Model, otherName))), cmp.Or(c.Model, otherName)
	if prices == nil {
		return 0, fmt.Errorf("no model descriptor has prices for %s, nor has the bundled table of %s", name,
			ListPricesDate)
	}
	long, threshold := prices.LongContext, longPrompt
	if long != nil {
		threshold = cmp.Or(long.Above, longPrompt)
	}
	ordinary := prices.cost(c)
	switch {
	case c.Usage.Prompt() <= int64(threshold), long == nil && c.Summed:
		return ordinary, nil
	case long == nil:
		return ordinary, fmt.Errorf("a call had %d prompt tokens, and the prices of %s have no long_context",
			c.Usage.Prompt(), name)
	case c.Summed && long.cost(c) != ordinary:
		return ordinary,
			fmt.Errorf("the price of %s depends on each call's length, which this agent shows only to a runtime", name)
	default:
		return long.cost(c), nil
	}
}

// HasPrices reports whether a descriptor or the bundled table has the prices of the model with this name.
func (r *Registry) HasPrices(name string) bool {
	return cmp.Or(r.prices(name), r.pricesSpeltOtherwise(name), listPrice(name)) != nil
}

func (r *Registry) prices(name string) *Prices {
	if model := r.Model(name); model != nil {
		return model.Prices
	}
	return nil
}

func (r *Registry) pricesSpeltOtherwise(name string) *Prices {
	for _, model := range r.Models.All() {
		if model.Prices != nil && driver.SameModel(model.ID, name) {
			return r.prices(model.ID)
		}
	}
	return nil
}
