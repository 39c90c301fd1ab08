//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

const (
	waitSeconds   = 3
	runsPerWorker = 10
)

// fleet times akbench's workers on a PostgreSQL with its default settings.
type fleet struct {
	*lab
	binary string
	server *pgtest.Server
	// url is the database of the measurement in hand.
	url string
}

func benchWorkers(l *lab) (err error) {
	f := &fleet{lab: l}
	if f.binary, err = l.build("akbench"); err != nil {
		return err
	}
	if f.server, err = pgtest.Start(); err != nil {
		return err
	}
	return errors.Join(f.scaling(), f.databaseWork(), f.queueing(), f.server.Close())
}

// prepare returns the call that runs a new experiment on a new database.
func (f *fleet) prepare(name, script string, tasks, repetitions int) (run command, err error) {
	if f.url, err = f.server.NewDatabase(); err != nil {
		return run, err
	}
	p, err := f.newProject(f.binary, name, tasks)
	run, create := p.call("experiment", "run", name, "--store", "--distributed"), p.call("init", "--no-examples")
	run.env, create.env = f.workerEnv(), f.workerEnv()
	return run, errors.Join(err, p.addExperiment(name, script, repetitions), prints(create, ""))
}

func (f *fleet) workerEnv() []string { return f.env("AKBENCH__DATABASE__URL=" + f.url) }

// withWorkers calls work while n workers, each in an empty folder, are live.
func (f *fleet) withWorkers(n int, work func() error) error {
	for range n {
		dir, err := os.MkdirTemp(f.dir, "worker-")
		if err != nil {
			return err
		}
		worker := exec.Command(f.binary, "worker")
		worker.Dir, worker.Env = dir, f.workerEnv()
		if err := worker.Start(); err != nil {
			return err
		}
		defer worker.Wait()         //nolint:errcheck // it is killed
		defer worker.Process.Kill() //nolint:errcheck // it may have ended
	}
	if err := f.awaitCount(`workers`, n); err != nil {
		return err
	}
	return work()
}

func (f *fleet) awaitCount(rows string, want int) error {
	var got float64
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if err := f.query(`SELECT COUNT(*) FROM `+rows, &got); err != nil || int(got) == want {
			return err
		}
	}
	return fmt.Errorf("there are %g %s, not %d", got, rows, want)
}

func (f *fleet) query(query string, results ...any) error {
	row, err := f.server.Query(f.url, query)
	if err == nil {
		_, err = fmt.Sscan(strings.ReplaceAll(row, "|", " "), results...)
	}
	return err
}

// scaling measures throughput from the first run's start to the last one's end.
func (f *fleet) scaling() error {
	var alone float64
	for _, n := range []int{1, 8, 32} {
		run, err := f.prepare(fmt.Sprint("scale-", n), fmt.Sprintf("sleep %d; %s", waitSeconds, trialScript),
			runsPerWorker, n)
		if err != nil {
			return err
		}
		var perSecond float64
		if err := f.withWorkers(n, func() error { return prints(run, "") }); err != nil {
			return err
		}
		if err := f.query(
			`SELECT COUNT(*) FILTER (WHERE verdict = 'passed') * 1000.0 / (MAX(finished_at) - MIN(started_at)) FROM runs`, &perSecond); err != nil {
			return err
		}
		if n == 1 {
			alone = perSecond
			continue
		}
		share := perSecond / (alone * float64(n))
		f.target(fmt.Sprintf("%d workers, sandboxed runs of %d s", n, waitSeconds),
			figure{text: fmt.Sprintf("%.2f runs/s", perSecond)}, figure{text: fmt.Sprintf("%.3f runs/s on one", alone)},
			fmt.Sprintf("%.0f%% of linear", 100*share), "at least 90%", share >= 0.9)
	}
	return nil
}

// databaseWork measures what a run costs the database, and what a worker costs it between results.
func (f *fleet) databaseWork() error {
	const runs, workers, seconds = 400, 8, 10
	quick, err := f.prepare("quick", trialScript, 10, runs/10)
	if err != nil {
		return err
	}
	err = f.withWorkers(2, func() error {
		return f.noteWork("database, each run", runs, func() error { return prints(quick, "") })
	})
	if err != nil {
		return err
	}
	slow, err := f.prepare("slow", "sleep 55", 1, workers)
	slow.args = append(slow.args, "--detach")
	if err := errors.Join(err, prints(slow, "")); err != nil {
		return err
	}
	return f.withWorkers(workers, func() error {
		err := f.awaitCount(`cells WHERE worker_id IS NOT NULL`, workers)
		time.Sleep(10 * time.Second) // by when they sweep too
		return errors.Join(err, f.noteWork("database, each second of a busy worker", workers*seconds, func() error {
			time.Sleep(seconds*time.Second - statsDelay)
			return nil
		}))
	})
}

// statsDelay is how long PostgreSQL's sessions may take to publish their counts.
const statsDelay = 1500 * time.Millisecond

func (f *fleet) noteWork(what string, units float64, work func() error) error {
	const counters = `SELECT xact_commit + xact_rollback, active_time, pg_current_wal_lsn() - '0/0', pg_database_size(datid)
		FROM pg_stat_database WHERE datname = current_database()`
	var before, after [4]float64
	if err := errors.Join(f.query(counters, &before[0], &before[1], &before[2], &before[3]), work()); err != nil {
		return err
	}
	time.Sleep(statsDelay)
	err := f.query(counters, &after[0], &after[1], &after[2], &after[3])
	each := func(i int) float64 { return (after[i] - before[i]) / units }
	f.note(what, figure{text: fmt.Sprintf("%.1f transactions", each(0))},
		fmt.Sprintf("%.1f ms active, %.1f kB of WAL, %.1f kB kept", each(1), each(2)/1000, each(3)/1000))
	return err
}

func (f *fleet) queueing() error {
	run, err := f.prepare("many", "true", 1000, 100)
	if err != nil {
		return err
	}
	run.args = append(run.args, "--detach")
	began := time.Now()
	peak, err := run.peakMemory()
	took := time.Since(began)
	if err := errors.Join(err, f.awaitCount(`river_job`, 100_000)); err != nil {
		return err
	}
	f.target("queueing 100,000 cells of 1,000 tasks", duration(took), figure{}, "", "under 20 s", took < 20*time.Second)
	f.note("queueing 100,000 cells, peak memory", memory(peak), "")
	return nil
}
