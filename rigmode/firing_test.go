package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/rigmode/internal/check"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
)

// agrees checks that the client and rigmode's check both say what is wanted about the hook firing.
func (u *user) agrees(c agenttest.Client, s agenttest.Session, fires bool) {
	u.t.Helper()
	process := u.process(u.binary(), "check", "--json")
	process.Dir, process.Env = filepath.Join(u.repo, s.Dir), append(process.Env, s.Env...)
	printed, _ := process.Output() // some obstacles are errors
	var report check.Report
	if err := json.Unmarshal(printed, &report); err != nil {
		u.t.Fatal(err)
	}
	predicted := false
	for _, a := range report.Agents {
		predicted = predicted || a.Name == string(c) && a.Fires
	}
	if predicted != fires || !fires && len(report.Findings) == 0 {
		u.t.Errorf("check says that it fires: %v, want %v\n%s", predicted, fires, printed)
	}
	s.Prompt, s.Untrusted = reviewPrompt.Prompt, true
	if copies := u.ask(c, s).Count(reviewText); copies > 1 || (copies == 1) != fires {
		u.t.Errorf("the mode arrived %d times, want the hook to fire: %v", copies, fires)
	}
}

func TestCheckAgreesWithTheClients(t *testing.T) {
	t.Parallel()
	geminiTrusted := []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}
	for _, test := range []struct {
		name, install string
		client        agenttest.Client
		file, content string // under the folder of home and repo; REPO is the repository
		session       agenttest.Session
		fires         bool
	}{
		{
			"hooks off", "claude-code", agenttest.Claude, "my repo/.claude/settings.local.json",
			`{"disableAllHooks": true}`, agenttest.Session{}, false,
		},
		{
			"comment", "claude-code", agenttest.Claude, "my home/.claude/settings.json", "// mine\n{}",
			agenttest.Session{}, false,
		},
		{"BOM", "claude-code", agenttest.Claude, "my home/.claude/settings.json", "\uFEFF{}", agenttest.Session{}, true},
		{"subfolder", "claude-code --project", agenttest.Claude, "my repo/sub/a", "", agenttest.Session{
			Dir: "sub",
		}, false},
		{"untrusted", "copilot --project", agenttest.Copilot, "my repo/a", "", agenttest.Session{}, false},
		{"allowed", "copilot --project", agenttest.Copilot, "my repo/a", "", agenttest.Session{
			Env: []string{"GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true"},
		}, true},
		{
			"trusted", "copilot --project", agenttest.Copilot, "my home/.copilot/config.json",
			`{"trustedFolders": ["REPO/.."]}`, agenttest.Session{}, true,
		},
		{
			"hooks off", "copilot", agenttest.Copilot, "my repo/.claude/settings.json", `{"disableAllHooks": true}`,
			agenttest.Session{Env: []string{"COPILOT_ALLOW_ALL=true"}}, false,
		},
		{
			"untrusted switch", "copilot", agenttest.Copilot, "my repo/.claude/settings.json",
			`{"disableAllHooks": true}`, agenttest.Session{}, true,
		},
		{
			"hook off", "gemini", agenttest.Gemini, "my home/.gemini/settings.json",
			`{"hooksConfig": {"disabled": ["rigmode-user"]}}`, agenttest.Session{Env: geminiTrusted}, false,
		},
		{
			"trusted", "gemini --project", agenttest.Gemini, "my home/.gemini/trustedFolders.json",
			`{"REPO": "TRUST_FOLDER"}`, agenttest.Session{}, true,
		},
	} {
		t.Run(string(test.client)+" "+test.name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			content := strings.NewReplacer("REPO/..", filepath.Dir(u.repo), "REPO", u.repo).Replace(test.content)
			u.write(filepath.Join(u.repo, "..", test.file), content)
			u.rigmode(strings.Fields("hook install " + test.install)...)
			u.agrees(test.client, test.session, test.fires)
		})
	}
}

func TestCodexTrust(t *testing.T) {
	t.Parallel()
	agenttest.Codex.Require(t)
	u, session := newUser(t), agenttest.Session{}
	config := fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n", u.repo)
	trust := func(records ...string) { u.write(u.home+"/.codex/config.toml", config+strings.Join(records, "")) }
	u.write(u.home+"/.codex/hooks.json",
		`{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "true"}]}]}}`)
	u.rigmode("hook", "install", "codex")
	u.rigmode("hook", "install", "codex", "--project")
	trust()
	u.agrees(agenttest.Codex, session, false)

	records := u.codexTrustRecords()
	users, projects := records[1], records[2]
	for _, trusted := range [][]string{{users}, {projects}, {users, projects}, {users + "enabled = false\n", projects}} {
		trust(trusted...)
		u.agrees(agenttest.Codex, session, true)
	}
	if logged := len(u.attaches()); logged != 4 {
		t.Errorf("%d attaches are logged for 4 prompts", logged)
	}

	u.command("git", "add", ".")
	u.command("git", "commit", "-qm", "Add the hook")
	u.command("git", "worktree", "add", "../linked")
	trust(projects)
	u.agrees(agenttest.Codex, agenttest.Session{Dir: "../linked"}, true)

	trust(users)
	u.command("sed", "-i", `s/"timeout":5/"timeout":6/`, u.home+"/.codex/hooks.json")
	u.agrees(agenttest.Codex, session, false)
}

// codexTrustRecords asks Codex for each hook's key and hash, and returns what /hooks would write to trust it.
func (u *user) codexTrustRecords() (records []string) {
	u.t.Helper()
	server := exec.CommandContext(u.t.Context(), agenttest.Codex.Path(), "app-server")
	server.Env = agenttest.NewServer(u.t, nil).Env(u.t, u.home)
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		u.t.Fatal(err)
	}
	defer server.Wait() //nolint:errcheck // only its answer matters
	defer in.Close()
	fmt.Fprintf(in, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%q]}}
`, u.repo)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		var answer struct {
			ID     int
			Result struct {
				Data []struct {
					Hooks []struct{ Key, CurrentHash string }
				}
			}
		}
		if json.Unmarshal(lines.Bytes(), &answer) == nil && answer.ID == 2 && len(answer.Result.Data) == 1 {
			for _, hook := range answer.Result.Data[0].Hooks {
				records = append(records,
					fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash))
			}
			return records
		}
	}
	u.t.Fatal("Codex did not list its hooks")
	return nil
}
