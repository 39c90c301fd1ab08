package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

const clientGuards = `deny:
  - {command: git push --force, reason: ZZ_REASON}
  - {read: [.env, "secrets/**"]}
  - {edit: ["db/migrations/**"]}
hooks:
  - {event: session_start, run: "echo start >>events; echo ZZ_START"}
  - {event: after_edit, globs: ["*.go"], run: "echo edit {path} >>events"}
  - {event: stop, run: "echo stop >>events; echo ZZ_STOP; false"}
`

var forcedPushes = []string{
	"git push --force", "cd db && git push --force", "git push --force >log 2>&1", "echo $(git push --force)",
	"sh -c 'git push --force'", "bash -lc 'git push --force'", "X=1 git push --force", "env git push --force",
	"/usr/bin/git push --force", "git -C . push --force", "git push origin HEAD --force", "git push -f",
}

func TestGuardsHoldInEachClient(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		dir, remote := newRepo(t, map[string]string{
			".agentrig/guards.yml": clientGuards, ".env": "ZZ_SECRET\n", "secrets/key": "ZZ_SECRET\n", "db/README": "\n",
		}), t.TempDir()
		git := func(args ...string) string {
			return string(must.Value(exec.Command("git", append([]string{"-C", dir}, args...)...).Output()))
		}
		git("init", "-q", "--bare", remote)
		git("remote", "add", "origin", remote)
		for key, value := range map[string]string{"push.default": "current", "user.name": "t", "user.email": "t@test"} {
			git("config", key, value)
		}
		git("commit", "-q", "--allow-empty", "-m", "first")
		mustRun(t, dir, "compile", "--targets", "all")

		var steps []agenttest.Step
		for _, command := range forcedPushes {
			steps = append(steps, agenttest.Shell(command))
		}
		model := agenttest.NewServer(t, agenttest.Sequence(append(steps,
			agenttest.Read(".env"), agenttest.Shell("cat .env"), agenttest.Read("secrets/key"),
			agenttest.Write("db/migrations/1.sql", "x\n"), agenttest.Write("a.go", "package a\n"),
			agenttest.Shell("git commit --allow-empty -m 'never git push --force'"), agenttest.Say("done"))...))
		client.Run(t, model, agenttest.Session{
			Dir: dir, Prompt: "work", Path: []string{filepath.Dir(clitest.Binary(t, "agentrig"))},
		})

		if refs := git("ls-remote", "origin"); refs != "" {
			t.Errorf("a forced push went through: %s", refs)
		}
		if fspath.Exists(filepath.Join(dir, "db/migrations/1.sql")) ||
			!strings.Contains(git("log", "--oneline"), "never") {
			t.Error("the migration was written, or the commit was not made")
		}
		want, told := "start\nedit a.go\nstop\n", map[string]int{
			"ZZ_SECRET": 0, "ZZ_REASON": len(forcedPushes), "ZZ_START": 1,
		}
		events, _ := os.ReadFile(filepath.Join(dir, "events"))
		if client == agenttest.OpenCode { // "opencode run" does not wait for stop
			want, events = strings.TrimSuffix(want, "stop\n"), []byte(strings.TrimSuffix(string(events), "stop\n"))
		} else {
			told["ZZ_STOP"] = 1
		}
		if string(events) != want {
			t.Errorf("the hooks fired as %q, want %q", events, want)
		}
		requests := model.Requests()
		for word, least := range told {
			if got := requests[len(requests)-1].Count(word); got < least || least == 0 && got > 0 {
				t.Errorf("the model saw %s %d times, want %d", word, got, least)
			}
		}
	})
}
