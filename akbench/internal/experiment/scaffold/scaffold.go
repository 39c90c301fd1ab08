// Package scaffold writes a new experiment's file, and the descriptors that it needs.
package scaffold

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment/bind"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// Request describes an experiment to write.
type Request struct {
	// ID is derived from the agents and plugins if it is empty.
	ID string
	// Agents are AGENT or AGENT:MODEL. The first is the baseline.
	Agents []string
	// Plugins are TYPE:PATH, or the ids of declared ones. Each is switched on and off.
	Plugins []string
	// Compare holds versions of a plugin, given in the same way. Each is an arm, and the first is the baseline.
	Compare []string
	Ablate  Ablation
	// Checks are the ids of evaluators whose behaviour checks every run gets.
	Checks []string
	// Candidates are the variants, where the caller has made them. The first is the baseline.
	Candidates []Candidate
	// Title is derived like ID if it is empty. SealedUse goes into the file's decision.
	Title     string
	SealedUse int
	Runtime   string
	Filters   experiment.Filters

	Repetitions, Concurrency int
	TimeoutSeconds           float64
	// History, if there is one, chooses the tasks of an experiment without a margin, unless AllTasks is set.
	History  *history.Store
	AllTasks bool
	// Sample, unless 0, is how many of the tasks to draw.
	Sample int
	// Margin is in points, and 0 is none. If it is nil, a comparison of versions or an ablation has the default one.
	Margin *float64
	// Full runs every cell, even once the answer is in.
	Full bool
	// Replace overwrites an experiment's file, after a backup.
	Replace bool
}

// Draft is a new experiment.
type Draft struct {
	Request
	Plan *bind.Plan
	// Written lists the new files, the experiment's last.
	Written []string
	// Drafted is nil unless an agent drafted checks.
	Drafted *Drafted

	project  *project.Project
	registry *descriptor.Registry
	arms     []arm
	plugins  []string
	// versions are the plugins that versionFactor chooses among.
	versions      []string
	versionFactor string
	// groups are the parts of an ablation.
	groups []group
	// candidates holds the plugins that are on in each candidate.
	candidates []candidate
	chosen     *experiment.Chosen
	// files holds the text of the descriptors that are not yet written, by path.
	files map[string]string
}

type arm struct{ agent, model string }

// Compose plans an experiment without writing anything. The descriptors that it needs go into the registry.
func Compose(
	ctx context.Context, request Request, proj *project.Project, registry *descriptor.Registry, tasks task.Set,
) (*Draft, error) {
	request.Repetitions = request.repetitions()
	d := &Draft{Request: request, project: proj, registry: registry, files: map[string]string{}}
	for _, given := range request.Agents {
		if err := d.addArm(given); err != nil {
			return nil, err
		}
	}
	for _, given := range request.Plugins {
		if err := d.addPlugin(given); err != nil {
			return nil, err
		}
	}
	if err := d.addVersions(); err != nil {
		return nil, err
	}
	if err := d.addParts(); err != nil {
		return nil, err
	}
	if err := d.addCandidates(); err != nil {
		return nil, err
	}
	d.ID = cmp.Or(d.ID, slug(d.title()))
	if d.TimeoutSeconds == 0 {
		for _, t := range tasks {
			d.TimeoutSeconds = max(d.TimeoutSeconds, cmp.Or(t.Timeout(), cell.DefaultTimeout).Seconds())
		}
		d.TimeoutSeconds = cmp.Or(d.TimeoutSeconds, cell.DefaultTimeout.Seconds())
	}
	if err := d.bind(tasks); err != nil {
		return nil, err
	}
	return d, d.chooseTasks(ctx, tasks)
}

// bind plans the draft's text, as if it were read from its file.
func (d *Draft) bind(tasks task.Set) error {
	path := filepath.Join(d.project.Path(project.ExperimentsDir), slug(d.ID)+".yaml")
	file, err := experiment.Parse(path, string(d.project.WithSchema(path, "experiment", []byte(d.text()))))
	if at, ok := errors.AsType[*yamlfile.Error](err); ok {
		return exitcode.Usage("%s", at.Message).WithHint("%s", cmp.Or(at.Hint, "correct the arguments"))
	} else if err != nil {
		return err
	}
	d.Plan = bind.New(file, d.project, d.registry, tasks)
	failures := finding.Errors(d.Plan.Findings)
	for _, f := range d.Plan.Findings {
		if f.Code == bind.IdenticalVersions { // far more often a slip than a test of the noise
			failures = append(failures, f)
		}
	}
	if len(failures) > 0 {
		f := failures[0]
		return exitcode.New(f.Code, "%s", f.Message).WithHint("%s", f.Hint)
	}
	return nil
}

