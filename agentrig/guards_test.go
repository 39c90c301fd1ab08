package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/guard/hook"
	"github.com/rigkit-dev/rigkit/shared/testkit/agenttest"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// beforeTool returns agentrig's reply to an agent's payload.
func beforeTool(t *testing.T, dir, agent, payload string) string {
	t.Helper()
	cmd := agentrig(t, dir, "guard", "hook", agent, "before_tool")
	cmd.Stdin = strings.NewReader(payload)
	return string(must.Value(cmd.Output()))
}

func TestABeforeToolHookGetsOneShapeAndCanBlock(t *testing.T) {
	t.Parallel()
	const name = `it's $(touch ran) ` + "`touch ran`; a.txt"
	dir := newRepo(t, map[string]string{".agentrig/guards.yml": `hooks:
  - event: before_tool
    run: cat >payload; sh -c 'printf "[%s]" "$@"' sh {path} >arguments; echo ZZ_NO; exit 1
`})
	mustRun(t, dir, "compile", "--targets", "all")
	read := func(file string) []byte {
		defer func() { _ = os.Remove(filepath.Join(dir, file)) }()
		return must.Value(os.ReadFile(filepath.Join(dir, file)))
	}
	for agent, payload := range map[string]string{
		"claude-code": `{"session_id":"s","tool_name":"Write","tool_input":{"file_path":"NAME"}}`,
		"codex": `{"session_id":"s","tool_name":"apply_patch",
			"tool_input":{"command":"*** Begin Patch\n*** Add File: NAME\n+x\n*** End Patch"}}`,
		"copilot":  `{"sessionId":"s","toolName":"create","toolArgs":"{\"path\":\"NAME\"}"}`,
		"cursor":   `{"conversation_id":"s","tool_name":"Write","tool_input":{"file_path":"NAME"}}`,
		"gemini":   `{"session_id":"s","tool_name":"write_file","tool_input":{"file_path":"NAME"}}`,
		"opencode": `{"session_id":"s","tool_name":"write","tool_input":{"filePath":"NAME"}}`,
	} {
		if reply := beforeTool(t, dir, agent,
			strings.ReplaceAll(payload, "NAME", name)); !strings.Contains(reply, `\nZZ_NO`) {
			t.Fatalf("%s: the reply is %q", agent, reply)
		}
		var got hook.Payload
		err := json.Unmarshal(read("payload"), &got)
		want := hook.Payload{
			Version: 1, Event: "before_tool", Agent: agent, SessionID: "s", Root: got.Root, Dir: got.Root,
			Tool: hook.EditTool, ToolName: got.ToolName, Paths: []string{name},
		}
		if arguments := string(read("arguments")); err != nil || !reflect.DeepEqual(got, want) ||
			arguments != "["+name+"]" {
			t.Errorf("%s: the hook got %+v (%v) and the arguments %s", agent, got, err, arguments)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("the path was run as shell text")
	}
}

func TestASearchGlobThatNamesADeniedFileIsBlocked(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, map[string]string{
		".agentrig/guards.yml": "deny:\n  - read: [.env, .keys.local, /config/prod.yml, \"*.pem\"]\n",
		".env":                 "\n", ".keys.local": "\n", "config/prod.yml": "\n",
	})
	mustRun(t, dir, "compile", "--targets", "claude")
	for input, want := range map[string]bool{
		`"glob":".env*"`: true, `"glob":"**/.env*"`: true, `"glob":"*.env"`: true, `"glob":".keys*"`: true,
		`"glob":"*.{go,pem}"`: true, `"glob":".env,*.go"`: true, `"glob":".env *.go"`: true,
		`"glob":"prod.yml","path":"config"`: true,

		`"glob":"*.go"`: false, `"glob":"**/*"`: false, `"glob":"!.env"`: false, `"glob":".env.example"`: false,
		`"glob":"prod.yml","path":"docs"`: false,
	} {
		reply := beforeTool(t, dir, "claude-code", `{"tool_name":"Grep","tool_input":{"pattern":"KEY",`+input+`}}`)
		if strings.Contains(reply, `"deny"`) != want {
			t.Errorf("%s: the reply is %q, want blocked to be %v", input, reply, want)
		}
	}
}

func TestIgnoredGuardsReachNoStagedFile(t *testing.T) {
	t.Parallel()
	const guards = "deny:\n  - {command: zzprivate run, reason: zzprivate}\n  - {read: [zzprivate], edit: " +
		"[zzprivate]}\n" +
		"hooks:\n  - {event: stop, run: zzprivate}\n"
	for _, ignored := range []string{"", ".agentrig/guards.json\n", ".agentrig/guards.json\n.claude/\nopencode.json\n"} {
		dir := newRepo(t, map[string]string{
			"AGENTS.md": "Be brief.\n", ".agentrig/guards.yml": guards, ".gitignore": ".agentrig/guards.yml\n" + ignored,
		})
		mustRun(t, dir, "compile", "--targets", "all")
		must.Value(exec.Command("git", "-C", dir, "add", "-A").Output())
		staged := string(must.Value(exec.Command("git", "-C", dir, "diff", "--cached").Output()))
		if !strings.Contains(staged, "Be brief.") || strings.Contains(staged, "zzprivate") {
			t.Errorf("with %q ignored too, git has staged:\n%s", ignored, staged)
		}
	}
}

func TestHookCommandsSucceedWithoutAgentrig(t *testing.T) {
	t.Parallel()
	dir, sh := newRepo(t, map[string]string{".agentrig/guards.yml": clientGuards}), clitest.Require(t, "sh")
	mustRun(t, dir, "compile", "--targets", "all")
	for _, file := range []string{
		".claude/settings.json", ".codex/hooks.json", ".cursor/hooks.json", ".gemini/settings.json",
		".github/hooks/agentrig.json",
	} {
		text := string(must.Value(fs.ReadFile(os.DirFS(dir), file)))
		lines := regexp.MustCompile(hook.Mark+`[^"]*`).FindAllString(text, -1)
		if len(lines) < 4 {
			t.Errorf("%s has only the hooks %q", file, lines)
		}
		for _, line := range lines {
			cmd := exec.Command(sh, "-c", line)
			cmd.Dir, cmd.Env = dir, []string{"PATH=" + t.TempDir()}
			if reply, err := cmd.Output(); err != nil || len(reply) > 0 {
				t.Errorf("%s replied %q (%v)", line, reply, err)
			}
		}
	}
}

// These two stop a tool whose hook fails.
func TestClientsWorkWithoutAgentrig(t *testing.T) {
	t.Parallel()
	for _, client := range []agenttest.Client{agenttest.Copilot, agenttest.Gemini} {
		t.Run(string(client), func(t *testing.T) {
			t.Parallel()
			client.Require(t)
			dir := newRepo(t, map[string]string{".agentrig/guards.yml": clientGuards})
			mustRun(t, dir, "compile", "--targets", "all")
			model := agenttest.NewServer(t,
				agenttest.Steps(agenttest.Shell("command -v agentrig >found"), agenttest.Say("done")))
			client.Run(t, model, agenttest.Session{Dir: dir, Prompt: "work"})
			if found, err := os.ReadFile(filepath.Join(dir, "found")); err != nil {
				t.Errorf("the tool did not run: %v", err)
			} else if len(found) > 0 {
				t.Skipf("agentrig is installed at %s", found)
			}
		})
	}
}
