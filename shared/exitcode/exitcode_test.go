package exitcode_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"syscall"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

func TestDescribeSeesThroughWrapping(t *testing.T) {
	for _, test := range []struct {
		err    error
		code   string
		status int
	}{
		{errors.New("plain"), "failed", 1},
		{exitcode.Usage("wrong"), "usage", 2},
		{exitcode.Reported(2), "reported", 2},
		{context.Canceled, "interrupted", 130},
		{syscall.ENOSPC, "disk_full", 1},
		{syscall.EDQUOT, "disk_full", 1},
		{syscall.ENOENT, "not_found", 1},
		{syscall.ENOTDIR, "not_a_folder", 1},
		{syscall.EISDIR, "not_a_file", 1},
		{exec.ErrNotFound, "not_installed", 1},
	} {
		got := exitcode.Describe(fmt.Errorf("context: %w", test.err))
		if got.Code != test.code || got.Status != test.status {
			t.Errorf("%v: got %s and %d, want %s and %d", test.err, got.Code, got.Status, test.code, test.status)
		}
		if got.Hint == "" {
			t.Errorf("%v has no hint", test.err)
		}
	}
}

func TestUnknownHints(t *testing.T) {
	for name, want := range map[string]string{
		"claude": `did you mean "claude-code"?`,
		"Codx":   `did you mean "codex"?`,
		"vim":    "choose one of claude-code, codex, gemini",
		"":       "choose one of claude-code, codex, gemini",
	} {
		if got := exitcode.Unknown("agent", name, []string{"claude-code", "codex", "gemini"}).Hint; got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestOnlyFaultsThatMayPassAreTemporary(t *testing.T) {
	for err, want := range map[error]bool{
		exitcode.New("down", "down").AsTemporary():    true,
		exitcode.New("invalid", "invalid"):            false,
		exitcode.New("invalid", "%w", syscall.ENOSPC): false,
		syscall.ENOSPC:           true,
		syscall.EMFILE:           true,
		context.DeadlineExceeded: true,
		errors.New("unforeseen"): true,
		context.Canceled:         false,
		fs.ErrNotExist:           false,
	} {
		if got := exitcode.Describe(fmt.Errorf("wrapped: %w", err)).Temporary; got != want {
			t.Errorf("%v: Temporary is %t", err, got)
		}
	}
}
