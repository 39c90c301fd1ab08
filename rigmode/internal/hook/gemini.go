package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

func geminiObstacles(at config.Place, h Status) []finding.Finding {
	obstacles := startedBelowRoot(at, h)
	files := []string{
		filepath.Join(at.Dir, ".gemini", "settings.json"),
		filepath.Join(settings.UserDir(agent.Gemini, at.Home), "settings.json"),
	}
	if on, file := firstSwitch(files, "hooksConfig", "enabled"); file != "" && !on {
		obstacles = append(obstacles, switchedOff(file, "hooksConfig.enabled"))
	}
	name := cmp.Or(h.entry.hook.Name, h.entry.hook.Command)
	for _, file := range files {
		var disabled []string
		if settings.Lookup(file, &disabled, "hooksConfig", "disabled") && slices.Contains(disabled, name) {
			obstacles = append(obstacles, finding.Warning("hook_disabled", "hooksConfig.disabled switches the hook off").
				At(file, 0).WithHint("remove %q from that list", name))
		}
	}
	if !geminiTrusts(at) {
		obstacles = append(obstacles, untrustedFolder("Gemini CLI", at))
	}
	return obstacles
}

// geminiTrusts follows the most specific rule that covers the folder.
func geminiTrusts(at config.Place) bool {
	if verdict := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); verdict == "true" || verdict == "false" {
		return verdict == "true"
	}
	dir := settings.UserDir(agent.Gemini, at.Home)
	var asks bool
	if settings.Lookup(filepath.Join(dir, "settings.json"), &asks, "security", "folderTrust", "enabled") && !asks {
		return true
	}
	var rules map[string]string
	settings.Lookup(filepath.Join(dir, "trustedFolders.json"), &rules)
	var closest string
	for path, level := range rules {
		folder := path
		if level == "TRUST_PARENT" {
			folder = filepath.Dir(path)
		}
		if len(path) > len(closest) && config.InWorkTree(folder, at.Dir) {
			closest = path
		}
	}
	return closest != "" && rules[closest] != "DO_NOT_TRUST"
}
