package bind

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// ChooseRound makes the plan that of the experiment's latest stored round or, with again, that of a new one.
func (p *Plan) ChooseRound(ctx context.Context, store *history.Store, again bool) error {
	latest, err := store.Experiments.LatestRound(ctx, p.File.RoundUID(1))
	switch {
	case err != nil:
		return err
	case !again:
		p.File.Round = latest
	case latest == 0:
		return exitcode.New("unknown_experiment", "%s has not been run yet", p.File.UID()).
			WithHint("leave out --again for its first round")
	default:
		p.File.Round = latest + 1
		p.Previous, err = store.Experiments.Get(ctx, p.File.RoundUID(latest))
	}
	return err
}