// chooseTasks narrows a search for a gain to the tasks where one may show. Writing them into
// the file fixes them before the first run, so that no run both chooses tasks and counts.
func (d *Draft) chooseTasks(ctx context.Context, tasks task.Set) error {
	if d.AllTasks || d.margin() != 0 || len(d.Plan.Variants) < 2 {
		return nil
	}
	own := d.Plan.File.UID()
	pasts, err := d.Plan.Pasts(ctx, d.History, func(uid string) bool {
		return uid == own || strings.HasPrefix(uid, own+"#")
	})
	if err != nil {
		return err
	}
	uids, chosen := d.Plan.Choose(pasts)
	if chosen == nil {
		return nil
	}
	d.Filters.TaskIDs, d.chosen = uids, chosen
	return d.bind(tasks)
}

// Writer returns the first agent as one that works outside any task, with its model and runtime.
func (d *Draft) Writer() cell.Spec {
	first := d.Plan.Matrix().Cells()[0]
	spec := d.Plan.Spec(first, d.Plan.Task(first.TaskUID))
	return cell.Spec{
		Agent: spec.Agent, Parameters: spec.Parameters, Mode: spec.Mode, Runtime: spec.Runtime, Lifecycle: spec.Lifecycle,
	}
}

// addArm splits at the first colon that follows an agent's name, since both ids and models may hold more.
func (d *Draft) addArm(given string) error {
	found := arm{agent: given}
	_, err := d.registry.Agents.Find(given)
	for i := 0; i < len(given) && err != nil; i++ {
		if given[i] == ':' {
			found = arm{given[:i], given[i+1:]}
			_, err = d.registry.Agents.Find(found.agent)
		}
	}
	if err != nil {
		name, _, _ := strings.Cut(given, ":")
		_, err = d.registry.Agents.Find(name)
		return err
	}
	if slices.Contains(d.arms, found) {
		return exitcode.Usage("--agent %s is given twice", given).WithHint("to run it more often, raise --repetitions")
	}
	d.arms = append(d.arms, found)
	return nil
}

// checkFree refuses to write over an experiment, unless the request says to replace it.
func (d *Draft) checkFree() (replaces bool, _ error) {
	file := d.Plan.File
	_, missing := os.Lstat(file.File)
	taken := file.File
	if other, err := experiment.Find(filepath.Dir(file.File), file.UID()); err == nil {
		taken, missing = other.File, nil
	}
	if missing == nil && (!d.Replace || taken != file.File) {
		return false, exitcode.New("experiment_exists", "%s is already there", taken).
			WithHint("give the new experiment another id, or replace its file with --force")
	}
	return missing == nil, nil
}

// Save writes the experiment and the descriptors that it needs.
func (d *Draft) Save() error {
	file := d.Plan.File
	replaces, err := d.checkFree()
	if replaces {
		_, err = safefile.Backup(file.File)
	}
	if err != nil {
		return err
	}
	for path := range d.files {
		d.Written = append(d.Written, path)
	}
	slices.Sort(d.Written)
	d.Written, d.files[file.File] = append(d.Written, file.File), file.Source
	for _, path := range d.Written {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777),
			safefile.Write(path, []byte(d.files[path]), 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// slug makes an id, which is also a safe file name, of any text.
func slug(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	id := strings.Join(words, "-")
	return cmp.Or(strings.TrimRight(id[:min(len(id), 80)], "-"), "unnamed")
}

// repetitions has a lower default for an ablation, which has many variants.
func (r Request) repetitions() int {
	if r.Ablate.Plugin != "" {
		return cmp.Or(r.Repetitions, 1)
	}
	return cmp.Or(r.Repetitions, 3)
}
