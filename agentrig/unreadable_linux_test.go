package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

func TestASourceInAnUnreadableFolderIsNotTakenAsDeleted(t *testing.T) {
	t.Parallel()
	// The index in AGENTS.md tells of the source in one case, and only the state does in the other.
	for name, config := range map[string]string{"all agents": "", "one agent": "targets: [gemini]\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := newRepo(t, map[string]string{
				"AGENTS.md": "Be brief.\n", "apps/web/AGENTS.md": "Use pnpm.\n", ".agentrig/config.yml": config,
			})
			mustRun(t, dir, "compile")
			locked := filepath.Join(dir, "apps")
			must.OK(t, os.Chmod(locked, 0))

			cmd := agentrig(t, dir, "compile")
			if os.Geteuid() == 0 { // in a user namespace of its own, root is bound by a folder's mode
				cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER}
			}
			out, err := cmd.CombinedOutput()
			must.OK(t, os.Chmod(locked, 0o755))
			if err == nil || !strings.Contains(string(out), "the folder apps cannot be read") {
				t.Errorf("compile did not refuse and name the folder: %v\n%s", err, out)
			}
			mustRun(t, dir, "compile", "--check")
		})
	}
}
