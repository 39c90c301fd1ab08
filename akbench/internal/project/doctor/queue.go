package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/dispatch/queue"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
)

func checkQueue(ctx context.Context, store *history.Store) []Check {
	q, err := queue.Open(store)
	if err != nil {
		return []Check{bad("queue", Fail, err)}
	}
	workers, workersErr := q.Workers(ctx)
	depth, depthErr := q.Depth(ctx, "")
	if err := errors.Join(workersErr, depthErr); err != nil {
		return []Check{bad("queue", Fail, err)}
	}
	cells := good("queue", "%d waiting, %d running", depth.TotalWaiting(), depth.Running)
	if stranded := depth.Stranded(workers); stranded > 0 {
		cells.Status, cells.Hint = Warning, `start an "akbench worker" that can run them; "akbench experiment resume" says what they need`
		cells.Detail += fmt.Sprintf("; no live worker takes %d of them", stranded)
	}
	if len(workers) == 0 {
		return []Check{{Name: "workers", Status: Info, Detail: "none is live"}, cells}
	}
	const shown = 8
	var names []string
	for _, w := range workers[:min(shown, len(workers))] {
		names = append(names, fmt.Sprintf("%s (%s, %d at a time)", w.Name, w.Version, w.Concurrency))
	}
	if len(workers) > shown {
		names = append(names, "and more")
	}
	return []Check{good("workers", "%d live: %s", len(workers), strings.Join(names, ", ")), cells}
}
