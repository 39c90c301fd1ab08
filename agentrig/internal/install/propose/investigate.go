package propose

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/evaldir"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// maxGrowth is how many bytes a proposal may add to every prompt.
const maxGrowth = 1200

// editableBlocks are the parts of AGENTS.md that describe the repository.
var editableBlocks = []string{"context", "commands", "dirmap"}

const investigationPrompt = `Investigate this repository, and adapt its instructions for coding agents to it. Read the README, the build and CI
files and some typical code, and try the build and test commands. Then write these files, and no others:

1. %s: the purpose, stack, commands, layout, conventions and risks, in at most 100 lines. Agents read it on demand.
2. AGENTS.md: rewrite only the text between the AGENTRIG markers named %s. Keep every marker and every other line.
   If a pair of markers is missing and the file lacks those facts, add them below its title.
   It goes into every prompt, so it may grow by %d bytes at most. Give what an agent cannot guess: the exact
   commands, and the traps.
3. %s/NAME.md: up to five new rules, for conventions that this code really follows. Start each with

       ---
       description: one line
       globs: ["a/glob/that/matches/files/**"]
       ---

   You may rewrite coding-standards.md in the same way. Remove no line from any other rule.

Name only paths, scripts and make targets that exist, repeat nothing from one file in another, and copy no secret.
`

// investigation is the job of init: to describe the repository, and fit AGENTS.md and the rules to it.
type investigation struct{}

func (investigation) brief() (string, workspace.Diff) {
	return fmt.Sprintf(investigationPrompt, evaldir.Context, strings.Join(editableBlocks, ", "), maxGrowth,
		source.RulesDir), nil
}

func (investigation) collect(copied *os.Root, repo *plan.Plan) ([]Edit, error) {
	rules, _ := fs.Glob(copied.FS(), source.RulesDir+"/*.md") // the pattern is valid
	var edits []Edit
	var errs []error
	for _, name := range append([]string{evaldir.Context, source.InstructionsFile}, rules...) {
		before, err := repo.Text(name)
		after, readErr := readText(copied, name)
		switch e := (Edit{name, before, after}); {
		case err != nil || readErr != nil:
			errs = append(errs, err, readErr)
		case name == evaldir.Context && strings.TrimSpace(after) == "":
			errs = append(errs, fmt.Errorf("%s was not written", name))
		case after != before && after != "":
			edits, errs = append(edits, e), append(errs, e.loss())
		}
	}
	return edits, errors.Join(errs...)
}

// loss returns an error if the edit drops a line that is not the agent's to drop.
func (e Edit) loss() error {
	kept := e.Before
	if e.Path == evaldir.Context || install.IsTemplate(e.Path, kept) {
		return nil
	}
	for _, name := range editableBlocks {
		if _, ok := markdown.FindBlock(kept, name); ok {
			kept = markdown.SetBlock(kept, name, "")
		}
	}
	if dropped := markdown.DroppedLines(kept, e.After); len(dropped) > 0 {
		return fmt.Errorf("%s must keep the line %q", e.Path, dropped[0])
	}
	return nil
}

func (investigation) record(p *plan.Plan, proposal *Proposal) error {
	st, err := state.Load(p)
	if err != nil {
		return err
	}
	st.Provider, st.Model = proposal.agent.Name, proposal.agent.Model
	return st.Save(p)
}

func (investigation) review(before, after *plan.Plan) error {
	old, _ := before.Text(source.InstructionsFile) // both have been compiled
	now, _ := after.Text(source.InstructionsFile)
	if growth := len(now) - len(old); growth > maxGrowth {
		return fmt.Errorf("AGENTS.md grows by %d bytes, counting the rules without globs, and may grow by %d",
			growth, maxGrowth)
	}
	return nil
}
