package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

var gemini = Agent{
	Name:        "gemini",
	Title:       "Gemini CLI",
	Limit:       Limit{triedSize, Bytes},
	Activation:  "restart Gemini CLI",
	program:     "gemini",
	reply:       `{"hookSpecificOutput":{"hookEventName":"BeforeAgent","additionalContext":TEXT}}`,
	userDir:     geminiDir,
	userFile:    "settings.json",
	projectFile: ".gemini/settings.json",
	registry:    &settings{event: "BeforeAgent", handler: geminiHandler, takesComments: true},
	obstacles:   geminiObstacles,
}

func geminiDir(at config.Place) string {
	return filepath.Join(at.UserDir("GEMINI_CLI_HOME", ""), ".gemini")
}

func geminiHandler(c command) handler {
	const milliseconds = 1000
	return handler{Name: toolName + "-" +
		string(c.Scope), Type: "command", Command: c.shell(), Timeout: timeoutSeconds * milliseconds}
}

func geminiObstacles(at config.Place, h Hook) []finding.Finding {
	obstacles := startedBelowRoot(at, h)
	files := []string{filepath.Join(at.Dir, ".gemini", "settings.json"), filepath.Join(geminiDir(at), "settings.json")}
	if on, file := firstSwitch(files, "hooksConfig", "enabled"); file != "" && !on {
		obstacles = append(obstacles, switchedOff(file, "hooksConfig.enabled"))
	}
	name := cmp.Or(h.entry.handler.Name, h.entry.handler.Command)
	for _, file := range files {
		var disabled []string
		if setting(file, &disabled, "hooksConfig", "disabled") && slices.Contains(disabled, name) {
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
	var asks bool
	if setting(filepath.Join(geminiDir(at), "settings.json"), &asks, "security", "folderTrust", "enabled") && !asks {
		return true
	}
	var rules map[string]string
	setting(filepath.Join(geminiDir(at), "trustedFolders.json"), &rules)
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
