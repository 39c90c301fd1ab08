package mine

import (
	"context"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// The repository's other suites reject no candidate. They are run to tell the user which of them guard nothing,
// and once in a search is enough for that.

// isFirstTry reports whether no task of the search has run the suite yet, and takes it that one now does.
func (m *Miner) isFirstTry(suite toolchain.Suite) bool {
	_, tried := m.triedSuites.LoadOrStore(suite.String(), true)
	return !tried
}

// tryOtherSuites is for a task whose setup, unlike that of its proof, installs for them too. Only one such task
// is prepared.
func (m *Miner) tryOtherSuites(ctx context.Context, t *task.Task) ([]string, error) {
	if m.preparedOthers.Swap(true) {
		return nil, nil
	}
	start, err := m.store.Prepare(ctx, t, false)
	if err != nil {
		return []string{"the other suites were not tried: " + err.Error()}, ctx.Err()
	}
	return grade.New(m.Sandbox, m.Registry).UnguardedAmong(ctx, start, grade.Options{Timeout: m.Timeout}, m.isFirstTry)
}
