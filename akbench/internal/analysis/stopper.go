package analysis

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/stats"
)

// Stopper halts an experiment at the first look that settles it. It decides
// from the history alone, so every process that runs the experiment decides alike.
type Stopper struct {
	store      *history.Store
	experiment *history.Experiment
	gate       Margins

	mu sync.Mutex
	// ahead holds the looks before the last that this process has not yet taken.
	ahead []stats.Look
}

// NewStopper returns the stopper of a stored experiment, which waits for the gate's margins as well as the file's.
func NewStopper(ctx context.Context, store *history.Store, uid string, gate Margins) (*Stopper, error) {
	e, err := store.Experiments.Get(ctx, uid)
	if err != nil {
		return nil, err
	}
	looks := looksOf(e)
	return &Stopper{store: store, experiment: e, gate: gate, ahead: looks[:max(0, len(looks)-1)]}, nil
}

// Start starts the experiment, and halts it again if its runs already settle it.
func (s *Stopper) Start(ctx context.Context, settings history.Settings) error {
	if err := s.store.Experiments.Start(ctx, s.experiment.UID, settings); err != nil {
		return err
	}
	return s.Check(ctx)
}

// Check takes the looks that have come due. Call it after each run is stored. Like
// the storing, it waits out an outage and goes on once ctx has ended.
func (s *Stopper) Check(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store.Persist(context.WithoutCancel(ctx), s.takeLooks)
}

func (s *Stopper) takeLooks(ctx context.Context) error {
	e := s.experiment
	if len(s.ahead) == 0 {
		return nil
	}
	if due, err := s.store.Cells.Tried(ctx, e.UID, s.ahead[0].Blocks*len(e.Variants)); err != nil || !due {
		return err
	}
	stop, err := newData(e).firstSettled(everyTry(ctx, s.store, e), s.gate, func(passed Stop) {
		s.ahead = slices.DeleteFunc(s.ahead, func(l stats.Look) bool { return l.Blocks*len(e.Variants) <= passed.Runs })
	})
	if err != nil || stop == nil {
		return err
	}
	return s.store.Experiments.Halt(ctx, e.UID, history.Stopped,
		fmt.Sprintf("after %d runs, %s", stop.Runs, stop.Reason()))
}

// firstSettled returns the first look that settles both the file's margins and the gate's, and reports those before it.
func (d *data) firstSettled(runs iter.Seq2[history.Summary, error], gate Margins, passed func(Stop)) (*Stop, error) {
	decision := d.experiment.Decision
	for stop, err := range d.interimLooks(runs) {
		if err != nil {
			return nil, err
		}
		if d.settles(&stop, marginsOf(decision, nil)) && (len(gate) == 0 || d.settles(&stop, marginsOf(decision, gate))) {
			return &stop, nil
		}
		passed(stop)
	}
	return nil, nil
}

// findStop returns the look that a stopped experiment is judged at: the last that settles it, since a gate
// may have kept it going past the first. There is none if regrading has opened the question again.
func findStop(ctx context.Context, store *history.Store, e *history.Experiment) (found *Stop, _ error) {
	if e.Status() != string(history.Stopped) {
		return nil, nil
	}
	d := newData(e)
	for stop, err := range d.interimLooks(everyTry(ctx, store, e)) {
		if err != nil {
			return nil, err
		}
		if d.settles(&stop, marginsOf(e.Decision, nil)) {
			found = &stop
		}
	}
	return found, nil
}
