package saved

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/transcript"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// openCodeQuery gives a JSON object for each message, without the tools' output. The name of
// its one column is printed first, and is itself an object so that every line is one.
const openCodeQuery = `SELECT json_object(` +
	`'session', s.id, 'parent', s.parent_id, 'dir', s.directory, 'role', m.data->>'role', ` +
	`'created', m.data->>'$.time.created', 'tokens', m.data->'tokens', 'error', m.data->>'$.error.name', ` +
	`'parts', (SELECT json_group_array(json_object(` +
	`'text', iif(m.data->>'role' = 'user' AND p.data->>'synthetic' IS NOT 1, p.data->>'text', NULL), ` +
	`'tool', p.data->>'tool', 'call', p.data->>'callID', 'error', substr(p.data->>'$.state.error', 1, 200), ` +
	`'skill', p.data->>'$.state.input.name', 'subagent', p.data->>'$.state.input.subagent_type')) ` +
	`FROM part p WHERE p.message_id = m.id AND json_valid(p.data) AND p.data->>'type' IN ('text', 'tool'))` +
	`) AS '{}' FROM message m JOIN session s ON s.id = m.session_id ` +
	`WHERE m.time_created >= %d AND json_valid(m.data) ORDER BY s.time_created, s.id, m.time_created, m.id`

// readOpenCode has the client itself query its database, so that no tool of ours links SQLite for it.
func readOpenCode(ctx context.Context, home string, within scope, add func(*log)) error {
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	if !fspath.Exists(filepath.Join(data, "opencode", "opencode.db")) {
		return nil
	}
	// Into a pipe, the client may exit before it has written everything.
	rows, err := os.CreateTemp("", "opencode-rows-")
	if err != nil {
		return err
	}
	defer func() { _ = errors.Join(rows.Close(), os.Remove(rows.Name())) }()
	if err := queryOpenCode(ctx, home, within.since, rows); err != nil {
		return err
	}
	if _, err := rows.Seek(0, io.SeekStart); err != nil {
		return err
	}
	current, session := &log{}, ""
	damaged, err := eachRecord(rows, func(message gjson.Result) bool {
		id, dir := message.Get("session").Str, message.Get("dir").Str
		if id == "" || !within.holds(dir) {
			return true
		}
		if id != session {
			add(current)
			current, session = &log{agent: agent.OpenCode}, id
			current.place(cmp.Or(message.Get("parent").Str, id), dir)
		}
		openCodeMessage(current, message)
		return true
	})
	current.damaged = damaged
	add(current)
	return err
}

func queryOpenCode(ctx context.Context, home string, since time.Time, rows *os.File) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	query := fmt.Sprintf(openCodeQuery, since.UnixMilli())
	cmd := exec.CommandContext(ctx, agent.OpenCode.Program, "db", query, "--format", "tsv", "--pure")
	cmd.Dir, cmd.Stdout = home, rows // away from a repository's plugins
	cmd.Env = append(os.Environ(), "HOME="+home, "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1")
	if err := cmd.Run(); errors.Is(err, exec.ErrNotFound) {
		return errors.New("they are read through opencode, which is not on PATH")
	} else if err != nil {
		return fmt.Errorf("\"opencode db\" failed: %w", err)
	}
	return nil
}

func openCodeMessage(l *log, message gjson.Result) {
	// A fork gives the messages new ids, and keeps their times.
	key, at := message.Get("created").Raw, time.UnixMilli(message.Get("created").Int())
	if message.Get("role").Str == "user" {
		if text := strings.Join(texts(message.Get("parts")), "\n"); message.Get("parent").Str == "" {
			l.prompt(key+text, at, text, "")
		}
		return
	}
	tokens := message.Get("tokens")
	l.request(key+tokens.Raw, at, transcript.Usage{
		Input: tokens.Get("input").Int(), Output: tokens.Get("output").Int(), Reasoning: tokens.Get("reasoning").Int(),
		CacheRead: tokens.Get("cache.read").Int(), CacheWrite: tokens.Get("cache.write").Int(),
	})
	if message.Get("error").Str == "MessageAbortedError" {
		l.interrupt()
	}
	for _, part := range message.Get("parts").Array() {
		if strings.Contains(part.Get("error").Str, "rejected permission") {
			l.interrupt()
		}
		l.use(key+part.Get("call").Str, at, openCodeUse(part))
	}
}

func openCodeUse(part gjson.Result) Use {
	switch tool := part.Get("tool").Str; tool {
	case "skill":
		return Use{Kind: Skill, Name: part.Get("skill").Str}
	case "task":
		return Use{Kind: Subagent, Name: part.Get("subagent").Str}
	case "apply_patch", "plan_enter", "plan_exit": // its own tools that look like a server's
		return Use{}
	default:
		return Use{Kind: Server, Name: between(tool, "", "_"), Tool: tool}
	}
}
