package propose

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// versionsDir is the folder of the agent's copy that holds the versions of each file.
const versionsDir = ".agentrig/reconcile"

const reconciliationPrompt = `Some files of this repository's agent harness were customised, and their templates have changed since. For each PATH
below, the folder %[1]s holds:

- ours/PATH: the repository's version
- theirs/PATH: the new template
- base/PATH: the template that ours started from, where that is known

Write the reconciled file to %[1]s/result/PATH. Keep every customisation in ours, and bring in what is new in
theirs. Where the two contradict each other, ours wins. Write no conflict markers, and keep YAML and JSON valid. If you
cannot tell what is right, write no result for that file.

%[2]s`

// reconciliation is the job of update: to merge the files that a three-way merge could not.
type reconciliation struct {
	Files []install.File
}

func (r reconciliation) brief() (string, workspace.Diff) {
	var files workspace.Diff
	var list strings.Builder
	for _, f := range r.Files {
		fmt.Fprintf(&list, "- %s\n", f.Path)
		for version, text := range map[string]string{"base": f.Base, "ours": f.Local, "theirs": f.Template} {
			if text != "" {
				files = append(files,
					workspace.Change{Path: path.Join(versionsDir, version, f.Path), New: &workspace.File{
						Mode: workspace.Regular, Data: []byte(text),
					}})
			}
		}
	}
	return fmt.Sprintf(reconciliationPrompt, versionsDir, list.String()), files
}

func (r reconciliation) collect(copied *os.Root, _ *plan.Plan) ([]Edit, error) {
	var edits []Edit
	var errs []error
	for _, f := range r.Files {
		name := path.Join(versionsDir, "result", f.Path)
		text, err := readText(copied, name)
		switch _, _, conflicted := markdown.ConflictSides(text); {
		case err != nil:
			errs = append(errs, err)
		case strings.TrimSpace(text) == "":
		case conflicted || install.IsBroken(f.Path, text):
			errs = append(errs, fmt.Errorf("%s has conflict markers, or does not parse", name))
		default:
			edits = append(edits, Edit{f.Path, f.Local, text})
		}
	}
	if len(edits)+len(errs) == 0 {
		return nil, fmt.Errorf("%s/result is empty", versionsDir)
	}
	return edits, errors.Join(errs...)
}

func (reconciliation) record(p *plan.Plan, proposal *Proposal) error {
	choices := map[string]state.Choice{}
	for _, e := range proposal.Edits {
		switch {
		case e.After == e.Before:
			choices[e.Path] = state.KeptLocal
		case install.IsTemplate(e.Path, e.After):
			choices[e.Path] = state.Overwrote
		default:
			choices[e.Path] = state.Merged
		}
	}
	return install.Decide(p, choices)
}

func (reconciliation) review(_, after *plan.Plan) error { return install.Validate(after).Err() }
