package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func commitAll(t *testing.T, dir string) {
	t.Helper()
	for _, args := range [][]string{{"add", "-A"}, {"commit", "-qm", "all"}} {
		cmd := exec.Command("git", append([]string{"-C", dir}, args...)...)
		cmd.Env = append(os.Environ(), clitest.GitEnv()...)
		if log, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args[0], err, log)
		}
	}
}

// One session for each client starts a pack's command, in a repository below a home folder with personal sources.
func TestEachClientGetsACommandAPackAndPersonalRules(t *testing.T) {
	t.Parallel()
	agenttest.Each(t, func(t *testing.T, client agenttest.Client) {
		pack := newRepo(t, map[string]string{
			".agents/rules/company.md":       "ZZ_PACK\n",
			".agents/skills/zzpack/SKILL.md": "---\nname: zzpack\ndescription: ZZ_PACK_SKILL\n---\n",
			".agents/commands/zzship.md":     "---\ndescription: ZZ_ABOUT\n---\nZZ_COMMAND first=$1 all=$ARGUMENTS.\n",
		})
		commitAll(t, pack)
		home := t.TempDir()
		for name, text := range map[string]string{
			".agents/AGENTS.md":              "ZZ_MINE\n",
			".agentrig/guards.yml":           "deny: [{command: touch denied, reason: ZZ_GUARD}]\n",
			".agents/rules/tone.md":          "ZZ_TONE\n",
			".agents/rules/go.md":            "---\nglobs: \"**/*.go\"\n---\nZZ_SCOPED\n",
			".agents/skills/zzmine/SKILL.md": "---\nname: zzmine\ndescription: ZZ_MY_SKILL\n---\n",
		} {
			must.OK(t, appendTo(filepath.Join(home, name), text))
		}
		dir := filepath.Join(home, "project")
		must.OK(t, os.Rename(newRepo(t, map[string]string{".agentrig/config.yml": "targets: [all]\n"}), dir))
		mustRun(t, dir, "pack", "add", pack)
		global := agentrig(t, dir, "compile", "--global", "--targets", "all")
		global.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
		if log, err := global.CombinedOutput(); err != nil {
			t.Fatalf("compile --global: %v\n%s", err, log)
		}

		session := agenttest.Session{Dir: dir, Home: home, Prompt: "/zzship main origin"}
		text := "ZZ_COMMAND first=main all=main origin."
		switch client {
		case agenttest.Claude, agenttest.Copilot:
		case agenttest.Codex:
			session.Prompt, text = "$zzship main origin", "ZZ_COMMAND first=$1 all=$ARGUMENTS."
		case agenttest.Gemini:
			text = "ZZ_COMMAND first=$1 all=main origin."
		case agenttest.OpenCode:
			session.Prompt, session.Args = "", []string{"--command", "zzship", "main", "origin"}
			text = "ZZ_COMMAND first=main origin all=main origin." // its last number takes the rest
		}
		model := agenttest.NewServer(t, agenttest.Steps(agenttest.Shell("touch denied"), agenttest.Say("done")))
		if client == agenttest.Copilot {
			agenttest.RunCopilotInTerminal(t, model, session)
		} else {
			session.Path = []string{filepath.Dir(clitest.Binary(t, "agentrig"))}
			client.Run(t, model, session)
			checkCounts(t, "after the denied command", model.Last(t), map[string]int{"ZZ_GUARD": 1})
		}
		skills := []string{"ZZ_PACK_SKILL", "ZZ_MY_SKILL"}
		if client == agenttest.Codex {
			skills = []string{"zzpack/SKILL.md", "zzmine/SKILL.md"} // it lists skills by name and path
		}
		checkCounts(t, "at the start", model.First(t), map[string]int{
			text: 1, "ZZ_PACK\n": 1, "ZZ_MINE": 1, "ZZ_TONE": 1, "ZZ_SCOPED": 0,
			skills[0]: 1, skills[1]: 1, "`~/.agents/rules/go.md`": 1,
		})
	})
}
