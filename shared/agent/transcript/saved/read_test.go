package saved_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript/saved"
	"github.com/rigkit-dev/rigkit/shared/git"
)

const (
	claudeFile  = ".claude/projects/app/one.jsonl"
	codexFile   = ".codex/sessions/2026/03/01/rollout-one.jsonl"
	copilotFile = ".copilot/session-state/one/events.jsonl"
	geminiFile  = ".gemini/tmp/app/chats/session-one.jsonl"
)

func claudeUser(content, more string) string {
	return fmt.Sprintf(`{"type":"user","cwd":"/app","sessionId":"one","uuid":%q,"message":{"content":%s}%s}`+"\n",
		content, content, more)
}

func claudeReply(id string, output int, content string) string {
	return fmt.Sprintf(`{"type":"assistant","cwd":"/app","sessionId":"one","message":{"id":%q,"content":[%s],`+
		`"usage":{"input_tokens":10,"output_tokens":%d}}}`+"\n", id, content, output)
}

func readFile(t *testing.T, name, text string) found {
	t.Helper()
	home := t.TempDir()
	write(t, filepath.Join(home, name), text)
	return read(t, saved.Query{Home: home})
}

func TestOnlyAPersonsPromptsCount(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		claudeFile: {
			claudeUser(`"<command-name>/clear</command-name>"`, "") +
				claudeUser(`"<local-command-stdout></local-command-stdout>"`, "") +
				claudeUser(`"<command-name>/ship</command-name><command-args>now</command-args>"`, "") +
				claudeUser(`"Ship now"`, `,"isMeta":true`) +
				claudeUser(`"a summary"`, `,"isCompactSummary":true`) +
				claudeUser(`"a subtask"`, `,"isSidechain":true`) +
				claudeUser(`"go on"`, `,"rowSource":"harness"`) +
				claudeUser(`"<task-notification>done</task-notification>"`, "") +
				claudeUser(`[{"type":"text","text":"<ide_selection>x</ide_selection>"},{"type":"text","text":"tidy"}]`,
					"") +
				claudeUser(`[{"type":"text","text":"[Request interrupted by user]"}]`, "") +
				`{"type":"attachment","attachment":{"type":"queued_command","prompt":"and test"}}` + "\n" +
				claudeUser(`[{"type":"tool_result","content":"a log: [Request interrupted by user]"}]`, "") +
				claudeUser(`"push"`, "") +
				claudeUser(`[{"type":"tool_result","is_error":true,`+
					`"content":"The user doesn't want to proceed with this tool use."}]`, ""),
			[]string{"/ship now", "tidy (interrupted)", "and test", "push (interrupted)"},
		},
		codexFile: {
			`{"type":"response_item","payload":{"type":"message","role":"user","content":[{"text":"tidy"}]}}
			{"type":"event_msg","payload":{"type":"user_message","message":"tidy"}}
			{"type":"event_msg","payload":{"type":"turn_aborted","reason":"interrupted"}}`,
			[]string{"tidy (interrupted)"},
		},
		copilotFile: {
			`{"type":"user.message","data":{"content":"tidy"}}
			{"type":"user.message","agentId":"a","data":{"content":"a subtask"}}
			{"type":"hook.end","data":{"output":{"decision":"block","reason":"run the tests"}}}
			{"type":"user.message","data":{"content":"run the tests"}}
			{"type":"abort"}`,
			[]string{"tidy (interrupted)"},
		},
		geminiFile: {
			`{"type":"user","content":[{"text":"<session_context></session_context>"}]}
			{"type":"user","content":[{"text":"Ship now"}],"displayContent":[{"text":"/ship now"}]}
			{"type":"user","content":[{"functionResponse":{}},{"text":"a file"}]}
			{"type":"user","id":"2","content":[{"text":"<hook_context>a mode</hook_context>\ntidy"}]}
			{"type":"info","content":"Request cancelled."}
			{"$set":{"messages":[{"type":"user","id":"2","content":"tidy"}]}}`,
			[]string{"/ship now", "tidy (interrupted)"},
		},
	} {
		if diff := cmp.Diff(test.want, readFile(t, name, test.text).Prompts); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// However a conversation's beginnings are copied into other files, it counts once.
func TestCopiedHistoryCountsOnce(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var records []string
		turns := rapid.IntRange(1, 5).Draw(r, "turns")
		for turn := range turns {
			id := strconv.Itoa(turn)
			records = append(records, claudeUser(`"prompt `+id+`"`, ""), claudeReply(id, 1, ""),
				claudeReply(id, 7, `{"type":"tool_use","id":"call","name":"mcp__docs__find"}`))
		}
		cuts := append(rapid.SliceOfN(rapid.IntRange(0, len(records)), 0, 3).Draw(r, "cuts"), len(records))
		home := t.TempDir()
		for i, cut := range rapid.Permutation(cuts).Draw(r, "order") {
			write(t, filepath.Join(home, ".claude/projects/app", strconv.Itoa(i)+".jsonl"),
				strings.Join(records[:cut], ""))
		}
		got := read(t, saved.Query{Home: home})
		want := transcript.Usage{Input: 10 * int64(turns), Output: 7 * int64(turns)}
		if got.Tokens != want || got.Requests != turns || len(got.Prompts) != turns || len(got.Uses) != turns {
			r.Errorf("%d turns gave %+v", turns, got)
		}
	})
}

