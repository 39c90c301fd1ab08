// Seed adds an experiment of made-up runs, made-up@1, to the SQLite history of
// the project in the current folder. The benchmarks use it.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"math/rand/v2"

	"golang.org/x/sync/errgroup"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
)

func main() {
	runs := flag.Int("runs", 10_000, "the number of runs: a multiple of 20, for 4 variants and 5 repetitions")
	flag.Parse()
	if err := seed(context.Background(), *runs); err != nil {
		log.Fatal(err)
	}
}

func seed(ctx context.Context, runs int) error {
	options := history.Options{URL: "data/akbench.sqlite", ArtifactsDir: "data/artifacts", Volatile: true}
	store, err := history.Open(ctx, options)
	if err != nil {
		return err
	}
	h := historytest.History{Store: store, ArtifactsDir: options.ArtifactsDir}
	e, cells := historytest.Plan("made-up@1", runs/20, 5, "a", "b", "c", "d")
	if err := h.Experiments.Register(ctx, e, cells); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(4)
	for _, cell := range cells {
		group.Go(func() error {
			_, err := h.Finish(ctx, e.UID, cell.Position, func(r *historytest.Run) {
				random := rand.New(rand.NewPCG(1, uint64(cell.Position)))
				r.Timings.AgentSeconds *= random.Float64()
				*r.Observations.Cost.USD *= random.Float64()
				if random.IntN(5) < 2 {
					historytest.Fail(r)
				}
			})
			return err
		})
	}
	return errors.Join(group.Wait(), store.Close())
}
