package hook

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/agent"
)

func scratchPlace(t *testing.T) config.Place {
	t.Helper()
	for _, variable := range []string{
		"XDG_CONFIG_HOME", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME",
	} {
		t.Setenv(variable, "")
	}
	repo := t.TempDir()
	return config.Place{Home: t.TempDir(), Dir: repo, Root: repo}
}

func TestUninstallGivesBackTheOriginalBytes(t *testing.T) {
	originals := []string{
		absent, "", "\n", "// only a comment", "{}", "{}\n", "{ }", "{\n}\n", `{"version":1}`, `{"hooks":{}}`,
		"{\n  \"hooks\": {\n    \"EVENT\": []\n  }\n}",
		"{\n  \"hooks\": {\n    // none yet\n  },\n}\n",
		"\uFEFF{\r\n\t\"a\": 1.0e0, // why\r\n\t\"hooks\": {\"Stop\": [], \"EVENT\": [{\"hooks\": []}, 7, " +
			"{\"command\": [1]}]}\r\n}",
	}
	for _, a := range Agents() {
		for _, original := range originals {
			if !a.Hooks.Plugin {
				original = strings.ReplaceAll(original, "EVENT", a.Hooks.Prompt.Event)
			} else if original != absent {
				continue
			}
			for _, slot := range []Slot{{a, agent.User}, {a, agent.Project}} {
				if got := roundTrip(t, slot, original); got != original {
					t.Errorf("%s: %q came back as %q", slot, original, got)
				}
			}
		}
	}
}

// absent stands for the content of a file that does not exist.
const absent = "absent"

// roundTrip returns what is left of a file's content after installing twice and uninstalling.
func roundTrip(t *testing.T, slot Slot, content string) string {
	t.Helper()
	at := scratchPlace(t)
	path := slot.Path(at)
	if content != absent {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777),
			os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	first, firstErr := slot.Install(at, true)
	second, secondErr := slot.Install(at, true)
	registered := inspect(slot.Agent, at, slot).Registered
	removed, removeErr := slot.Uninstall(at)
	if err := errors.Join(firstErr, secondErr, removeErr); err != nil || !first || second || !registered || !removed {
		t.Errorf("%s: changed %v, then %v; registered %v; removed %v; %v", slot, first, second, registered, removed, err)
	}
	left, err := os.ReadFile(path)
	if err != nil {
		return absent
	}
	return string(left)
}

func TestSettingsOfAnotherShapeAreLeftAlone(t *testing.T) {
	for _, content := range []string{"[]", `{"hooks": []}`, `{"hooks": {"UserPromptSubmit": {}}}`} {
		c := command{Slot: Slot{agent.ClaudeCode, agent.User}}
		if edited, err := registryOf(c.Agent).add([]byte(content), c); err == nil {
			t.Errorf("%s became %s", content, edited)
		}
	}
}

func TestRecognisingOurCommand(t *testing.T) {
	t.Setenv("TOOLS", "/tools")
	for line, want := range map[string]string{
		"rigmode attach codex":                          "rigmode",
		`"$TOOLS/rigmode" attach codex --modes-dir ~/m`: "/tools/rigmode",
		"/bin/renamed attach codex; exit 0":             "/bin/renamed",
		"tmux attach codex":                             "",
		"rigmode attach codex-2":                        "",
		"rigmode attach gemini":                         "",
		"rigmode attach codex | tee log":                "",
		"notify; rigmode attach codex":                  "",
	} {
		if c, ok := parseShell(line, agent.Codex); ok != (want != "") || ok && c.program != want {
			t.Errorf("%s: program %q, ours %v", line, c.program, ok)
		}
	}
}

// FuzzCommand checks that whatever path is registered is read back, in either shell.
func FuzzCommand(f *testing.F) {
	f.Add(`/it's my $bin/rig"mode`)
	f.Add("/a attach codex b/rigmode")
	f.Fuzz(func(t *testing.T, program string) {
		parseShell(program, agent.Codex)
		c := command{Slot: Slot{agent.Codex, agent.User}, program: "/" + strings.ToValidUTF8(program, "")}
		for _, line := range []string{c.posix(), c.powerShell()} {
			if got, ok := parseShell(line, agent.Codex); !ok || got != c {
				t.Errorf("%s was read as %+v, %v", line, got, ok)
			}
		}
	})
}

func TestReadPrompt(t *testing.T) {
	type result struct{ Host, Text, Session, Dir string }
	for payload, want := range map[string]result{
		`{"session_id":"s","transcript_path":"t","cwd":"/r","prompt":"hi"}`: {
			"claude-code", "hi", "s", "/r",
		},
		`{"session_id":"s","timestamp":"2026-01-01T00:00:00Z","prompt":"hi"}`: {
			"copilot", "hi", "s", "",
		},
		"\uFEFF" + `{"cursor_version":"3","conversation_id":"c","workspace_roots":["/r"],"prompt":"hi"}`: {
			"cursor", "hi", "c", "/r",
		},
		`{"session_id":null,"cwd":7,"prompt":"caf\u00e9"}`: {
			"claude-code", "café", "", "",
		},
		`{"prompt":"<ide_selection>review</ide_selection>\n<hook_context>x</hook_context> hi"}`: {
			"claude-code", "hi", "", "",
		},
		`{"prompt":"<system-reminder>review</system-reminder>"}`: {
			Host: "claude-code",
		},
		`{"prompt":"review","agent_id":"sub"}`: {
			Host: "claude-code",
		},
		`["prompt"]`: {
			Host: "claude-code",
		},
	} {
		p, err := ReadPrompt(agent.ClaudeCode, []byte(payload))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, result{p.Host.ID, p.Text, p.SessionID, p.Dir}); diff != "" {
			t.Error(payload, diff)
		}
	}
	if _, err := ReadPrompt(agent.Codex, []byte(strings.Repeat("[", 1<<20))); err == nil {
		t.Error("endless nesting was accepted")
	}
}

func FuzzReadPrompt(f *testing.F) {
	f.Add([]byte(`{"prompt":"<hook_context>a</hook_context>b","workspace_roots":[]}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		if p, err := ReadPrompt(agent.ClaudeCode, payload); err == nil && (p.Host == nil || Typed(p.Text) != p.Text) {
			t.Errorf("read as %+v", p)
		}
	})
}
