package lint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
)

const doesNotCompile = "the sources do not compile: "

var staleMessages = map[plan.Action]string{
	plan.Create: "the file has not been compiled yet",
	plan.Update: "the file is older than its source",
	plan.Remove: "the file's source is gone",
}

// Stale finds the files on disk that a compile would change or refuse to change.
// Those that git ignores may be missing, as for "compile --check", unless all are needed.
func Stale(ctx context.Context, root string, needAll bool) Findings {
	p, err := plan.Open(root)
	if err != nil {
		return nil
	}
	switch st, err := state.Load(p); {
	case err != nil || !p.Exists(state.Path):
		return nil
	case st.IsLegacy():
		return Findings{
			newFinding(StaleOutput, state.Path, 1, "the npm package compiled these files", `run "agentrig update"`),
		}
	}
	if _, err := compile.Stage(ctx, p, compile.Options{}); err != nil && !errors.Is(err, compile.ErrNoSources) {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return Findings{
			newFinding(StaleOutput, state.Path, 1, doesNotCompile+cause,
				`correct that, and run "agentrig compile"`),
		}
	}
	changes := p.Changes()
	if !needAll {
		changes = compile.Drift(ctx, p)
	}
	var findings Findings
	for _, c := range changes {
		if !c.Cosmetic && c.Path != state.Path {
			findings = append(findings,
				newFinding(StaleOutput, c.Path, firstDifference(c.Before().Data, c.Data),
					staleMessages[c.Action], `run "agentrig compile"`))
		}
	}
	for _, c := range p.Conflicts {
		findings = append(findings, newFinding(StaleOutput, c.Path, 1, c.Reason, `keep its text with "agentrig import"`))
	}
	return findings
}

// firstDifference returns the line of before at which after departs from it.
func firstDifference(before, after []byte) int {
	same := 0
	for same < len(before)-1 && same < len(after) && before[same] == after[same] {
		same++
	}
	return 1 + bytes.Count(before[:same], []byte("\n"))
}

// validateOnDisk checks the settings as they are, whatever a plan has staged.
func validateOnDisk(root string) install.Validation {
	p, err := plan.Open(root)
	if err != nil {
		return install.Validation{}
	}
	return install.Validate(p)
}

// blockers words the broken YAML and unknown models that doctor fails on.
func blockers(report install.Validation) Findings {
	const fix = `correct it, or run "agentrig fix"`
	var findings Findings
	for _, broken := range report.YAML {
		f := Unreadable(broken.Path, errors.New(broken.Error))
		f.Hint = fix
		findings = append(findings, f)
	}
	for _, m := range report.Models {
		findings = append(findings,
			newFinding(InvalidFile, m.Path, m.Line, fmt.Sprintf("%q is not a model of a known family", m.Value), fix))
	}
	return findings
}
