package dispatch

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// chooseSettings lays the options over the settings with which the experiment last ran.
func (d *Dispatcher) chooseSettings(ctx context.Context) error {
	var sofar history.Progress
	found, err := d.Store.Experiments.Has(ctx, d.uid)
	if found {
		sofar, err = d.Store.Experiments.Progress(ctx, d.uid)
	} else if previous := d.Plan.Previous; previous != nil {
		sofar.Budget = previous.Budget // which a new round has afresh
	}
	if err != nil {
		return err
	}
	d.settings = history.Settings{Unsandboxed: d.Unsandboxed, Budget: sofar.Budget}
	if d.MaxCost != nil {
		d.settings.MaxCost = *d.MaxCost
	}
	if d.MaxTokens != nil {
		d.settings.MaxTokens = *d.MaxTokens
	}
	return checkSettings(d.Plan, sofar, d.settings)
}

// checkSettings refuses a budget that could not be kept, and a change of
// confinement part-way through an experiment.
func checkSettings(plan *bind.Plan, sofar history.Progress, settings history.Settings) error {
	if sofar.Finished > 0 && sofar.Unsandboxed != settings.Unsandboxed {
		was, hint := "in the sandbox", "leave out --no-sandbox"
		if sofar.Unsandboxed {
			was, hint = "without the sandbox", "pass --no-sandbox"
		}
		return exitcode.New("experiment_changed", "the results of %s were made %s, and the rest must be too",
			plan.File.UID(), was).
			WithHint("%s, or raise the experiment's version to start afresh", hint)
	}
	for _, v := range plan.Variants {
		if why := plan.CostUnknown(v); settings.MaxCost > 0 && why != "" {
			return exitcode.New("cost_unknown", "--max-cost cannot be kept: %s", why).
				WithHint("name a model and give its descriptor prices, or use --max-tokens or --only")
		}
		if why := plan.TokensUnknown(v); settings.MaxTokens > 0 && why != "" {
			return exitcode.New("tokens_unknown", "--max-tokens cannot be kept: %s", why).
				WithHint("use a runtime, or limit the runs with --only")
		}
	}
	return nil
}
