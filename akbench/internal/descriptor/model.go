package descriptor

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
