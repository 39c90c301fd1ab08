package hook

import (
	"path/filepath"
	"runtime"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

const promptSubmit = "UserPromptSubmit"

var claudeCode = Agent{
	Name:        "claude-code",
	Title:       "Claude Code",
	Limit:       Limit{10_000, Characters},
	Activation:  "restart Claude Code",
	program:     "claude",
	reply:       `{"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","additionalContext":TEXT}}`,
	userDir:     claudeDir,
	userFile:    "settings.json",
	projectFile: ".claude/settings.json",
	registry:    &settings{event: promptSubmit, handler: claudeHandler, takesBOM: true},
	obstacles:   claudeObstacles,
}

func claudeDir(at config.Place) string { return at.UserDir("CLAUDE_CONFIG_DIR", ".claude") }

// claudeHandler spares the shell where it can, which takes as long to start as the hook to run.
func claudeHandler(c command) handler {
	h := handler{Type: "command", Command: c.posix(), Timeout: timeoutSeconds}
	// A project's hook needs the shell to stay silent, as does a path or flag of the user's that names a variable.
	if c.Scope == User && c.spelling == "" && !strings.Contains(c.options, "$") {
		options, _ := shellquote.Split(c.options)
		h.Command, h.Args = c.program, append(c.args(), options...)
	}
	return h
}

func claudeObstacles(at config.Place, h Hook) []finding.Finding {
	obstacles := startedBelowRoot(at, h)
	managed := claudeManagedSettings()
	if on, file := firstSwitch([]string{managed}, "allowManagedHooksOnly"); on {
		obstacles = append(obstacles, switchedOff(file, "allowManagedHooksOnly").WithHint("ask your administrator"))
	}
	files := []string{
		managed,
		filepath.Join(at.Root, ".claude", "settings.local.json"),
		filepath.Join(at.Dir, ".claude", "settings.json"),
		filepath.Join(claudeDir(at), "settings.json"),
	}
	if on, file := firstSwitch(files, "disableAllHooks"); on {
		obstacles = append(obstacles, switchedOff(file, "disableAllHooks"))
	}
	return obstacles
}

func claudeManagedSettings() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode/managed-settings.json"
	case "windows":
		return `C:\Program Files\ClaudeCode\managed-settings.json`
	}
	return "/etc/claude-code/managed-settings.json"
}
