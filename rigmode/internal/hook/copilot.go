package hook

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

func copilotObstacles(at config.Place, h Status) (obstacles []finding.Finding) {
	files, trusted := []string{h.Path}, copilotTrusts(at)
	if trusted { // Claude Code's switch then stops even the user's Copilot hooks
		files = append(files, filepath.Join(at.Root, ".claude", "settings.local.json"),
			filepath.Join(at.Root, ".claude", "settings.json"))
	}
	if on, file := firstSwitch(files, "disableAllHooks"); on {
		obstacles = append(obstacles, switchedOff(file, "disableAllHooks"))
	}
	if h.Scope == agent.Project && !trusted {
		obstacles = append(obstacles, untrustedFolder("Copilot CLI", at))
	}
	return obstacles
}

func copilotTrusts(at config.Place) bool {
	if os.Getenv("COPILOT_ALLOW_ALL") == "true" || os.Getenv("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS") == "true" {
		return true
	}
	var folders []string
	settings.Lookup(filepath.Join(settings.UserDir(agent.Copilot, at.Home), "config.json"), &folders, "trustedFolders")
	return slices.ContainsFunc(folders, func(folder string) bool { return config.InWorkTree(folder, at.Root) })
}

// copilotRivals finds other tools' prompt hooks, since Copilot keeps only the last reply.
func copilotRivals(at config.Place) (rivals []finding.Finding) {
	for _, scope := range []agent.Scope{agent.User, agent.Project} {
		dir := filepath.Dir(Slot{agent.Copilot, scope}.Path(at))
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			var handlers []any
			path := filepath.Join(dir, file.Name())
			if file.Name() != toolName+".json" && filepath.Ext(path) == ".json" &&
				settings.Lookup(path, &handlers, "hooks", agent.Copilot.Hooks.Prompt.Event) && len(handlers) > 0 {
				rivals = append(rivals, finding.Warning("rival_hook",
					"Copilot CLI keeps only one hook's text, and this hook runs on prompts too").
					At(path, 0).WithHint("make sure that it prints no additionalContext"))
			}
		}
	}
	return rivals
}
