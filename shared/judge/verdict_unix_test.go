//go:build unix

package judge

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestAPipeInTheVerdictsPlaceIsNotWaitedFor(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, verdictFile), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := verdictText(dir, `Here: {"axes": []}`); got != `{"axes": []}` {
		t.Errorf("got %q", got)
	}
}
