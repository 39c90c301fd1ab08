package descriptor

import "github.com/rigkit-dev/rigkit/shared/agent"

// Model declares a model, and optionally its prices.
type Model struct {
	Header
	ModelSpec `json:"model" doc:"A model's names, prices and what a runtime must give it."`
}

// ModelSpec is the body of a model descriptor.
type ModelSpec struct {
	Provider        string   `json:"provider,omitempty" doc:"Who makes or serves it. For readers only."`
	RuntimeID       string   `json:"runtime_id,omitempty" doc:"The runtime that serves it. For readers only."`
	Selection       string   `json:"selection" default:"explicit" choices:"explicit,router_alias,dynamic,hidden" doc:"With any but explicit, the server picks the model, and need not list this name."`
	Observable      Support  `json:"observable,omitempty" doc:"Whether one can tell which model answered. For readers only."`
	ContextWindow   int      `json:"context_window,omitempty" check:"min=1" doc:"Tokens. A runtime's window for the model is checked against it."`
	MaxOutputTokens int      `json:"max_output_tokens,omitempty" check:"min=1" doc:"The longest answer, in tokens. For readers only."`
	ToolCalling     *bool    `json:"tool_calling,omitempty" doc:"With true, a runtime is checked for the model's support of tools."`
	Aliases         []string `json:"aliases,omitempty" doc:"Other names under which an agent may report this model."`
	Prices          *Prices  `json:"prices,omitempty" doc:"US dollars per million tokens, for agents that report no cost."`
	Notes           string   `json:"notes,omitempty" doc:"Free text for readers."`
}

// Prices holds US dollars per million tokens.
type Prices struct {
	Input       float64  `json:"input" check:"required,min=0" doc:"The price of input tokens that are not cached."`
	Output      float64  `json:"output" check:"required,min=0" doc:"Also the price of reasoning tokens."`
	CachedInput *float64 `json:"cached_input,omitempty" check:"min=0" doc:"Defaults to the input price."`
	CacheWrite  *float64 `json:"cache_write,omitempty" check:"min=0" doc:"Defaults to the input price."`
}

// Cost returns the price of the tokens in US dollars.
func (p *Prices) Cost(u agent.Usage) float64 {
	orInput := func(price *float64) float64 {
		if price == nil {
			return p.Input
		}
		return *price
	}
	return (float64(u.Input)*p.Input +
		float64(u.CacheRead)*orInput(p.CachedInput) +
		float64(u.CacheWrite)*orInput(p.CacheWrite) +
		float64(u.Completion())*p.Output) / 1e6
}
