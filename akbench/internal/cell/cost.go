package cell

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/agents"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
)

// isRequested reports whether the name that the run was given may stand for that model.
func (a *try) isRequested(model string) bool {
	asked := a.run.RequestedModel
	declared := a.Registry.Model(asked)
	return model == "" || driver.Selects(asked, model) || declared == nil && a.agent.IsDeployment(asked) ||
		declared != nil && (declared.Selection != "explicit" || slices.Contains(declared.Aliases, model) ||
			driver.SameModel(declared.ID, model))
}

// fallback says how another model than the requested one came to answer, or returns "".
func (a *try) fallback(result agents.Result) string {
	switch {
	case result.Meter != nil:
		return result.Meter.Fallback
	case a.run.Control || a.isRequested(result.Model):
		return ""
	default:
		return fmt.Sprintf("the agent went over from %s to %s", a.run.RequestedModel, result.Model)
	}
}

func (a *try) cost(result agents.Result) record.Cost {
	switch {
	case result.Meter != nil && result.Meter.Billed:
		return record.Cost{USD: result.Meter.CostUSD, Source: record.CostFromRuntime}
	case result.Meter != nil && result.Meter.CostUSD != nil:
		return record.Cost{USD: result.Meter.CostUSD, Source: record.CostFromPrices}
	case result.CostUSD != nil:
		return record.Cost{USD: result.CostUSD, Source: record.CostFromAgent}
	case result.Meter != nil:
		return record.Cost{Reason: result.Meter.Unpriced}
	}
	cost := a.costFromPrices(result.Result)
	if cost.USD == nil && a.run.Control {
		return record.Cost{USD: new(0.0), Source: record.CostNoModel}
	}
	return cost
}

// costFromPrices prices the agent's own counts, each as the model that spent them.
func (a *try) costFromPrices(result transcript.Result) record.Cost {
	if result.Usage == nil {
		return record.Cost{Reason: "the agent reported neither a cost nor its tokens"}
	}
	if result.Model == "" && a.run.RequestedModel == "" {
		return record.Cost{Reason: "the agent reported neither a cost nor its model"}
	}
	charges := slices.DeleteFunc(slices.Clone(result.Charges), func(c transcript.Charge) bool { return c.Usage.Total() == 0 })
	if len(charges) == 0 {
		charges = []transcript.Charge{{Usage: *result.Usage, Summed: true}}
	}
	var total float64
	for _, charge := range charges {
		// A client counts under the name that it asked for, and only the answers say which model is deployed there.
		if a.agent.IsDeployment(charge.Model) && !a.Registry.HasPrices(charge.Model) &&
			(len(charges) == 1 || charge.Model == a.run.RequestedModel) {
			charge.Model = ""
		}
		var otherName string
		if charge.Model = cmp.Or(charge.Model, result.Model); a.isRequested(charge.Model) {
			otherName = a.run.RequestedModel
		}
		usd, err := a.Registry.Cost(charge, otherName)
		if err != nil {
			return record.Cost{Reason: "the agent reported no cost, and " + err.Error()}
		}
		total += usd
	}
	return record.Cost{USD: &total, Source: record.CostFromPrices}
}
