package hook

import (
	"path/filepath"
	"runtime"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

func claudeObstacles(at config.Place, h Status) []finding.Finding {
	obstacles := startedBelowRoot(at, h)
	managed := claudeManagedSettings()
	if on, file := firstSwitch([]string{managed}, "allowManagedHooksOnly"); on {
		obstacles = append(obstacles, switchedOff(file, "allowManagedHooksOnly").WithHint("ask your administrator"))
	}
	files := []string{
		managed,
		filepath.Join(at.Root, ".claude", "settings.local.json"),
		filepath.Join(at.Dir, ".claude", "settings.json"),
		filepath.Join(settings.UserDir(agent.ClaudeCode, at.Home), "settings.json"),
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
