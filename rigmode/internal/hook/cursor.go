package hook

import (
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

func cursorObstacles(h Status) []finding.Finding {
	if h.Agent != agent.ClaudeCode {
		return nil
	}
	return []finding.Finding{
		finding.Warning("third_party_hook", "Cursor runs Claude Code's hooks only if its third-party setting is on").
			At(h.Path, 0).WithHint(`run "rigmode hook install cursor"`),
	}
}

func cursorCaveats() []finding.Finding {
	return []finding.Finding{
		finding.Warning("untried_agent",
			"Cursor does not document adding text to a prompt, and rigmode has not been tried with it").
			WithHint("send a matching prompt, and ask which work modes it came with"),
	}
}
