package eval

import (
	"context"
	"fmt"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
)

const draftInstructions = `Write %d evaluation scenarios for this repository. Each is a small task for a coding agent, used to measure
whether the repository's agent instructions help. Read AGENTS.md, the rules in .agents/rules and, if it exists,
%s. Choose tasks in which an agent that follows those instructions does better than one that never saw them.

Put each scenario in a new folder, %s/ID, and change nothing else. These ids are taken: %s.

prompt.md: the task, as a colleague would ask for it. It must not mention the instructions or the checks.
fixture/: a project of at most ten files in this repository's language and style, which needs no network.
hidden/: tests that are laid over the project only after the agent has finished.
solution/: the files that solve the task, laid over the fixture.
judge_brief.md: what a good and a poor solution look like.

scenario.yml:

    id: ID
    type: run
    description: one line
    judge_axes: [self_verification, clarity]
    requires: [PROGRAM]
%s
The types, with the axes of each:
%s
oracle.yml:

    checks:
      - {id: tests, type: cmd, axis: correctness, cmd: THE TEST COMMAND}
      - {id: files, type: diff_files, axis: scope, allowed: ["src/**", "tests/**", ".agents/wiki/**"]}
      - {id: style, type: file_contains, axis: maintainability, path: FILE, pattern: REGEX}

A scenario is kept only if its oracle fails on the untouched fixture and passes with solution/. Try both yourself.
`

const fromCommit = `
To start from this repository itself, leave fixture/ out and add "base_commit: %s". Checks run without the network, so
add "setup: COMMAND" if dependencies must first be installed inside the project.
`

func (d Drafter) prompt(ctx context.Context, count int, taken []string) string {
	var axes strings.Builder
	for _, name := range d.Rubric.TypeNames() {
		fmt.Fprintf(&axes, "- %s: %s\n", name, strings.Join(d.Rubric.Types[name].AxisNames(), ", "))
	}
	commit := ""
	if head := Head(ctx, d.Root); head != "" {
		commit = fmt.Sprintf(fromCommit, head)
	}
	return fmt.Sprintf(draftInstructions, count, evaldir.Context, evaldir.Scenarios, strings.Join(taken, ", "),
		commit, axes.String())
}
