package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestConcurrentAttachesAreAllLogged(t *testing.T) {
	t.Parallel()
	const attaches, atOnce = 2000, 32
	u := newUser(t)
	var workers sync.WaitGroup
	for worker := range atOnce {
		workers.Go(func() {
			for session := worker; session < attaches; session += atOnce {
				hook := u.process(u.binary(), "attach", "claude-code")
				hook.Stdin = strings.NewReader(fmt.Sprintf(`{"prompt":"review","session_id":"%d"}`, session))
				if err := hook.Run(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	workers.Wait()

	sessions, lines := map[string]bool{}, 0
	for line := range strings.Lines(u.command("cat", u.home+"/.local/share/rigmode/attach.jsonl")) {
		var record struct {
			SessionID string `json:"session_id"`
		}
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatalf("torn line %q", line)
		}
		sessions[record.SessionID] = true
		lines++
	}
	if len(sessions) != attaches || lines != attaches {
		t.Errorf("%d lines name %d sessions, want %d", lines, len(sessions), attaches)
	}
}

func TestModesAttachWhenNothingCanBeWritten(t *testing.T) {
	t.Parallel()
	bwrap := clitest.Require(t, "bwrap")
	u := newUser(t)
	u.addMode("review", "triggers: review\ncooldown: 5", reviewText)
	data := filepath.Join(u.home, ".local", "share")
	const hook = `echo '{"prompt":"wrong, review","session_id":"s"}' | rigmode attach claude-code`
	u.command("sh", "-c", hook) // starts a cooldown that could never end

	for complaint, mount := range map[string][]string{
		"read-only file system":   {"--ro-bind", data, data},
		"no space left on device": {"--size", "4096", "--tmpfs", data},
	} {
		fill := `head -c 4096 /dev/zero 2>/dev/null >"$0/filler"; `
		args := append(append([]string{"--dev-bind", "/", "/"}, mount...), "sh", "-c",
			"("+fill+") 2>/dev/null; "+hook+" && "+hook, data)
		if printed := u.command(bwrap, args...); strings.Count(printed, reviewText) != 2 ||
			!strings.Contains(printed, complaint) {
			t.Errorf("with %s:\n%s", complaint, printed)
		}
	}
	if printed := u.command(bwrap, "--dev-bind", "/", "/", "--ro-bind", data, data, u.binary(),
		"check"); !strings.Contains(printed, "nothing can be recorded") {
		t.Errorf("check does not tell of it:\n%s", printed)
	}
}

func TestAttachSurvivesAClosedPipe(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	hook := u.process(u.binary(), "attach", "claude-code")
	hook.Stdin, hook.Stdout = strings.NewReader(`{"prompt":"review"}`), writer
	if err := hook.Run(); err != nil || len(u.attaches()) > 0 {
		t.Errorf("status %v; logged although nothing arrived: %v", err, u.attaches())
	}
}

func TestTerminalGetsATable(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(u.home+"/.local/share/rigmode/attach.jsonl",
		`{"ts":"2026-03-01T10:00:00.5+09:00","cwd":"/作業","modes":["a","b"],"by_reference":["b"]}`)
	got := u.command("env", "NO_COLOR=1", "TZ=UTC", clitest.Require(t, "script"), "-qc", "rigmode log", "/dev/null")
	const want = "TIME                 MODES               DIRECTORY  SESSION\r\n" +
		"2026-03-01 01:00:00  a,b (by reference)  /作業      -\r\n"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
