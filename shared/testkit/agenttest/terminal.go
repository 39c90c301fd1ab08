package agenttest

import (
	"context"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// RunCopilotInTerminal is Run for Copilot's interactive screen, the only place where it expands a slash command.
// It leaves the screen once the model has been asked.
func RunCopilotInTerminal(tb testing.TB, model *Server, s Session) {
	tb.Helper()
	Copilot.Require(tb)
	ctx, cancel := context.WithTimeout(tb.Context(), runLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, clitest.Require(tb, "script"), "--quiet", "--command",
		`stty cols 150 rows 40; exec "$CLIENT" --allow-all --interactive "$PROMPT"`, "/dev/null")
	_, env := Copilot.invocation(model, s)
	cmd.Dir = s.Dir
	cmd.Env = slices.Concat(model.Env(tb, s.Home), env,
		[]string{"TERM=xterm", "TMPDIR=" + tb.TempDir(), "CLIENT=" + Copilot.Path(), "PROMPT=" + s.Prompt}, s.Env)
	var screen strings.Builder
	cmd.Stdout, cmd.WaitDelay = &screen, 5*time.Second
	keys, err := cmd.StdinPipe()
	if err != nil {
		tb.Fatal(err)
	}
	go func() {
		for ticks := time.Tick(200 * time.Millisecond); ctx.Err() == nil; <-ticks {
			if len(model.Requests()) > 0 {
				_, _ = io.WriteString(keys, "\x03") // it takes several, and the last may find it gone
			}
		}
	}()
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		tb.Fatalf("run %s: %v\n%q", Copilot, err, &screen)
	}
}
