package history

import (
	"context"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// previous is what a user may write for the round or version before another.
const previous = "previous"

// LatestRound returns the highest stored round of id@version, or 0.
func (s *Experiments) LatestRound(ctx context.Context, uid string) (latest int, _ error) {
	uids, err := s.newestFirst(ctx)
	for _, stored := range uids {
		if stored == uid {
			latest = max(latest, 1)
		} else if number, ok := strings.CutPrefix(stored, uid+"#"); ok {
			round, _ := strconv.Atoi(number) // anything else is a version of its own
			latest = max(latest, round)
		}
	}
	return latest, err
}

// Earlier returns the experiment that ref names. For "previous", that is the round or version stored before uid.
func (s *Experiments) Earlier(ctx context.Context, uid, ref string) (*Experiment, error) {
	if ref != previous {
		return s.Get(ctx, ref)
	}
	uids, err := s.newestFirst(ctx)
	if err != nil {
		return nil, err
	}
	id, _, _ := strings.Cut(uid, "@")
	passed := false
	for _, other := range uids {
		if passed && strings.HasPrefix(other, id+"@") {
			return s.Get(ctx, other)
		}
		passed = passed || other == uid
	}
	return nil, exitcode.New("unknown_experiment", "no round or version of %s came before %s", id, uid).
		WithHint(`start a new round with "akbench experiment run %s --store --again"`, id)
}
