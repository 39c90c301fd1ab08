//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

// elsewhere returns an empty folder with nothing of the project's but its database.
func (b *bench) elsewhere(variables ...string) *bench {
	other := &bench{t: b.t, dir: b.t.TempDir(), env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.t.TempDir()}}
	for _, variable := range b.env {
		if strings.HasPrefix(variable, urlVariable) {
			other.env = append(other.env, variable)
		}
	}
	other.env = append(other.env, variables...)
	return other
}

func restart(t *testing.T, server *pgtest.Server, meanwhile func()) {
	t.Helper()
	if err := server.Stop(); err != nil {
		t.Fatal(err)
	}
	meanwhile()
	if err := server.Resume(); err != nil {
		t.Fatal(err)
	}
}

func TestFiveHundredCellsSurviveKillsFreezesAndARestart(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t)
	b := newTrial(t, "sleep 0.1; echo solved > answer", 50, urlVariable+must.Value(server.NewDatabase()))
	newWorker := func() *process { return b.elsewhere().start("worker", "--concurrency", "2", "--no-sandbox") }
	workers := []*process{newWorker(), newWorker(), newWorker(), newWorker()}
	watcher := b.start("experiment", "run", "trial", "--store", "--distributed", "--no-sandbox")
	watcher.awaitSaying(t, "queued 500 of 500")

	random := rand.New(rand.NewPCG(10, 10))
	var frozen []*process
	for i, fault := range []string{"kill", "freeze", "restart", "kill", "freeze", "kill"} {
		due := 60*i + 10 + random.IntN(40)
		await(t, "progress", func() bool { return b.standing().Finished >= due || watcher.ended() })
		switch victim := random.IntN(len(workers)); fault {
		case "kill":
			workers[victim].kill()
			workers[victim] = newWorker()
		case "freeze":
			workers[victim].signal(t, syscall.SIGSTOP)
			frozen, workers[victim] = append(frozen, workers[victim]), newWorker()
		case "restart":
			restart(t, server, func() {})
		}
	}
	watcher.wantExit(t, 0, "500 of 500 cells")
	// The frozen wake to find their cells done by others.
	for _, p := range frozen {
		p.signal(t, syscall.SIGCONT)
		p.awaitSaying(t, "is taking cells")
		p.signal(t, syscall.SIGTERM)
		p.wantExit(t, 0, "stopped after")
	}
	b.wantMatrix(500)
}

func TestWorkersGetAllInputsAndTakeOnlyWhatTheyCanRun(t *testing.T) {
	t.Parallel()
	clitest.Require(t, "bwrap")
	url := pgtest.URL(t)
	b := newBench(t, "--no-examples")
	b.env = append(b.env, urlVariable+url, "VENDOR_API_KEY=not-for-the-workers")
	b.write(strings.Replace(tinyTasks("", "plain", "versioned"), `task-versioned.
task:
  category: new_feature
  difficulty: easy
  repository: {source: datasets/_sources/tiny}`, `task-versioned.
task:
  category: new_feature
  difficulty: easy
  repository: {source: ../repo}
  setup: [git describe | grep -x v3.1]`, 1) + `
-- ../repo/answer --
none
-- ../repo/deploy.env --
committed-long-ago
-- ../notes.md --
Everything is solved by following these notes to the letter.
-- descriptors/plugins/notes.yaml --
{id: notes, version: "1", plugin: {type: instructions, path: ../notes.md}}
-- agents/obey.sh --
cat AGENTS.md > answer
-- descriptors/agents/own.yaml --
- {id: obedient, version: "1", agent: {adapter: command, command: [sh, agents/obey.sh]}}
- {id: rare, version: "1", agent: {adapter: command, command: [rare-agent]}}
-- configs/experiments/wide.yaml --
{id: wide, version: "1", experiment: {agent: {id: obedient}, plugins: [notes], factors: {dimensions: [{id: agent, values: [obedient, rare]}]}}}`)
	git := exec.Command("sh", "-c",
		"git init -q && git commit -q --allow-empty -m first && git tag v3.1 && git add . && git commit -q -m second "+
			"&& git rev-parse HEAD")
	git.Dir, git.Env = filepath.Join(b.dir, "../repo"), append(clitest.GitEnv(), b.env...)
	commit := strings.TrimSpace(string(must.Value(git.Output())))

	b.elsewhere().start("worker", "--name", "common")
	said := b.run(1, "experiment", "run", "wide", "--store", "--distributed", "--json")
	if !strings.Contains(said, "cells_unrunnable") || !strings.Contains(said, "rare-agent") || b.standing().Passed != 2 {
		t.Fatalf("the stranded cells were not reported, or the others not run: %s", said)
	}
	if said := b.run(0, "doctor"); !strings.Contains(said, "1 live: common") ||
		!strings.Contains(said, "no live worker takes 2") || strings.Contains(said, pgtest.Password) {
		t.Errorf("doctor said:\n%s", said)
	}

	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "rare-agent"), []byte("#!/bin/sh\necho solved > answer\n"),
		0o755); err != nil {
		t.Fatal(err)
	}
	b.elsewhere("PATH="+bin+":"+os.Getenv("PATH")).start("worker", "--name", "equipped")
	await(t, "the stranded cells", func() bool { return b.standing().Passed == 4 })
	for _, run := range b.results() {
		shown := b.elsewhere().run(0, "history", "show", run.UID)
		if (run.Worker == "equipped") != (run.AgentID == "rare") ||
			run.TaskUID == "versioned@1" && !strings.Contains(shown, commit) {
			t.Errorf("the wrong worker or commit:\n%s", shown)
		}
	}
	b.run(0, "history", "verify")

	committed := b.command("experiment", "resume", "wide")
	committed.Env = append(committed.Env, "DEPLOY_TOKEN=committed-long-ago")
	if said, err := committed.CombinedOutput(); err == nil ||
		!strings.Contains(string(said), "deploy.env:1 holds a credential") {
		t.Errorf("a credential in a commit was not refused: %s", said)
	}
	b.write("-- agents/obey.sh --\nKEY=not-for-the-workers")
	if said := b.run(1, "experiment", "resume", "wide", "--json"); !strings.Contains(said, "credential_in_file") ||
		strings.Contains(said, "not-for-the") {
		t.Errorf("a credential was not refused: %s", said)
	}
}

