package record

import "github.com/rigkit-dev/rigkit/shared/agent/transcript"

// A Judgement is what a model made of one rubric.
type Judgement struct {
	// Judge names the agent and the model that were asked, and ObservedModel the model that answered.
	Judge         string `json:"judge"`
	ObservedModel string `json:"observed_model,omitempty"`
	// Decides is set if the verdict rests on these scores.
	Decides bool `json:"decides"`
	// Criteria is empty if the judge failed, and Error then says how.
	Criteria []CriterionScore `json:"criteria"`
	Error    string           `json:"error,omitempty"`

	// TokenUsage and Cost are the judge's own, over all its tries. They are no part of the agent's.
	TokenUsage *transcript.Usage `json:"token_usage"`
	Cost       Cost              `json:"cost"`
}

// A CriterionScore is 0, 0.5 or 1, with the judge's reason.
type CriterionScore struct {
	Name     string  `json:"name"`
	Score    float64 `json:"score"`
	Reason   string  `json:"reason"`
	Advisory bool    `json:"advisory,omitempty"`
}

// Add returns the sum of s and other.
func (s Spend) Add(other Spend) Spend {
	return Spend{Tokens: s.Tokens + other.Tokens, CostUSD: s.CostUSD + other.CostUSD}
}

// JudgesSpend returns what the judges are known to have spent on an evaluation, which may be nil.
func (e *Evaluation) JudgesSpend() (total Spend) {
	if e == nil {
		return total
	}
	for _, j := range e.Judgements {
		if j.TokenUsage != nil {
			total.Tokens += j.TokenUsage.Total()
		}
		if j.Cost.USD != nil {
			total.CostUSD += *j.Cost.USD
		}
	}
	return total
}

// Overhead is what a run spent that counts against a budget, but not against the agent.
func (r *Run) Overhead() Spend {
	return r.Discarded.Add(r.Evaluation.JudgesSpend()).Add(r.LateEvaluation.JudgesSpend())
}
