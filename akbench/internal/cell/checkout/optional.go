package checkout

import (
	"strings"

	"github.com/kballard/go-shellquote"
)

// OptionalSetup returns a setup command that runs command in dir, a path from the working folder, and never fails.
func OptionalSetup(dir, command string) string {
	if rest, isPip := strings.CutPrefix(command, "pip "); isPip { // The task's own environment stays as it was proven.
		command = "python3 -m venv --system-site-packages --without-pip .venv && .venv/bin/python -m pip " + rest
	}
	return "(cd " + shellquote.Join(dir) + " && " + command + ") || true"
}

func isOptional(command string) bool {
	return strings.HasPrefix(command, "(cd ") && strings.HasSuffix(command, ") || true")
}
