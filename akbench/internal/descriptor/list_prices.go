package descriptor

import "github.com/rigkit-dev/rigkit/shared/agent/driver"

// ListPricesDate is the day on which listPrices was last compared with its sources, which docs/reference/projects.md
// names.
const ListPricesDate = "2027-01-02"

// listPrices holds the vendors' standard prices for the models that agents commonly use. They are no
// descriptors, so that a newer table changes no experiment's digest.
var listPrices = []struct {
	model  string
	prices *Prices
}{
	{"gpt-6.3-astra", tiered(272_000, cached(8, 0.4, 40).writing(10))},
	{"gpt-6.2-astra", tiered(272_000, cached(8, 0.4, 40).writing(10))},
	{"gpt-6-astra", tiered(272_000, cached(10, 1, 50).writing(12.5))},
	{"gpt-6-sol", tiered(272_000, cached(2, 0.2, 10).writing(2.5))},
	{"gpt-6-luna", tiered(272_000, cached(0.1, 0.01, 0.5).writing(0.125))},
	{"gpt-5.6-terra", tiered(272_000, cached(2, 0.2, 12).writing(2.5))},
	{"gpt-5.5", &Prices{Rates: cached(5, 0.5, 30)}},
	{"gpt-5.4", tiered(272_000, cached(2.5, 0.25, 15))},
	{"gpt-5.4-mini", flat(cached(0.75, 0.075, 4.5))},
	{"gpt-5.3-codex", flat(cached(1.75, 0.175, 14))},
	{"gpt-5", flat(cached(1.25, 0.125, 10))},
	{"gpt-5-mini", flat(cached(0.25, 0.025, 2))},

	{"gemini-3.8-flash", flat(cached(1.5, 0.15, 7.5))},
	{"gemini-3.5-flash", flat(cached(1.5, 0.15, 9))},
	{"gemini-3.5-flash-lite", flat(cached(0.3, 0.03, 2.5))},
	{"gemini-3.1-pro-preview", tiered(200_000, cached(2, 0.2, 12))},
	{"gemini-2.5-pro", tiered(200_000, cached(1.25, 0.125, 10))},
	{"gemini-2.5-flash", flat(cached(0.3, 0.03, 2.5))},

	{"claude-opus-5-5", &Prices{Rates: cached(4, 0.2, 20).writing(5)}},
	{"claude-opus-5", flat(cached(5, 0.5, 25).writing(6.25))},
	{"claude-opus-4-8", flat(cached(5, 0.5, 25).writing(6.25))},
	{"claude-sonnet-5", flat(cached(2, 0.2, 10).writing(2.5))},
	{"claude-sonnet-4-6", flat(cached(3, 0.3, 15).writing(3.75))},
	{"claude-haiku-4-5", flat(cached(1, 0.1, 5).writing(1.25))},
}

func cached(input, cachedInput, output float64) Rates {
	return Rates{Input: input, CachedInput: &cachedInput, Output: output}
}

func (r Rates) writing(price float64) Rates {
	r.CacheWrite = &price
	return r
}

// flat charges the same for a prompt of any length.
func flat(r Rates) *Prices { return &Prices{Rates: r, LongContext: &LongContext{Rates: r}} }

// tiered charges twice as much for a long prompt, and half as much again for its output.
func tiered(above int, r Rates) *Prices {
	long := cached(2*r.Input, 2**r.CachedInput, 1.5*r.Output)
	if r.CacheWrite != nil {
		long = long.writing(2 * *r.CacheWrite)
	}
	return &Prices{Rates: r, LongContext: &LongContext{Above: above, Rates: long}}
}

func listPrice(name string) *Prices {
	for _, listed := range listPrices {
		if driver.SameModel(listed.model, name) {
			return listed.prices
		}
	}
	return nil
}
