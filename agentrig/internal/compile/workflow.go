package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
)

const workflowHead = `# Prepares the machine of Copilot's cloud agent. agentrig keeps this file
# up to date until you edit it; from then on it is yours.
name: Copilot setup steps

on:
  workflow_dispatch:
  pull_request:
    paths:
      - %s

jobs:
  copilot-setup-steps:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
`

// wantsWorkflow reports whether there is something to set up, for an agent that the repository uses and does
// not just get by default. After the first compile, the agent's files are no sign of use.
func (b *Build) wantsWorkflow(agent *target.Target) bool {
	if wanted := b.Sources.Config.SetupWorkflow; wanted != nil {
		return *wanted
	}
	if b.State.Outputs[agent.Workflow] != "" || b.p.InRepository(agent.Workflow) {
		return true
	}
	inUse := len(b.Sources.Config.Targets) > 0 || b.narrowed && b.writesFor(agent) ||
		!b.p.InRepository(state.Path) && slices.Contains(target.Found(b.p), agent)
	return inUse && len(b.p.Project().Stacks()) > 0
}

func (b *Build) renderWorkflow(agent *target.Target) ([]*Output, error) {
	if agent.Workflow == "" || !b.wantsWorkflow(agent) {
		return nil, nil
	}
	var text strings.Builder
	fmt.Fprintf(&text, workflowHead, agent.Workflow)
	for _, stack := range b.p.Project().Stacks() {
		for _, action := range stack.Setup {
			fmt.Fprintf(&text, "      - uses: %s\n", action.Uses)
			if len(action.With) > 0 {
				fmt.Fprintf(&text, "        with:\n          %s\n", strings.Join(action.With, "\n          "))
			}
		}
		if strings.HasPrefix(stack.Install, "yarn ") {
			text.WriteString("      - run: corepack enable\n")
		}
		if stack.Install != "" {
			fmt.Fprintf(&text, "      - run: %s\n", stack.Install)
		}
	}
	return []*Output{{Kind: Workflow, Path: agent.Workflow, Agent: agent, Data: []byte(text.String())}}, nil
}