func TestOlderCodexRepeatsItsTokenCounts(t *testing.T) {
	count := func(total int) string {
		return fmt.Sprintf(`{"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":`+
			`{"input_tokens":%d},"last_token_usage":{"input_tokens":10,"cached_input_tokens":4}}}}`+"\n", total)
	}
	got := readFile(t, codexFile, count(10)+count(10)+count(20))
	if want := (transcript.Usage{Input: 12, CacheRead: 8}); got.Tokens != want {
		t.Errorf("got %+v, want %+v", got.Tokens, want)
	}
}

func TestDamagedAndUnknownRecordsAreSkippedAndCounted(t *testing.T) {
	reply := claudeReply("a", 5, "")
	got := readFile(t, claudeFile, "\ufeff"+strings.ReplaceAll(claudeUser(`"first"`, ""), "\n", "\r\n\n")+
		reply[:len(reply)-4]+"\n[1]\n\x00\x00\n"+`{"type":"hologram"}`+"\n"+
		claudeUser(`"`+strings.Repeat("x", 8<<20)+`"`, "")+strings.TrimSpace(claudeUser(`"last"`, "")))
	want := found{
		Summary: saved.Summary{Sessions: 1, Damaged: 4, Unknown: 1, LeftOut: []string{}},
		Prompts: []string{"first", "last"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%.2000s", diff)
	}
}

func TestAQueryKeepsToTheRepositoryAndThePeriod(t *testing.T) {
	home, top := t.TempDir(), t.TempDir()
	root := filepath.Join(top, "app")
	write(t, filepath.Join(root, "file"), "")
	for _, args := range []string{
		"init", "-c user.name=t -c user.email=t@example.com commit --allow-empty -m start", "worktree add ../linked",
	} {
		if err := git.Run(git.New(t.Context(), root, strings.Fields(args)...)); err != nil {
			t.Fatal(err)
		}
	}
	for i, dir := range []string{"app", "app/web", "app-two", "linked"} {
		record := `{"type":"user","cwd":%q,"timestamp":"%d-01-01T00:00:00Z","message":{"content":%q}}` + "\n"
		cwd := filepath.Join(top, dir)
		write(t, filepath.Join(home, ".claude/projects/p", strconv.Itoa(i)+".jsonl"),
			fmt.Sprintf(record, cwd, 2020, "old")+fmt.Sprintf(record, cwd, 2022, dir))
	}
	got := read(t, saved.Query{Home: home, Root: root, Since: time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC)})
	if diff := cmp.Diff([]string{"app", "app/web", "linked"}, got.Prompts); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOpenCodeIsSaidToBeLeftOutWithoutItsProgram(t *testing.T) {
	t.Setenv("PATH", os.DevNull)
	notes := readFile(t, ".local/share/opencode/opencode.db", "").Notes()
	if len(notes) != 1 || !strings.Contains(notes[0], "not on PATH") {
		t.Errorf("the notes are %q", notes)
	}
}

func FuzzEveryLineIsReadOrCounted(f *testing.F) {
	f.Add(claudeUser(`"a"`, "") + claudeReply("a", 1, `{"type":"tool_use","name":"Skill","input":{"skill":"s"}}`))
	f.Add(`{"$set":{"messages":[{"type":"gemini","tokens":{"input":1}}]}}` + "\n{")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{claudeFile, codexFile, copilotFile, geminiFile} {
			got := readFile(t, name, text)
			if len(got.LeftOut) > 0 || got.Damaged+got.Unknown > strings.Count(text, "\n")+1 {
				t.Errorf("%s gave %+v", name, got.Summary)
			}
		}
	})
}
