package hook

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

const (
	copilotEvent = "userPromptSubmitted"
	copilotFile  = toolName + ".json"
)

var copilot = Agent{
	Name:        "copilot",
	Title:       "Copilot CLI",
	Limit:       Limit{triedSize, Bytes},
	Activation:  "restart Copilot CLI",
	program:     "copilot",
	reply:       `{"additionalContext":TEXT}`,
	userDir:     copilotDir,
	userFile:    "hooks/" + copilotFile,
	projectFile: ".github/hooks/" + copilotFile,
	registry:    &settings{event: copilotEvent, handler: copilotHandler, flat: true},
	borrows:     []Slot{{&claudeCode, Project}},
	obstacles:   copilotObstacles,
	caveats:     copilotRivals,
}

func copilotDir(at config.Place) string { return at.UserDir("COPILOT_HOME", ".copilot") }

func copilotHandler(c command) handler {
	return handler{Type: "command", Bash: c.posix(), PowerShell: c.powerShell(), TimeoutSec: timeoutSeconds}
}

func copilotObstacles(at config.Place, h Hook) (obstacles []finding.Finding) {
	files, trusted := []string{h.Path}, copilotTrusts(at)
	if trusted { // Claude Code's switch then stops even the user's Copilot hooks
		files = append(files, filepath.Join(at.Root, ".claude", "settings.local.json"),
			filepath.Join(at.Root, ".claude", "settings.json"))
	}
	if on, file := firstSwitch(files, "disableAllHooks"); on {
		obstacles = append(obstacles, switchedOff(file, "disableAllHooks"))
	}
	if h.Scope == Project && !trusted {
		obstacles = append(obstacles, untrustedFolder("Copilot CLI", at))
	}
	return obstacles
}

func copilotTrusts(at config.Place) bool {
	if os.Getenv("COPILOT_ALLOW_ALL") == "true" || os.Getenv("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS") == "true" {
		return true
	}
	var folders []string
	setting(filepath.Join(copilotDir(at), "config.json"), &folders, "trustedFolders")
	return slices.ContainsFunc(folders, func(folder string) bool { return config.InWorkTree(folder, at.Root) })
}

// copilotRivals finds other tools' prompt hooks, since Copilot keeps only the last reply.
func copilotRivals(at config.Place) (rivals []finding.Finding) {
	for _, dir := range []string{filepath.Join(copilotDir(at), "hooks"), filepath.Join(at.Root, ".github", "hooks")} {
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			var handlers []any
			path := filepath.Join(dir, file.Name())
			if file.Name() != copilotFile && filepath.Ext(path) == ".json" &&
				setting(path, &handlers, "hooks", copilotEvent) && len(handlers) > 0 {
				rivals = append(rivals, finding.Warning("rival_hook",
					"Copilot CLI keeps only one hook's text, and this hook runs on prompts too").
					At(path, 0).WithHint("make sure that it prints no additionalContext"))
			}
		}
	}
	return rivals
}
