//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

// gated is an experiment of one cell, whose runs each wait for their worker's gate to open.
type gated struct {
	*bench
	server *pgtest.Server
	url    string
}

func newGated(t *testing.T) gated {
	t.Parallel()
	server := pgtest.New(t)
	script := `touch "$PAUSE.reached"; until [ -e "$PAUSE" ]; do sleep 0.05; done; echo solved > answer`
	url := must.Value(server.NewDatabase())
	b := newTrial(t, script, 1, urlVariable+url)
	b.write(`-- configs/experiments/one.yaml --
{id: one, version: "1", experiment: {agent: {id: script}, dataset: {filters: {task_ids: [t1]}}}}`)
	b.run(0, "experiment", "run", "one", "--store", "--distributed", "--detach", "--no-sandbox")
	return gated{b, server, url}
}

type gatedWorker struct {
	*process
	dir string
}

func (g gated) worker(name string, variables ...string) gatedWorker {
	other := g.elsewhere(variables...)
	other.env = append(other.env, "PAUSE="+filepath.Join(other.dir, "gate"))
	w := gatedWorker{other.start("worker", "--no-sandbox", "--name", name), other.dir}
	w.awaitSaying(g.t, "is taking cells")
	return w
}

func (w gatedWorker) has(pattern string) bool {
	return len(must.Value(filepath.Glob(filepath.Join(w.dir, pattern)))) > 0
}
func (w gatedWorker) running() bool { return w.has("gate.reached") }
func (w gatedWorker) open()         { must.Value(os.Create(filepath.Join(w.dir, "gate"))).Close() }

func (g gated) wantResultFrom(name string) {
	g.t.Helper()
	await(g.t, "the result", func() bool { return g.standing().Finished == 1 })
	for _, run := range g.results() {
		if run.Worker != name || !run.Passed() {
			g.t.Errorf("the result is %+v, want a pass from %s", run, name)
		}
	}
	g.run(0, "history", "verify")
}

func TestFrozenWorkersCellRunsElsewhereAndItsResultIsRefused(t *testing.T) {
	g := newGated(t)
	first := g.worker("first")
	await(t, "the run", first.running)
	first.signal(t, syscall.SIGSTOP)
	first.open()
	second := g.worker("second")
	await(t, "the second run", second.running)

	first.signal(t, syscall.SIGCONT)
	first.awaitSaying(t, "too late")
	second.open()
	g.wantResultFrom("second")
}

func TestOutageCostsNoResultAndNoLease(t *testing.T) {
	g := newGated(t)
	holder := g.worker("holder")
	await(t, "the run", holder.running)
	rival := g.worker("rival")
	rival.open()
	restart(t, g.server, func() {
		holder.open()
		holder.awaitSaying(t, "waiting for the database")
		time.Sleep(history.LeaseTerm + time.Second)
		holder.signal(t, syscall.SIGSTOP) // so that the rival is back first
	})
	await(t, "the rival", func() bool { return strings.Contains(g.run(0, "doctor"), "1 live: rival") })
	time.Sleep(2500 * time.Millisecond) // it has had its turn to sweep
	holder.signal(t, syscall.SIGCONT)
	g.wantResultFrom("holder")
}

func TestWorkerSignalsAndCancel(t *testing.T) {
	g := newGated(t)
	hasty := g.worker("hasty")
	await(t, "the run", hasty.running)
	hasty.signal(t, syscall.SIGTERM)
	hasty.awaitSaying(t, "finishing the runs in flight")
	hasty.signal(t, syscall.SIGTERM)
	hasty.wantExit(t, 0, "handing back")

	patient := g.worker("patient")
	await(t, "the run that was handed back", patient.running)
	watcher := g.start("experiment", "resume", "one")
	watcher.awaitSaying(t, "queued")
	watcher.signal(t, syscall.SIGINT)
	watcher.wantExit(t, 130, "the workers go on")

	g.run(0, "experiment", "cancel", "one")
	patient.awaitSaying(t, "cancelled")
	if err := os.Remove(filepath.Join(patient.dir, "gate.reached")); err != nil {
		t.Fatal(err)
	}
	watcher = g.start("experiment", "resume", "one")
	await(t, "the resumed run", patient.running)
	patient.signal(t, syscall.SIGTERM)
	patient.awaitSaying(t, "finishing the runs in flight")
	patient.open()
	patient.wantExit(t, 0, "stopped after 2 runs")
	watcher.wantExit(t, 0, "1 of 1 cells")
	g.wantResultFrom("patient")
}
