package improve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/scaffold"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/output"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

const maxMessage = 600

// findProposer resolves the proposer as an experiment would resolve its agent.
func (im *Improver) findProposer(ctx context.Context) error {
	if im.Proposer == "" {
		return nil
	}
	if im.source.text == nil {
		return exitcode.Usage("a proposer edits text, and %s has only servers or modes", im.Plugin).
			WithHint("leave out --proposer")
	}
	runtime := cmp.Or(im.ProposerRuntime, im.Runtime)
	if runtime == string(descriptor.Direct) {
		runtime = ""
	}
	draft, err := im.compose(ctx, scaffold.Request{
		Agents: []string{im.Proposer}, Runtime: runtime, Filters: im.Filters, Concurrency: 1, Repetitions: 1,
	})
	if err != nil {
		return err
	}
	im.proposer = new(draft.Writer())
	return checkPriced(draft.Plan)
}

// propose asks for the edits that are still missing, as far as the money that the later steps can spare goes.
func (im *Improver) propose(ctx context.Context) error {
	a := im.Attempt
	if im.proposer == nil || a.Plan.Choose.Experiment != "" {
		return nil
	}
	failures, err := im.failures(ctx)
	if err != nil {
		return err
	}
	if len(failures) == 0 {
		im.Observer.Note("No learning run failed, so the proposer has nothing to go by.")
		return nil
	}
	dearest := 0.0
	for n := range a.Plan.Proposals {
		name := fmt.Sprint("edit-", n+1)
		c := a.candidate(name)
		if c == nil || !c.Proposal.Done {
			spare, err := im.spare(ctx)
			if err != nil {
				return err
			}
			estimate := max(dearest, runsPerProposal*spare.runCost)
			if spare.usd < estimate {
				im.Observer.Note("No more edits are asked for: the rest of the budget is kept for the choice and the test.")
				return nil
			}
			if c == nil {
				c = &Candidate{Name: name, Proposal: &Proposal{}}
				a.Candidates = append(a.Candidates, c)
			}
			if err := im.ask(ctx, c, share(failures, n), estimate, spare.usd); err != nil {
				return err
			}
		}
		dearest = max(dearest, c.Proposal.CostUSD)
	}
	return nil
}

// base returns the candidate that edits start from: the one without the parts that look harmful.
// Those that only look idle stay, so that a good edit does not fall with a bad pruning.
func (im *Improver) base() *Candidate {
	harmful, _ := Prune(im.Attempt.Parts, im.Attempt.Plan.Margin)
	for _, c := range im.Attempt.Candidates {
		if c.Proposal == nil && !slices.ContainsFunc(c.Removes, func(id string) bool { return !slices.Contains(harmful, id) }) {
			return c
		}
	}
	return im.original()
}

// ask has the proposer make one edit. It may spend at most limit, where a meter can see to that.
func (im *Improver) ask(ctx context.Context, c *Candidate, failures []string, estimate, limit float64) error {
	base, text, proposal := im.base(), im.source.text, c.Proposal
	before, err := im.source.textWithout(base.Removes)
	if err != nil {
		return err
	}
	if before == nil && text.File != "" {
		before = files{text.File: savedLike(text.Files[text.File], "")}
	}
	given, err := im.brief(ctx, before, failures)
	if err != nil {
		return err
	}
	runner, err := im.Runner()
	if err != nil {
		return err
	}
	spec := *im.proposer
	if spec.Prompt = im.prompt(); spec.Runtime != nil {
		spec.Caps.CostUSD = limit
	}
	// It is charged beforehand, so that a run which is killed still counts.
	c.Removes, proposal.CostUSD = base.Removes, proposal.CostUSD+estimate
	if err := im.save(); err != nil {
		return err
	}
	im.Observer.Note("Asking %s for %s, from %s.", im.Proposer, c.Name, output.Count(len(failures), "failed run"))
	run, left, err := runner.Write(ctx, spec, changes(nil, given))
	if run == nil {
		proposal.CostUSD -= estimate
		return errors.Join(err, im.save())
	}
	if usd := run.Observations.Cost.USD; usd != nil {
		proposal.CostUSD += *usd - estimate
	}
	proposal.Run = run.UID
	switch {
	case !run.State.Scored():
		return cmp.Or(im.save(), error(exitcode.New("proposer_failed", "the proposer's run ended as %s: %s", run.State,
			run.Error).WithHint("once the cause is fixed, %s", resumeHint)))
	case run.State != record.Completed:
		proposal.Rejected = "the proposer did not finish: " + run.Error
	case err != nil:
		proposal.Rejected = err.Error()
	default:
		if proposal.Rejected, err = im.admit(c, before, edited(before, left)); err != nil {
			return err
		}
	}
	// There is no such file if the proposer said nothing.
	message, _ := os.ReadFile(filepath.Join(record.Dir(im.Project.Paths.Artifacts, run.UID), record.MessageFile))
	proposal.Message, proposal.Done = output.Clip(strings.Join(strings.Fields(string(message)), " "), maxMessage), true
	if proposal.Rejected != "" {
		im.Observer.Note("%s is rejected: %s.", c.Name, proposal.Rejected)
	}
	return im.save()
}

// edited returns the plugin's files as the proposer left them. Those whose text is unchanged stay as they were.
func edited(before files, left workspace.Diff) files {
	after := files{}
	for _, file := range left {
		name, inPlugin := strings.CutPrefix(file.Path, pluginFolder)
		was, text := before[name], plugin.Text(file.New)
		switch {
		case !inPlugin:
		case was != nil && text != "" && text == plugin.Text(was):
			after[name] = was
		case text != "":
			after[name] = savedLike(was, text)
		default:
			after[name] = file.New
		}
	}
	return after
}

// admit writes the candidate's version, or says why its edit is rejected.
func (im *Improver) admit(c *Candidate, before, after files) (rejected string, _ error) {
	text := im.source.text
	for _, change := range changes(before, after) { // an edit to a file is one to each link to it
		target := filepath.Join(text.Folder, change.Path)
		for _, other := range text.aliases(change.Path, fspath.Real(target)) {
			if change.New != nil && after[other] != nil && after[other] == before[other] {
				after[other] = change.New
			}
		}
	}
	diff := changes(before, after)
	if rejected = text.refuse(diff, im.Attempt.checked()); rejected != "" {
		return rejected, nil
	}
	if _, err := im.source.patch(c.Removes, after); err != nil {
		return err.Error(), nil //nolint:nilerr // the fault is the edit's, and the attempt goes on
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(after)), func(f *workspace.File) bool {
		return strings.TrimSpace(plugin.Text(f)) != ""
	}) || text.File != "" && after[text.File] == nil {
		return "it leaves no instructions", nil
	}
	plan := im.Attempt.Plan
	// A learning run can show the code that solves a sealed task, as that of a later commit does.
	quoted, err := findQuote(diff, text.Files, im.tasksOf(slices.Concat(plan.Learning, plan.Sealed)))
	if quoted != "" || err != nil {
		return quoted, err
	}
	if same, err := im.versionWith(after); same != "" || err != nil {
		return "it is the same as " + same, err
	}
	if err := text.writeVersion(im.dir(), c.Name, after); err != nil {
		return "", err
	}
	if err := text.checkVersion(im.Project, im.dir(), c.Name); err != nil {
		return err.Error(), nil //nolint:nilerr // the fault is the edit's, and the attempt goes on
	}
	c.Text = c.Name
	return "", nil
}
