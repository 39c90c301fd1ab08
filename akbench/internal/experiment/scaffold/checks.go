package scaffold

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

//go:embed checks_prompt.txt
var checksPrompt string

// draftFile is what the prompt asks for.
const draftFile = "checks.yaml"

// Drafted is what came of asking an agent for behaviour checks.
type Drafted struct {
	File   string   `json:"file"`
	Checks []string `json:"checks"`
	// Unchecked names the parts that got none, and LeftOut says what was wrong with each check that is not kept.
	Unchecked []string `json:"unchecked_parts"`
	LeftOut   []string `json:"left_out"`
	RunUID    string   `json:"run_uid"`
	CostUSD   *float64 `json:"cost_usd"`
}

// DraftChecks has the ablation's drafter write behaviour checks for its parts, and adds them to the draft.
// The agent sees only the parts' text, so that no check is fitted to a task.
func (d *Draft) DraftChecks(ctx context.Context, runner *cell.Runner, tasks task.Set) error {
	if _, err := d.checkFree(); err != nil { // before anything is spent
		return err
	}
	var given workspace.Diff
	for _, g := range d.groups {
		if !g.pinned && strings.TrimSpace(g.text) != "" {
			given = append(given, workspace.Change{
				Path: "parts/" + g.plugin.ID + ".md", New: &workspace.File{Mode: workspace.Regular, Data: []byte(g.text)},
			})
		}
	}
	if len(given) == 0 {
		return exitcode.Usage("%s has no text to draft checks from", d.Ablate.Plugin).
			WithHint("leave out --draft-checks")
	}
	run, text, err := d.askDrafter(ctx, runner, tasks, given)
	if err != nil {
		return err
	}
	checks, leftOut := readDraft(text, d.Plan.Parts)
	if len(checks) == 0 {
		return d.draftFailed(run, cmp.Or(strings.Join(leftOut[:min(len(leftOut), 3)], "; "), "it wrote none"))
	}
	d.Drafted = &Drafted{Unchecked: []string{}, LeftOut: leftOut, RunUID: run.UID, CostUSD: run.Observations.Cost.USD}
	for _, check := range checks {
		d.Drafted.Checks = append(d.Drafted.Checks, check.Name)
	}
	for _, part := range d.Plan.Parts {
		if !slices.ContainsFunc(d.Drafted.Checks, part.Owns) {
			d.Drafted.Unchecked = append(d.Drafted.Unchecked, part.Factor)
		}
	}
	if err := d.declareChecks(checks); err != nil {
		return err
	}
	return d.bind(tasks)
}

// askDrafter returns the agent's run, and the text of the file that it wrote.
func (d *Draft) askDrafter(
	ctx context.Context, runner *cell.Runner, tasks task.Set, given workspace.Diff,
) (*record.Run, string, error) {
	alone, err := Compose(ctx, Request{
		Agents: []string{d.Ablate.Drafter}, Runtime: d.Runtime, Filters: d.Filters, Concurrency: 1, Repetitions: 1,
	}, d.project, d.registry, tasks)
	if err != nil {
		return nil, "", err
	}
	spec := alone.Writer()
	spec.Prompt = checksPrompt
	if err := runner.CheckWriter(ctx, spec); err != nil {
		return nil, "", err
	}
	run, left, err := runner.Write(ctx, spec, given)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, "", err
	}
	if run.State != record.Completed {
		return nil, "", d.draftFailed(run, run.Error)
	}
	i := slices.IndexFunc(left, func(file workspace.Change) bool { return file.Path == draftFile })
	if i < 0 {
		return nil, "", d.draftFailed(run, "it wrote no "+draftFile)
	}
	return run, plugin.Text(left[i].New), nil
}

func (d *Draft) draftFailed(run *record.Run, why string) error {
	return exitcode.New("draft_failed", "%s drafted no usable check: %s", d.Ablate.Drafter, why).
		WithHint("see its run in %s, then try again or name another model",
			d.project.Rel(record.Dir(d.project.Paths.Artifacts, run.UID)))
}

// readDraft keeps the checks that are valid and named for a part, and marks them. One bad check costs no other.
func readDraft(text string, parts []history.Part) (checks []descriptor.Check, leftOut []string) {
	list, err := yamlfile.ParseOne(draftFile, text)
	if err != nil {
		return nil, []string{err.Error()}
	}
	leftOut = []string{}
	for _, item := range cmp.Or(list.Get("checks"), list).Items() {
		var check descriptor.Check
		err := item.Decode(&check)
		if err == nil && !slices.ContainsFunc(parts, func(p history.Part) bool { return p.Owns(check.Name) }) {
			err = fmt.Errorf("%q is named for no part", check.Name)
		}
		if err := cmp.Or(err, descriptor.DistinctChecks(append(slices.Clip(checks), check))); err != nil {
			leftOut = append(leftOut, err.Error())
			continue
		}
		check.Advisory, check.WrittenBy = true, descriptor.ModelWritten
		checks = append(checks, check)
	}
	return checks, leftOut
}

// declareChecks makes an evaluator of the checks. It takes a new file, since the user may have edited an earlier one.
func (d *Draft) declareChecks(checks []descriptor.Check) error {
	type body struct {
		Kind   descriptor.EvaluatorKind `json:"kind"`
		Checks []descriptor.Check       `json:"checks"`
	}
	text, err := descriptor.Marshal(struct {
		Evaluator body `json:"evaluator"`
	}{body{descriptor.BehaviourEvaluator, checks}})
	if err != nil {
		return err
	}
	id, file := d.freeEvaluatorID(slug(d.ID) + "-checks")
	d.files[file] = string(d.project.WithSchema(file, "evaluator", fmt.Appendf(nil,
		"# A model drafted these checks from the parts' text. Correct or delete any that misses its rule.\n"+
			"id: %s\nversion: \"1.0.0\"\n%s", scalar(id), text)))
	d.Checks, d.Drafted.File = append(d.Checks, id), file
	return d.register(descriptor.KindEvaluator, file, &descriptor.Evaluator{})
}

func (d *Draft) freeEvaluatorID(name string) (id, file string) {
	for n := 1; ; n++ {
		id = []string{name, fmt.Sprint(name, "-", n)}[min(n-1, 1)]
		file = filepath.Join(d.project.Paths.Descriptors, descriptor.KindEvaluator.Folder(), id+".yaml")
		_, noEvaluator := d.registry.Evaluators.Find(id)
		if _, noFile := os.Lstat(file); noEvaluator != nil && noFile != nil {
			return id, file
		}
	}
}