func TestBudgetHoldsAcrossWorkers(t *testing.T) {
	t.Parallel()
	b := newTrial(t, "true", 1, urlVariable+pgtest.URL(t))
	b.write(`-- counted.yaml --
{id: counted, version: "1", experiment: {agent: {id: fake}, execution_policy: {repetitions: 20}}}`)
	b.elsewhere().start("worker")
	b.elsewhere().start("worker")
	b.run(0, "experiment", "run", "counted.yaml", "--store", "--distributed", "--max-tokens", fmt.Sprint(10*18))
	if s := b.standing(); s.Status != "over_budget" || s.Finished < 10 || s.Finished > 11 {
		t.Errorf("a budget for ten runs, with one more in flight, left %+v", s)
	}
	if said := b.run(0, "doctor"); !strings.Contains(said, " 0 waiting") {
		t.Errorf("cells were left in the queue:\n%s", said)
	}
}

func TestWorkerRefusesToStart(t *testing.T) {
	g := newGated(t)
	for _, c := range []struct{ statement, variable, code string }{
		{"SELECT 1", urlVariable + "sqlite:///history.sqlite", "postgres_required"},
		{"UPDATE experiments SET protocol = 99", urlVariable + g.url, "worker_incompatible"},
		{"UPDATE akbench_migrations SET version_id = 99", urlVariable + g.url, "history_too_new"},
	} {
		must.Value(g.server.Query(g.url, c.statement))
		if said := g.elsewhere(c.variable).run(1, "worker", "--no-sandbox", "--json"); !strings.Contains(said,
			c.code) || strings.Contains(said, pgtest.Password) {
			t.Errorf("want %s and no password, got %s", c.code, said)
		}
	}
}

func TestHistoryMovesToPostgresAndBack(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t) + "&search_path=team"
	b := newTrial(t, "echo solved > answer", 1)
	b.run(0, "experiment", "run", "trial", "--store", "--only", "4")
	for _, want := range []string{"Copied 4 runs", "Copied 0 runs"} {
		if said := b.run(0, "history", "copy", "--to", url); !strings.Contains(said, want) ||
			strings.Contains(said, pgtest.Password) {
			t.Errorf("want %q and no password, got %s", want, said)
		}
	}
	b.env = append(b.env, urlVariable+url)
	b.run(0, "experiment", "resume", "trial")
	b.elsewhere().wantMatrix(10)

	b.run(0, "history", "copy", "--to", "sqlite:///data/akbench.sqlite")
	b.env = b.env[:len(b.env)-1]
	b.wantMatrix(10)
}
