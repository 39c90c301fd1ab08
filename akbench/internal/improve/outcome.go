package improve

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/report/export"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// Delivery is what an attempt leaves for the user to apply.
type Delivery struct {
	Patch   string `json:"patch"`
	Summary string `json:"summary"`
	// ApplyIn is the folder in which "git apply" takes the patch.
	ApplyIn string `json:"apply_in"`
	// Compile says that the patch is to a harness's sources, which agentrig must then compile.
	Compile bool `json:"needs_compile"`
}

// Deliver writes the patch and its summary. It returns nil unless the attempt has shown an improvement.
func (im *Improver) Deliver() (*Delivery, error) {
	a := im.Attempt
	if a.Conclusion == nil || a.Answer == NotShown {
		return nil, nil
	}
	chosen := a.candidate(a.Chosen)
	var text files
	var err error
	if chosen.Proposal != nil {
		if text, err = im.source.text.readVersion(im.dir(), chosen.Text); err != nil {
			return nil, err
		}
	}
	diff, err := im.source.patch(chosen.Removes, text)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(im.Project.Paths.Reports, folderName, a.Name())
	d := &Delivery{
		Patch: filepath.Join(dir, "improvement.patch"), Summary: filepath.Join(dir, "summary.md"), ApplyIn: im.source.root,
		Compile: strings.HasPrefix(im.Plugin, descriptor.AgentrigPlugin+":") ||
			fspath.IsDir(filepath.Join(im.source.root, ".agentrig")),
	}
	summary := redact.ForOutput().Bytes([]byte(im.summary(chosen, d.Compile)), nil)
	return d, errors.Join(os.MkdirAll(dir, 0o777), safefile.Write(d.Patch, diff.Patch(), 0o666),
		safefile.Write(d.Summary, summary, 0o666))
}

// summary describes the change for a pull request.
func (im *Improver) summary(chosen *Candidate, compile bool) string {
	a := im.Attempt
	var b strings.Builder
	line := func(format string, args ...any) {
		b.WriteString(export.MarkdownText(fmt.Sprintf(format, args...)) + "\n")
	}
	fmt.Fprintf(&b, "## Improve %s\n\n**%s**\n\n", export.MarkdownText(filepath.Base(im.source.pieces()[0].top)),
		export.MarkdownText(a.Reason))
	for _, p := range a.Parts {
		if slices.Contains(chosen.Removes, p.Factor) {
			line("- Removes %s. On the learning tasks, having it changed success by %s (%s).",
				strings.Join(p.Names, ", "), p.Success.Change(), p.Success.Range())
		}
	}
	if chosen.Proposal != nil {
		line("- Adds an edit that a model wrote, through %s. Its own account: %s", im.Proposer, chosen.Proposal.Message)
	}
	if compile {
		b.WriteString("\nThe patch is to the harness's sources. Run `agentrig compile` after applying it.\n")
	}
	b.WriteString("\n")
	line("The change was chosen on %d tasks, and then tested once, as a whole, on %d others, with %s as the agent. "+
		"The result is about that agent and tasks like these. %s", a.Plan.Screen.Tasks, a.Plan.Test.Tasks, a.Agent,
		a.Plan.Allowance())
	if len(a.Parts) > 0 {
		b.WriteString(export.MarkdownTable(a.PartTable()))
	}
	b.WriteString(export.MarkdownTable(a.CandidateTable()))
	fmt.Fprintf(&b, "\n<sub>akbench, %s: %d runs. The attempt cost %s.</sub>\n", a.Plan.Test.Experiment,
		a.Plan.Test.Runs(), dollars(a.SpentUSD()))
	return b.String()
}

// Allowance says how the test allows for earlier ones on its tasks.
func (p *Plan) Allowance() string {
	if p.SealedUse < 2 {
		return "No earlier test has used the sealed tasks."
	}
	return fmt.Sprintf("This is test number %d on the sealed tasks, so its level is divided by %d.", p.SealedUse,
		p.decision().Strictness())
}

// PartTable returns what the learning tasks showed of the parts.
func (a *Attempt) PartTable() analysis.Table {
	parts := (&analysis.Result{Parts: a.Parts}).PartTable()
	parts.Title = "Parts, on the learning tasks"
	return parts
}

// CandidateTable returns what became of each candidate.
func (a *Attempt) CandidateTable() analysis.Table {
	candidates := analysis.Table{
		Title: "Candidates, on the learning tasks", Header: []string{"candidate", "removes", "success", "cost", "outcome"},
	}
	for _, c := range a.Candidates {
		row := []string{c.Name, strings.Join(c.Removes, ", "), "", "", ""}
		if c.Success != nil {
			row[2], row[3] = c.Success.Change(), c.Cost.Change()
		}
		switch {
		case c.Name == a.Chosen:
			row[4] = "chosen"
		case c.Proposal != nil && c.Proposal.Rejected != "":
			row[4] = "rejected: " + c.Proposal.Rejected
		case c.Success != nil && c.Success.Verdict == analysis.Unverified:
			row[4] = "unverified: " + c.Success.Reason
		}
		candidates.Rows = append(candidates.Rows, row)
	}
	return candidates
}
