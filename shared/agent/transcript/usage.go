package transcript

// Usage counts tokens. The counts are disjoint: each token is in exactly one,
// whatever the convention of the client or provider that reported it.
type Usage struct {
	Input      int64 `json:"input_tokens"` // neither read from a cache nor written to one
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_tokens"`
	Output     int64 `json:"output_tokens"` // without Reasoning
	Reasoning  int64 `json:"reasoning_output_tokens"`
}

// Prompt returns all the tokens that were sent to the model.
func (u Usage) Prompt() int64 { return u.Input + u.CacheRead + u.CacheWrite }

// Completion returns all the tokens that the model generated.
func (u Usage) Completion() int64 { return u.Output + u.Reasoning }

// Total returns the sum of the counts.
func (u Usage) Total() int64 { return u.Prompt() + u.Completion() }

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	return Usage{
		Input:      u.Input + v.Input,
		CacheRead:  u.CacheRead + v.CacheRead,
		CacheWrite: u.CacheWrite + v.CacheWrite,
		Output:     u.Output + v.Output,
		Reasoning:  u.Reasoning + v.Reasoning,
	}
}

// Sub returns the difference of u and v, count by count.
func (u Usage) Sub(v Usage) Usage {
	return u.Add(Usage{-v.Input, -v.CacheRead, -v.CacheWrite, -v.Output, -v.Reasoning})
}

// without returns what is left of u after v.
func (u Usage) without(v Usage) Usage {
	return Usage{
		Input:      max(0, u.Input-v.Input),
		CacheRead:  max(0, u.CacheRead-v.CacheRead),
		CacheWrite: max(0, u.CacheWrite-v.CacheWrite),
		Output:     max(0, u.Output-v.Output),
		Reasoning:  max(0, u.Reasoning-v.Reasoning),
	}
}

// A Charge is the tokens of one model call, with what else sets their price.
type Charge struct {
	// Model is empty if it is simply the run's.
	Model string
	Usage Usage
	// HourCacheWrite is the part of Usage.CacheWrite that is kept for an hour.
	HourCacheWrite int64
	// Summed marks the total of several calls, in which the length of each prompt is lost.
	Summed bool
}

// Sum adds up the tokens of the charges.
func Sum(charges []Charge) (total Usage) {
	for _, c := range charges {
		total = total.Add(c.Usage)
	}
	return total
}

// Disjoint returns the Usage for counts of which prompt includes the cached
// tokens, and completion the reasoning, as OpenAI's do.
func Disjoint(prompt, cacheRead, cacheWrite, completion, reasoning int64) Usage {
	return Usage{
		Input: max(0, prompt-cacheRead-cacheWrite), CacheRead: cacheRead, CacheWrite: cacheWrite,
		Output: max(0, completion-reasoning), Reasoning: reasoning,
	}
}
