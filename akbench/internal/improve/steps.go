package improve

import (
	"context"
	"fmt"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/analysis"
	"github.com/rigkit-dev/rigkit/akbench/internal/analysis/metrics"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/scaffold"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// The names of the candidates that need no model.
const (
	originalName = "original"
	trimmedName  = "trimmed"
	prunedName   = "pruned"
)

// screen ablates the plugin on the learning tasks, and prunes it. Its failed runs are what the proposer reads.
func (im *Improver) screen(ctx context.Context) error {
	a, step := im.Attempt, &im.Attempt.Plan.Screen
	if step.Done {
		return nil
	}
	im.Observer.Note("Screening the parts on %s.", output.Count(step.Tasks, "learning task"))
	result, err := im.experiment(ctx, step, "screen", a.Plan.Learning, scaffold.Request{
		Title: "the parts of " + a.Plugin, Ablate: im.ablation(),
	})
	if err != nil {
		return err
	}
	if im.source.text != nil {
		if err := im.source.text.writeVersion(im.dir(), originalName, im.source.text.Files); err != nil {
			return err
		}
	}
	harmful, unneeded := Prune(result.Parts, a.Plan.Margin)
	if !slices.Equal(harmful, unneeded) {
		if err := im.addPruning(trimmedName, harmful); err != nil {
			return err
		}
	}
	if err := im.addPruning(prunedName, unneeded); err != nil {
		return err
	}
	a.Parts, step.Done = result.Parts, true
	return im.save()
}

func (im *Improver) addPruning(name string, factors []string) error {
	c := &Candidate{Name: name}
	for _, factor := range factors {
		if _, err := im.source.patch(append(slices.Clone(c.Removes), factor), nil); err != nil {
			im.Observer.Note("%s stays, since %v.", factor, err)
		} else {
			c.Removes = append(c.Removes, factor)
		}
	}
	if len(c.Removes) == 0 || slices.ContainsFunc(im.Attempt.Candidates, func(other *Candidate) bool {
		return slices.Equal(other.Removes, c.Removes)
	}) {
		return nil
	}
	text, err := im.source.textWithout(c.Removes)
	if err != nil {
		return err
	}
	im.Attempt.Candidates = append(im.Attempt.Candidates, c)
	im.Observer.Note("The candidate %q removes %s.", name, output.Some(c.Removes, len(c.Removes)))
	if text == nil {
		return nil
	}
	if c.Text, err = im.versionWith(text); c.Text != "" || err != nil {
		return err
	}
	c.Text = name
	return im.source.text.writeVersion(im.dir(), name, text)
}

// versionWith returns the name of the version that has just these files, or "".
func (im *Improver) versionWith(text files) (string, error) {
	for _, c := range append(im.Attempt.contenders(), im.original()) {
		if c.Text == "" {
			continue
		}
		if known, err := im.source.text.readVersion(im.dir(), c.Text); err != nil || len(changes(known, text)) == 0 {
			return c.Text, err
		}
	}
	return "", nil
}

func (im *Improver) original() *Candidate {
	if im.source.text == nil || im.source.text.isBlank() {
		return &Candidate{Name: originalName}
	}
	return &Candidate{Name: originalName, Text: originalName}
}

// variants returns the original and the candidates, as an experiment has them.
func (im *Improver) variants(candidates ...*Candidate) (variants []scaffold.Candidate) {
	for _, c := range append([]*Candidate{im.original()}, candidates...) {
		v := scaffold.Candidate{Name: c.Text, With: im.source.switchedOn(c)}
		if c.Text != "" {
			v.Type, v.Path = im.source.text.kind, im.source.text.versionPath(im.dir(), c.Text)
		}
		variants = append(variants, v)
	}
	return variants
}

// choose sets the candidates against the original on the learning tasks. Even a lone one
// goes through it, so that the sealed tasks are not used up on one that is plainly worse.
func (im *Improver) choose(ctx context.Context) error {
	a, step, candidates := im.Attempt, &im.Attempt.Plan.Choose, im.Attempt.contenders()
	if step.Done {
		return nil
	}
	if len(candidates) == 0 {
		return im.giveUp("there is no candidate, since no part that may be removed looked harmful or idle, and no edit was accepted")
	}
	if step.Experiment == "" {
		step.Variants = 1 + len(candidates)
		spare, err := im.spare(ctx)
		if err != nil {
			return err
		}
		for step.Repetitions > 1 && spare.runs() < keptHeadroom*float64((step.Repetitions-1)*step.Tasks*step.Variants) {
			step.Repetitions--
		}
	}
	im.Observer.Note("Choosing between the original and %s, on the learning tasks.", output.Count(len(candidates), "candidate"))
	result, err := im.experiment(ctx, step, "choose", a.Plan.Learning, scaffold.Request{
		Title: "candidates for " + a.Plugin, Candidates: im.variants(candidates...),
	})
	if err != nil {
		return err
	}
	shorter := make([]bool, len(candidates))
	for i, c := range candidates {
		c.Success, c.Cost = &result.Of(metrics.Success)[i].Effect, new(spending(result, i).Effect)
		shorter[i] = len(c.Removes) > 0
	}
	step.Done = true
	best := Choose(result, shorter)
	if best < 0 {
		if slices.ContainsFunc(candidates, func(c *Candidate) bool { return c.Success.Verdict == analysis.Unverified }) {
			return im.giveUp("no candidate that was seen to load looked better or cheaper on the learning tasks")
		}
		return im.giveUp("no candidate looked better or cheaper on the learning tasks")
	}
	a.Chosen = candidates[best].Name
	return im.save()
}

func (im *Improver) giveUp(why string) error {
	im.Attempt.Conclusion = &Conclusion{
		Answer: NotShown, Reason: fmt.Sprintf("Not shown: %s. The sealed tasks were not used.", why),
	}
	return im.save()
}

// test scores the chosen candidate on the sealed tasks. Its experiment is the history's record of their use.
func (im *Improver) test(ctx context.Context) error {
	a, step := im.Attempt, &im.Attempt.Plan.Test
	if begun, err := im.Store.Experiments.Has(ctx, step.Experiment); err != nil {
		return err
	} else if !begun { // another attempt may have used them since this one was planned
		uses, err := im.sealedUses(ctx)
		if err != nil {
			return err
		}
		for _, uid := range a.Plan.Sealed {
			a.Plan.SealedUse = max(a.Plan.SealedUse, uses[taskID(uid)]+1)
		}
	}
	im.Observer.Note("Testing %s against the original on %s.", a.Chosen, output.Count(step.Tasks, "sealed task"))
	result, err := im.experiment(ctx, step, "test", a.Plan.Sealed, scaffold.Request{
		Title:      fmt.Sprintf("%s against the original of %s, on sealed tasks", a.Chosen, a.Plugin),
		Candidates: im.variants(a.candidate(a.Chosen)), SealedUse: a.Plan.SealedUse,
	})
	if err != nil {
		return err
	}
	a.Conclusion, step.Done = new(Decide(result)), true
	return im.save()
}
