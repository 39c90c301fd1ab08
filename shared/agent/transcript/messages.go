package transcript

import "cmp"

// MessagesUsage is a token count as the Messages API gives it.
type MessagesUsage struct {
	messagesTokens
	Details struct {
		Thinking int64 `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
	// Iterations lists each pass of a model, if there were several. The counts
	// above leave out those that compacted the conversation or gave advice.
	Iterations []struct {
		messagesTokens
		Model string `json:"model"`
	} `json:"iterations"`
}

type messagesTokens struct {
	Input         int64 `json:"input_tokens"`
	CacheRead     int64 `json:"cache_read_input_tokens"`
	CacheWrite    int64 `json:"cache_creation_input_tokens"`
	Output        int64 `json:"output_tokens"`
	CacheCreation struct {
		Hour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

func (t messagesTokens) charge(model string, thinking int64) Charge {
	return Charge{
		Model:          model,
		Usage:          Disjoint(t.Input+t.CacheRead+t.CacheWrite, t.CacheRead, t.CacheWrite, t.Output, thinking),
		HourCacheWrite: min(t.CacheCreation.Hour, t.CacheWrite),
	}
}

// Charges returns all that is billed for a reply of that model.
func (u MessagesUsage) Charges(model string) []Charge {
	if len(u.Iterations) == 0 {
		return []Charge{u.charge(model, u.Details.Thinking)}
	}
	var charges []Charge
	thinking := u.Details.Thinking // given only for the whole reply
	for _, pass := range u.Iterations {
		share := min(thinking, pass.Output)
		charges, thinking = append(charges, pass.charge(cmp.Or(pass.Model, model), share)), thinking-share
	}
	return charges
}
