package hook

import (
	"path/filepath"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// cursor follows Cursor's documentation, and for its reply the reports of its
// users. It has not been tried against the real program.
var cursor = Agent{
	Name:        "cursor",
	Title:       "Cursor",
	Limit:       Limit{10_000, Characters},
	Activation:  "restart Cursor",
	program:     "cursor",
	reply:       `{"continue":true,"additional_context":TEXT}`,
	userDir:     cursorDir,
	userFile:    "hooks.json",
	projectFile: ".cursor/hooks.json",
	registry: &settings{
		event: "beforeSubmitPrompt", handler: cursorHandler, flat: true, takesComments: true, takesBOM: true,
	},
	borrows:   []Slot{{&claudeCode, User}, {&claudeCode, Project}},
	obstacles: cursorObstacles,
	caveats:   cursorCaveats,
}

func cursorDir(at config.Place) string { return filepath.Join(at.Home, ".cursor") }

func cursorHandler(c command) handler { return handler{Command: c.shell(), Timeout: timeoutSeconds} }

func cursorObstacles(_ config.Place, h Hook) []finding.Finding {
	if h.Agent != &claudeCode {
		return nil
	}
	return []finding.Finding{
		finding.Warning("third_party_hook", "Cursor runs Claude Code's hooks only if its third-party setting is on").
			At(h.Path, 0).WithHint(`run "rigmode hook install cursor"`),
	}
}

func cursorCaveats(config.Place) []finding.Finding {
	return []finding.Finding{
		finding.Warning("untried_agent",
			"Cursor does not document adding text to a prompt, and rigmode has not been tried with it").
			WithHint("send a matching prompt, and ask which work modes it came with"),
	}
}
