package hook

import (
	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// findObstacles returns what, in a's own settings, stops a registered hook.
func findObstacles(a *agent.Agent, at config.Place, h Status) []finding.Finding {
	switch a {
	case agent.ClaudeCode:
		return claudeObstacles(at, h)
	case agent.Codex:
		return codexObstacles(at, h)
	case agent.Copilot:
		return copilotObstacles(at, h)
	case agent.Cursor:
		return cursorObstacles(h)
	case agent.Gemini:
		return geminiObstacles(at, h)
	}
	return nil
}

// Caveats returns what may keep the text of a firing hook from the model.
func Caveats(a *agent.Agent, at config.Place) []finding.Finding {
	switch a {
	case agent.Copilot:
		return copilotRivals(at)
	case agent.Cursor:
		return cursorCaveats()
	}
	return nil
}

// firstSwitch returns the value at the given keys in the first of files that sets it, and that file.
func firstSwitch(files []string, keys ...string) (on bool, file string) {
	for _, file := range files {
		if settings.Lookup(file, &on, keys...) {
			return on, file
		}
	}
	return false, ""
}

func switchedOff(file, key string) finding.Finding {
	return finding.Warning("hooks_disabled", "%s switches hooks off", key).At(file, 0).WithHint("remove that setting")
}

func untrustedFolder(a string, at config.Place) finding.Finding {
	return finding.Warning("untrusted_folder", "%s does not trust this folder, and so skips the hook", a).At(at.Root, 0).
		WithHint("start it here and trust the folder when it asks")
}

// startedBelowRoot is the obstacle of agents that read project settings only from where they start.
func startedBelowRoot(at config.Place, h Status) []finding.Finding {
	if h.Scope == agent.User || at.Dir == at.Root {
		return nil
	}
	return []finding.Finding{
		finding.Warning("below_root", "%s does not read this file when it starts in a subfolder", Title(h.Agent)).
			At(h.Path, 0).
			WithHint(`start it in %s, or run "rigmode hook install %s" too`, at.Root, h.Agent.ID),
	}
}
