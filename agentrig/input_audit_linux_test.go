package main

import (
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/inputtest"
)

func TestEveryKindOfFileThatOnlyTheAuditReads(t *testing.T) {
	t.Parallel()
	const command = "eval --static"
	kinds := []inputtest.Kind{
		{
			Path: ".claude/settings.json", Text: `{"hooks": {"Stop": [{"hooks": [{"command": "./café.sh"}]}]}}` + "\n",
			Command: command, Varies: `:\d+:`, Skipped: []string{"upper-case keys"}, Floods: inputtest.JSON(),
		},
		{
			Path: ".claude/commands/ship.md", Text: "Read `src/gone.ts`.\n", Command: command, Varies: `:\d+:`,
			// These hold no command, and agents pass over them too.
			Skipped: []string{"folder", "pipe", "dangling link", "link loop"},
		},
	}
	inputtest.New(t, "agentrig", kinds).Try(t, kinds)
}
