package main

import (
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/cli"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// TestEveryCommandPrintsOneDocument runs where no agent has a credential.
func TestEveryCommandPrintsOneDocument(t *testing.T) {
	t.Parallel()
	const install = "git init -q; agentrig init --skip-agent; "
	clitest.Walk{
		App:   cli.App(),
		Plain: []string{"completion", "guard hook"},
		Places: clitest.PlacesAfter("agentrig", map[string]string{
			"empty":     ":",
			"installed": install,
			"edited":    install + "echo More. >> CLAUDE.md; rm -r .agentrig/records",
			"broken sources": install +
				"agentrig eject all; for file in .mcp.json .agentrig/*/*.yml .agentrig/eval/*.json; do echo '[{: ]' > $file; done",
			"broken records": install +
				"for file in .agentrig/*.json .agentrig/records/* .agentrig/config.yml; do echo '[{: ]' > $file; done",
			"files in place of folders": "touch .agents .agentrig .claude .github .cursor; echo Hello. > AGENTS.md",
			"folders in place of files": "mkdir -p AGENTS.md CLAUDE.md .mcp.json .agentrig/state.json harness.html " +
				"agentrig.sarif",
			"link loops": "for name in AGENTS.md .agents .agentrig; do ln -s $name $name; done",
		}),
	}.Run(t)
}
