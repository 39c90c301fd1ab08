package audit

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/lint"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// remedy says how to pass a check that was not passed.
func (a auditor) remedy(c Check) string {
	if c.Fix != "" {
		return c.Fix
	}
	if cause, found := a.cause(c); found {
		return cause.Hint
	}
	switch missing := c.Path != "" && !a.Exists(c.Path); {
	case checkTypes()[c.Type] == nil:
		return "give the check a known type, or remove it"
	case c.Probe == "context-md-present":
		return `run "agentrig init" with an agent, or write ` + cmp.Or(c.Path, "the file") + " yourself"
	case missing && isInstalledByInit(c.Path):
		return `run "agentrig init", which adds what is missing`
	case missing && (c.Target != "" || target.Writes(target.All, c.Path)):
		return `run "agentrig compile"`
	case missing:
		return "create " + c.Path
	}
	return remedyOfContent(c)
}

func isInstalledByInit(name string) bool {
	_, err := fs.Stat(install.Templates(), name)
	return err == nil || name == source.InstructionsFile || name == target.CopilotWorkflow
}

func remedyOfContent(c Check) string {
	switch c.Type {
	case "path-exists":
		return "give " + c.Path + " its content"
	case "file-contains":
		return "add what it lacks to " + c.Path
	case "dir-min":
		return "add to " + c.Path + ", or lower the check's min"
	case "frontmatter-keys", "frontmatter-keys-all":
		return "give the front matter " + strings.Join(c.Keys, ", ")
	case "roles-distinct-models":
		return "name different models in " + c.Developer + " and " + c.Reviewer
	case "roles-distinct-families":
		return "name models of different vendors in " + c.Developer + " and " + c.Reviewer
	case "state-machine-dag":
		return "correct the states and transitions in " + c.Path
	case "marker-populated":
		return `put the block's markers in ` + c.Path + `, and run "agentrig compile"`
	}
	if c.Probe == "no-unfilled-placeholders" {
		return "replace the placeholder with your own text"
	}
	return "correct " + cmp.Or(c.Path, "the check's probe")
}

// cause returns the finding that explains why a check was not passed, if one does.
func (a auditor) cause(c Check) (_ finding.Finding, found bool) {
	for _, f := range a.found.WithSymptoms() {
		concerns := func(name string) bool { return name != "" && strings.HasPrefix(f.Path+"/", name+"/") }
		switch {
		case lint.CountsFor(c.Probe, f):
			return f, true
		case !slices.ContainsFunc([]string{c.Path, c.Developer, c.Reviewer}, concerns):
		case f.Code == lint.StaleOutput && c.Type != "file-contains", f.Code == lint.InvalidFile && c.Type != "dir-min",
			f.Code == lint.EmptyFile && f.Path == c.Path, f.Code == lint.InvalidSkill && c.Type == "frontmatter-keys-all":
			return f, true
		}
	}
	return finding.Finding{}, false
}

// Shortfalls returns the checks that did not pass, the worst first. It leaves out those that a finding explains,
// and all but the first that fail for one missing file. Without an install, they say nothing.
func (r *Report) Shortfalls() []Result {
	var shortfalls []Result
	for _, result := range r.Results {
		repeats := func(earlier Result) bool { return earlier.Evidence == result.Evidence }
		if r.Installed && result.Score < Pass && !result.explained && !slices.ContainsFunc(shortfalls, repeats) {
			shortfalls = append(shortfalls, result)
		}
	}
	slices.SortStableFunc(shortfalls, func(a, b Result) int { return cmp.Compare(a.Score, b.Score) })
	return shortfalls
}
